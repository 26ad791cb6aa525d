#include "core/bve/fold.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/common/error.hpp"
#include "core/pls/pls.hpp"

namespace bc {
namespace {

struct Split {
  Indices train;
  Indices test;
};

Split contiguous_split(int64_t n, int64_t n_folds, int64_t fold) {
  Split split;
  for (int64_t row = 0; row < n; ++row) {
    (std::min(row / (n / n_folds), n_folds - 1) == fold ? split.test : split.train).push_back(row);
  }
  return split;
}

Split given_split(int64_t n, const bc_fold& given, int64_t fold) {
  Split split{checked_indices(given.train, n, text("The training part of fold ", fold)),
              checked_indices(given.test, n, text("The test part of fold ", fold))};
  if (split.test.empty()) refuse("Fold ", fold, " holds out no sample. Leave that fold out.");
  std::vector<bool> trains(n);
  for (const int64_t row : split.train) trains[row] = true;
  for (const int64_t row : split.test) {
    if (trains[row])
      refuse("Fold ", fold, " has row ", row, " in both its training and test parts.");
  }
  return split;
}

void check_training_size(int64_t n_train, int64_t fold, int32_t n_components) {
  if (n_train < 2) {
    refuse("Fold ", fold, " trains on ", n_train, " sample(s), and PLS needs at least 2. Use more ",
           "samples or more folds.");
  }
  if (n_train < n_components) {
    refuse("n_components=", n_components, " is more than the ", n_train, " samples that fold ",
           fold, " trains on. Use n_components=", n_train, " or fewer, or more folds.");
  }
}

}  // namespace

Fold::Fold(const RegressionData& data, Indices train, Indices test)
    : pls_(data.pls),
      train_(std::move(train)),
      test_(std::move(test)),
      targets_(all_indices(data.y.values.cols())),
      x_(data.x.values, train_, pls_.center_x != 0, pls_.scale_x != 0),
      y_(data.y.values, train_, pls_.center_y != 0, pls_.scale_y != 0),
      target_weights_(data.y.values.cols()) {
  x_.silence_constant_columns();
  for (const int64_t j : targets_) target_weights_[j] = 1 / (y_.multiplier(j) * y_.multiplier(j));
}

Matrix Fold::both(const Indices& rows, const Indices& columns) const {
  Matrix block(count_of(rows), count_of(columns) + n_targets());
  x_.fill(rows, columns, block.leftCols(count_of(columns)));
  y_.fill(rows, targets_, block.rightCols(n_targets()));
  return block;
}

// By blocks of rows, so that a tall fold is never copied whole.
Matrix Fold::train_products(const Indices& columns) const {
  constexpr Index kRowsAtOnce = 1024;
  const Index width = count_of(columns) + n_targets();
  const Index n_blocks = std::max<Index>(n_train() / std::max(kRowsAtOnce, 2 * width), 1);
  const auto products_of = [&](Index block) {
    const Indices rows(train_.begin() + n_train() * block / n_blocks,
                       train_.begin() + n_train() * (block + 1) / n_blocks);
    return gram(both(rows, columns), Use::kTransposed);
  };
  Matrix sum = products_of(0);
  for (Index block = 1; block < n_blocks; ++block) sum += products_of(block);
  return sum;
}

void Fold::shorten(const Indices& columns) {
  if (n_train() < 4 * (count_of(columns) + n_targets()) || contains(short_columns_, columns))
    return;
  short_train_ = triangular_factor(both(train_, columns));
  short_test_ = triangular_factor(both(test_, columns));
  short_columns_ = columns;
}

Vector Fold::refit_errors(const Indices& columns) const {
  if (!contains(short_columns_, columns)) {
    return errors_of(train_x(columns), train_y(), x_.block(test_, columns),
                     y_.block(test_, targets_));
  }
  const Indices places = places_in(short_columns_, columns);
  return errors_of(short_train_(Eigen::indexing::all, places), short_train_.rightCols(n_targets()),
                   short_test_(Eigen::indexing::all, places), short_test_.rightCols(n_targets()));
}

Vector Fold::errors_of(const Matrix& train_x, Matrix train_y, const Matrix& test_x,
                       Matrix test_y) const {
  const PlsComponents fit =
      fit_components(train_x, std::move(train_y), n_train(), pls_.n_components, pls_.solver);
  const Matrix scores = product(test_x, Use::kAsIs, fit.directions, Use::kAsIs);
  Vector by_count(pls_.n_components);
  for (Index a = 0; a < by_count.size(); ++a) {
    if (a < fit.count()) test_y.noalias() -= scores.col(a) * fit.y_loadings.row(a);
    by_count[a] = test_y.colwise().squaredNorm().dot(target_weights_);
  }
  return by_count;
}

std::vector<Fold> make_folds(const RegressionData& data, const bc_bve_options& options,
                             Execution& execution) {
  const int64_t n = data.x.values.rows();
  const bool by_size = options.folds == nullptr && options.n_folds == BC_FOLDS_BY_SIZE;
  if (by_size && n < 4) refuse("X has ", n, " samples, and at least 4 are needed.");
  const int64_t n_folds = by_size ? std::min<int64_t>(3, n / 2) : options.n_folds;
  require_at_least("n_folds", n_folds, options.folds == nullptr ? 2 : 1);
  if (options.folds == nullptr && n_folds > n) {
    refuse("n_folds=", n_folds, " needs at least ", n_folds, " samples, but X has ", n,
           ". Use n_folds=", n, " or fewer.");
  }
  require_memory(
      8.0 * static_cast<double>(n_folds) * static_cast<double>(n + 3 * data.x.values.cols()),
      text(n_folds, " folds of ", n, " samples"), "Use fewer folds.");
  std::vector<Split> splits;
  for (int64_t fold = 0; fold < n_folds; ++fold) {
    splits.push_back(options.folds == nullptr ? contiguous_split(n, n_folds, fold)
                                              : given_split(n, options.folds[fold], fold));
    check_training_size(static_cast<int64_t>(splits.back().train.size()), fold,
                        data.pls.n_components);
  }
  std::vector<std::optional<Fold>> made(n_folds);
  execution.for_each(
      n_folds, static_cast<double>(n_folds * data.x.values.size()), [&](int64_t fold, int) {
        made[fold].emplace(data, std::move(splits[fold].train), std::move(splits[fold].test));
      });
  std::vector<Fold> folds;
  for (std::optional<Fold>& fold : made) {
    if (fold) folds.push_back(std::move(*fold));
  }
  return folds;
}

}  // namespace bc
