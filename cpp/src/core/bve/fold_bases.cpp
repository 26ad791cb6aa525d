#include "core/bve/fold_bases.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bc {
namespace {

// Above this, the bases are built a few at a time and not kept between steps.
constexpr double kMostBytes = 1e9;

// A task is long enough to hide its set-up, and short enough to share out and to interrupt. The
// same candidates share a vector on any number of threads.
int64_t candidates_per_task(int64_t n_candidates, double cost_each, int n_threads) {
  constexpr double kTaskCost = 1e8;
  constexpr int64_t kFullLanes = 8;
  const int64_t most = std::clamp<int64_t>(std::llround(kTaskCost / cost_each / kFullLanes), 1, 32);
  const int64_t even_share = std::max<int64_t>(n_candidates / (2 * kFullLanes * n_threads) + 1, 8);
  return std::min(most, even_share) * kFullLanes;
}

}  // namespace

FoldBases::FoldBases(const std::vector<Fold>& folds, const bc_bve_options& options,
                     Execution& execution)
    : folds_(folds), options_(options), execution_(execution), bases_(folds.size()) {}

// Each column removed since a basis was built adds a term to every product. A new basis is due
// when those terms have cost as much as building it, and would again in the steps that are left.
int64_t FoldBases::most_removals(int64_t n_columns, int64_t n_candidates, int64_t n_steps) const {
  constexpr double kCostOfTerm = 3.2;  // per element, in the units of FoldBasis::cost
  const Fold& fold = folds_.front();
  const Index q = fold.n_targets();
  const Index n_products = options_.pls.n_components * (q == 1 ? 1 : q + 2);
  const auto elements =
      static_cast<double>(std::min(fold.n_train(), n_columns) * n_products *
                          std::max<int64_t>(n_candidates, 8) * options_.beam_width);
  const double n_terms = FoldBasis::cost(fold, n_columns) / (kCostOfTerm * elements);
  return std::llround(std::max(std::sqrt(2 * n_terms), n_terms / static_cast<double>(n_steps)));
}

void FoldBases::serve(const Indices& subset, int64_t n_candidates, const Outlook& outlook) {
  const int64_t most_gone = most_removals(count_of(subset), n_candidates, outlook.n_steps);
  const auto serves = [&](const Indices& columns) {
    return count_of(columns) - count_of(subset) <= most_gone && contains(columns, subset);
  };
  if (!are_built_ || !serves(columns_)) renew(serves(outlook.cover) ? outlook.cover : subset);
}

bool FoldBases::renew(const Indices& subset) {
  if (columns_ == subset) return false;
  columns_ = subset;
  are_built_ = false;
  return true;
}

int64_t FoldBases::folds_at_once() const {
  const double bytes = FoldBasis::bytes(folds_.front(), count_of(columns_));
  return std::clamp<int64_t>(std::llround(kMostBytes / bytes), 1, count_of_folds());
}

bool FoldBases::has_screening_kernel(const Fold& fold) const {
  return FoldBasis::is_dual(fold, count_of(columns_)) && options_.pls.n_components > 1 &&
         n_counts_of(options_) == 1;
}

// Without that kernel, floors save only the held-out rows.
bool FoldBases::floors_cost_less() const {
  const Fold& fold = folds_.front();
  const int64_t n_rows = std::min(fold.n_test(), count_of(columns_));
  return fold.n_targets() == 1 && are_kept() &&
         (has_screening_kernel(fold) || n_rows >= 2 * options_.pls.n_components + 8);
}

Estimates FoldBases::estimate(const Indices& subset, const ColumnSets& candidates, Want want) {
  const Indices gone = places_in(columns_, without(columns_, subset));
  Indices place_of(columns_.back() + 1);
  for (int64_t i = 0; i < count_of(columns_); ++i) place_of[columns_[i]] = i;
  Indices places = candidates.columns;
  for (int64_t& column : places) column = place_of[column];

  const int32_t n_components = options_.pls.n_components;
  const int32_t n_counts = n_counts_of(options_);
  const auto request = [&](const int64_t* starts, int64_t count) {
    return RemovalRequest{n_components,
                          n_components - n_counts + 1,
                          options_.pls.solver == BC_SIMPLS,
                          gone.data(),
                          count_of(gone),
                          starts,
                          places.data(),
                          count};
  };
  const Fold& typical = folds_.front();
  const Index rank = std::min(typical.n_train(), count_of(columns_));
  const auto cost_each = static_cast<double>(rank * typical.n_targets()) *
                         static_cast<double>(40 * int64_t{n_components} + rank) / 2;
  const int64_t n = candidates.size();
  const int64_t step = candidates_per_task(n, cost_each, execution_.n_threads());
  const int64_t n_parts = (n + step - 1) / step;
  const Kernels& kernels = execution_.kernels();

  Estimates estimates(count_of_folds(), n, n_counts);
  for (int64_t first = 0, wave = folds_at_once(); first < count_of_folds(); first += wave) {
    const int64_t count = std::min(wave, count_of_folds() - first);
    const auto for_each_fold = [&](double cost, const auto& use) {
      execution_.for_each(count, static_cast<double>(count) * cost,
                          [&](int64_t i, int thread) { use(first + i, thread); });
    };
    if (!are_built_) {
      for_each_fold(FoldBasis::cost(typical, count_of(columns_)), [&](int64_t fold, int) {
        bases_[fold].build(folds_[fold], columns_, n_components);
      });
    }
    if (want == Want::kFloors) {
      for_each_fold(cost_each, [&](int64_t fold, int thread) {
        constexpr int64_t kNoColumns[] = {0, 0};
        const PlsBasis& basis = bases_[fold].view();
        Matrix errors(basis.n_test, n_counts);
        std::vector<RemovalScore> unused(n_counts);
        kernels.score_removals(request(kNoColumns, 1), basis, execution_.scratch(thread),
                               unused.data(), errors.data());
        bases_[fold].project_on(std::move(errors));
      });
    }
    execution_.for_each(
        count * n_parts, static_cast<double>(count * n) * cost_each, [&](int64_t task, int thread) {
          const int64_t fold = first + task / n_parts;
          const int64_t begin = task % n_parts * step;
          const RemovalRequest part = request(&candidates.starts[begin], std::min(step, n - begin));
          const PlsBasis basis =
              want == Want::kFloors ? bases_[fold].projected() : bases_[fold].view();
          RemovalScore* out = estimates.at(fold, begin);
          if (want == Want::kFloors && has_screening_kernel(folds_[fold])) {
            kernels.screen_removals(part, basis, execution_.scratch(thread), out);
          } else {
            kernels.score_removals(part, basis, execution_.scratch(thread), out, nullptr);
          }
        });
    if (!are_kept()) std::fill_n(bases_.begin() + first, count, FoldBasis());
  }
  are_built_ = are_kept();
  return estimates;
}

}  // namespace bc
