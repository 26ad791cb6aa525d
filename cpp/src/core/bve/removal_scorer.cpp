#include "core/bve/removal_scorer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/common/error.hpp"

namespace bc {
namespace {

// The kernel's estimate of its rounding error is first-order, so it is trusted with this margin.
constexpr double kRoundingMargin = 4;
// Relative errors: enough for a contender, enough for a reported score, and beyond estimating.
constexpr double kExactEnough = 1e-10;
constexpr double kCloseEnough = 1e-7;
constexpr double kMeaningless = 1e-3;

// Above this, the folds' bases are built a few at a time and not kept between steps.
constexpr double kMostBasisBytes = 1e9;
constexpr int64_t kCandidatesPerTask = 128;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

}  // namespace

RemovalScorer::RemovalScorer(const RegressionData& data, const bc_bve_options& options,
                             Execution& execution)
    : options_(options),
      execution_(execution),
      folds_(make_folds(data, options, execution)),
      n_targets_(data.y.values.cols()),
      n_counts_(options.choose_components != 0 ? options.pls.n_components : 1),
      bases_(folds_.size()) {
  for (const Fold& fold : folds_) n_held_out_ += static_cast<double>(fold.n_test() * n_targets_);
  // Where a fit is exact its score is rounding noise, and no such score is better than another.
  const Matrix& y = data.y.values;
  const double spread = (y.rowwise() - y.colwise().mean()).norm() / std::sqrt(y.size());
  rounding_floor_ = 1e-12 * spread;

  const Index p = data.x.values.cols();
  require_memory(FoldBasis::bytes(folds_.front(), p) * 2 +
                     static_cast<double>(n_folds() * p * (n_counts_ + 1)) * sizeof(RemovalScore),
                 text("Scoring ", p, " columns in ", n_folds(), " folds"), "Use fewer of either.");
}

// Each column removed since a basis was built adds a term to every product. A new basis is due
// when those terms have cost as much as building it.
int64_t RemovalScorer::most_removals_per_basis(int64_t n_columns, int64_t n_candidates) const {
  constexpr double kCostOfTerm = 6;  // per element, in the units of FoldBasis::cost
  const Fold& fold = folds_.front();
  const Index n_products = options_.pls.n_components * (n_targets_ == 1 ? 1 : n_targets_ + 2);
  const auto elements =
      static_cast<double>(std::min(fold.n_train(), n_columns) * n_products *
                          std::max<int64_t>(n_candidates, 8) * options_.beam_width);
  return std::llround(std::sqrt(2 * FoldBasis::cost(fold, n_columns) / (kCostOfTerm * elements)));
}

RemovalScores RemovalScorer::score(const Indices& subset, const Candidates& candidates,
                                   int64_t n_exact, const Indices& cover) {
  const auto size = static_cast<int64_t>(subset.size());
  const int64_t most_gone = most_removals_per_basis(size, candidates.size());
  const auto serves = [&](const Indices& columns, int64_t most) {
    return static_cast<int64_t>(columns.size()) - size <= most &&
           std::includes(columns.begin(), columns.end(), subset.begin(), subset.end());
  };
  const auto rebase = [&](const Indices& columns) {
    basis_columns_ = columns;
    bases_are_built_ = false;
  };
  if (!bases_are_built_ || !serves(basis_columns_, most_gone)) {
    rebase(serves(cover, most_gone) ? cover : subset);
  }
  estimate(subset, candidates);
  Indices doubtful = in_doubt(candidates.size(), n_exact);
  // A dominant column that has gone still swamps a basis that was built with it.
  if (static_cast<int64_t>(doubtful.size()) > n_exact + 8 && basis_columns_ != subset) {
    rebase(subset);
    estimate(subset, candidates);
    doubtful = in_doubt(candidates.size(), n_exact);
  }
  refit(subset, candidates, doubtful);
  return pooled(candidates.size());
}

void RemovalScorer::estimate(const Indices& subset, const Candidates& candidates) {
  const Indices gone = places_in(basis_columns_, without(basis_columns_, subset));
  Indices place_of(basis_columns_.back() + 1);
  for (std::size_t i = 0; i < basis_columns_.size(); ++i)
    place_of[basis_columns_[i]] = static_cast<int64_t>(i);
  Indices places = candidates.columns;
  for (int64_t& column : places) column = place_of[column];

  const int32_t n_components = options_.pls.n_components;
  const int64_t n = candidates.size();
  const int64_t n_parts = (n + kCandidatesPerTask - 1) / kCandidatesPerTask;
  const auto width = static_cast<Index>(basis_columns_.size());
  const Fold& typical = folds_.front();
  const Index rank = std::min(typical.n_train(), width);
  const auto cost_per_fold =
      static_cast<double>(n * rank * n_targets_ * (40 * n_components + rank)) / 2;
  const int64_t wave = std::clamp<int64_t>(
      std::llround(kMostBasisBytes / FoldBasis::bytes(typical, width)), 1, n_folds());
  estimates_.resize(slot(n_folds(), 0, n));

  for (int64_t first = 0; first < n_folds(); first += wave) {
    const int64_t count = std::min(wave, n_folds() - first);
    if (!bases_are_built_) {
      execution_.for_each(
          count, static_cast<double>(count) * FoldBasis::cost(typical, width), [&](int64_t i, int) {
            bases_[first + i].build(folds_[first + i], basis_columns_, n_components);
          });
    }
    execution_.for_each(
        count * n_parts, static_cast<double>(count) * cost_per_fold, [&](int64_t task, int thread) {
          const int64_t fold = first + task / n_parts;
          const int64_t begin = task % n_parts * kCandidatesPerTask;
          const RemovalRequest request{n_components,
                                       static_cast<int32_t>(n_components - n_counts_ + 1),
                                       options_.pls.algorithm == BC_SIMPLS,
                                       gone.data(),
                                       static_cast<int64_t>(gone.size()),
                                       &candidates.starts[begin],
                                       places.data(),
                                       std::min(kCandidatesPerTask, n - begin)};
          execution_.kernels().score_removals(request, bases_[fold].view(),
                                              execution_.scratch(thread),
                                              &estimates_[slot(fold, begin, n)]);
        });
    if (wave < n_folds()) std::fill_n(bases_.begin() + first, count, FoldBasis());
  }
  bases_are_built_ = wave == n_folds();
}

Indices RemovalScorer::in_doubt(int64_t n_candidates, int64_t n_exact) const {
  std::vector<double> to_rmse;
  for (const Fold& fold : folds_) {
    to_rmse.push_back(kRoundingMargin *
                      std::sqrt(fold.target_weights().maxCoeff() /
                                static_cast<double>(fold.n_train() * n_targets_)));
  }
  // The range that each candidate's true score lies in.
  std::vector<double> lowest(n_candidates, kInfinity);
  std::vector<double> highest(n_candidates, kInfinity);
  for (int64_t c = 0; c < n_candidates; ++c) {
    for (int64_t count = 0; count < n_counts_; ++count) {
      double squared_error = 0;
      double error = 0;
      for (int64_t fold = 0; fold < n_folds(); ++fold) {
        const RemovalScore& estimate = estimates_[slot(fold, c, n_candidates) + count];
        squared_error += estimate.squared_error;
        error += estimate.rounding * to_rmse[fold];
      }
      error /= static_cast<double>(n_folds());
      const double rmse = std::sqrt(squared_error / n_held_out_);
      const bool known = error <= kMeaningless * rmse + rounding_floor_ && rmse < kInfinity;
      lowest[c] = std::min(lowest[c], known ? rmse - error : 0);
      highest[c] = std::min(highest[c], known ? rmse + error : kInfinity);
    }
  }
  std::vector<double> ranked = highest;
  const auto last_exact = ranked.begin() + std::min(n_exact, n_candidates) - 1;
  std::nth_element(ranked.begin(), last_exact, ranked.end());

  const double others = options_.keep_candidate_scores != 0 ? kCloseEnough : kInfinity;
  Indices doubtful;
  for (int64_t c = 0; c < n_candidates; ++c) {
    const double tolerance = is_tied(lowest[c], *last_exact) ? kExactEnough : others;
    const double error = (highest[c] - lowest[c]) / 2;
    if (lowest[c] == 0 ? error > 0 : error > tolerance * lowest[c] + rounding_floor_ / 10) {
      doubtful.push_back(c);
    }
  }
  return doubtful;
}

void RemovalScorer::refit(const Indices& subset, const Candidates& candidates,
                          const Indices& chosen) {
  const int64_t n_tasks = static_cast<int64_t>(chosen.size()) * n_folds();
  const auto cost_each =
      static_cast<double>(4 * options_.pls.n_components * n_targets_ * folds_.front().n_train() *
                          static_cast<Index>(subset.size()));
  execution_.for_each(n_tasks, static_cast<double>(n_tasks) * cost_each, [&](int64_t task, int) {
    const int64_t c = chosen[task / n_folds()];
    const int64_t fold = task % n_folds();
    const Indices removed(candidates.columns.begin() + candidates.starts[c],
                          candidates.columns.begin() + candidates.starts[c + 1]);
    const Vector errors = folds_[fold].refit_errors(without(subset, removed)).tail(n_counts_);
    for (int64_t count = 0; count < n_counts_; ++count) {
      estimates_[slot(fold, c, candidates.size()) + count] = {errors[count], 0};
    }
  });
}

RemovalScores RemovalScorer::pooled(int64_t n_candidates) const {
  RemovalScores scores{Vector(n_candidates), std::vector<int32_t>(n_candidates),
                       Matrix(n_folds(), n_candidates)};
  Vector by_count(n_counts_);
  for (int64_t c = 0; c < n_candidates; ++c) {
    const auto squared_error = [&](int64_t fold, int64_t count) {
      return estimates_[slot(fold, c, n_candidates) + count].squared_error;
    };
    for (int64_t count = 0; count < n_counts_; ++count) {
      double sum = 0;
      for (int64_t fold = 0; fold < n_folds(); ++fold) sum += squared_error(fold, count);
      by_count[count] = std::sqrt(sum / n_held_out_);
    }
    if (!by_count.allFinite()) {
      refuse(
          "A held-out error overflows, because some samples are over 1e150 times the others in X "
          "or y. Check the data's units.");
    }
    const double best = by_count.minCoeff();
    int64_t count = 0;
    while (count + 1 < n_counts_ && !is_tied(by_count[count], best)) ++count;
    scores.rmse[c] = by_count[count];
    scores.n_components[c] =
        static_cast<int32_t>(options_.pls.n_components - n_counts_ + 1 + count);
    for (int64_t fold = 0; fold < n_folds(); ++fold) {
      scores.fold_rmse(fold, c) =
          squared_error(fold, count) / static_cast<double>(folds_[fold].n_test() * n_targets_);
    }
  }
  scores.fold_rmse = scores.fold_rmse.cwiseSqrt();
  return scores;
}

}  // namespace bc
