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
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Or the highest, if there are fewer than n.
double nth_lowest(const Vector& values, int64_t n) {
  Vector lowest(std::min<Index>(n, values.size()));
  std::partial_sort_copy(values.begin(), values.end(), lowest.begin(), lowest.end());
  return lowest[lowest.size() - 1];
}

}  // namespace

RemovalScorer::RemovalScorer(const RegressionData& data, const bc_bve_options& options,
                             Execution& execution)
    : options_(options),
      execution_(execution),
      folds_(make_folds(data, options, execution)),
      bases_(folds_, options, execution),
      n_targets_(data.y.values.cols()),
      n_counts_(n_counts_of(options)) {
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

RemovalScores RemovalScorer::score(const Indices& subset, const ColumnSets& candidates,
                                   int64_t n_exact, const Outlook& outlook) {
  bases_.serve(subset, candidates.size(), outlook);
  Contenders contenders = estimate(subset, candidates, n_exact);
  Indices doubtful = in_doubt(contenders.estimates, n_exact);
  // A dominant column that has gone still swamps a basis that was built with it.
  if (count_of(doubtful) > n_exact + 8 && bases_.renew(subset)) {
    contenders = estimate(subset, candidates, n_exact);
    doubtful = in_doubt(contenders.estimates, n_exact);
  }
  refit(subset, candidates, doubtful, contenders);
  return pooled(contenders);
}

RemovalScorer::Contenders RemovalScorer::estimate(const Indices& subset,
                                                  const ColumnSets& candidates, int64_t n_exact) {
  const bool screening_pays = --calls_until_screening_ < 0 && bases_.floors_cost_less() &&
                              candidates.size() >= 64 + 8 * n_exact;
  if (screening_pays && options_.keep_candidate_scores == 0)
    return screen(subset, candidates, n_exact);
  return {all_indices(candidates.size()),
          bases_.estimate(subset, candidates, FoldBases::Want::kScores)};
}

// Scores more and more of the candidates with the lowest floors, until the other floors are above
// those scores. Where many must be scored, this is not tried for a while.
RemovalScorer::Contenders RemovalScorer::screen(const Indices& subset, const ColumnSets& candidates,
                                                int64_t n_exact) {
  constexpr int64_t kCallsWithoutScreening = 24;
  constexpr int64_t kRunnersUp = 3;
  const int64_t n = candidates.size();
  const Vector floors =
      ranges_of(bases_.estimate(subset, candidates, FoldBases::Want::kFloors)).lowest;
  const auto up_to = [&](double cut) {
    Indices chosen;
    for (int64_t c = 0; c < n; ++c) {
      if (is_tied(floors[c], cut)) chosen.push_back(c);
    }
    return chosen;
  };
  double cut = kInfinity;  // the best n_exact scores do not exceed it
  for (int64_t count = n_exact + kRunnersUp;; count *= 4) {
    Indices chosen = up_to(std::min(cut, nth_lowest(floors, count)));
    Estimates estimates =
        bases_.estimate(subset, candidates.only(chosen), FoldBases::Want::kScores);
    cut = std::min(cut, nth_lowest(ranges_of(estimates).highest, n_exact));
    if (up_to(cut).size() > chosen.size()) continue;
    if (3 * count_of(chosen) > n + 3 * n_exact) calls_until_screening_ = kCallsWithoutScreening;
    return {std::move(chosen), std::move(estimates)};
  }
}

RemovalScorer::Ranges RemovalScorer::ranges_of(const Estimates& estimates) const {
  const Index n = estimates.n_candidates() * n_counts_;
  Eigen::ArrayXd rmse = Eigen::ArrayXd::Zero(n);
  Eigen::ArrayXd error = Eigen::ArrayXd::Zero(n);
  for (int64_t fold = 0; fold < n_folds(); ++fold) {
    const double to_rmse = kRoundingMargin / static_cast<double>(n_folds()) *
                           std::sqrt(folds_[fold].target_weights().maxCoeff() /
                                     static_cast<double>(folds_[fold].n_train() * n_targets_));
    const RemovalScore* scores = estimates.at(fold, 0);
    for (Index i = 0; i < n; ++i) {
      rmse[i] += scores[i].squared_error;
      error[i] += scores[i].rounding * to_rmse;
    }
  }
  rmse = (rmse / n_held_out_).sqrt();
  const Vector unset = Vector::Constant(estimates.n_candidates(), kInfinity);
  Ranges ranges{unset, unset};
  for (Index c = 0, i = 0; i < n; ++c) {
    for (int64_t count = 0; count < n_counts_; ++count, ++i) {
      const bool known =
          error[i] <= kMeaningless * rmse[i] + rounding_floor_ && rmse[i] < kInfinity;
      ranges.lowest[c] = std::min(ranges.lowest[c], known ? rmse[i] - error[i] : 0);
      ranges.highest[c] = std::min(ranges.highest[c], known ? rmse[i] + error[i] : kInfinity);
    }
  }
  return ranges;
}

Indices RemovalScorer::in_doubt(const Estimates& estimates, int64_t n_exact) const {
  const auto [lowest, highest] = ranges_of(estimates);
  const double last_exact = nth_lowest(highest, n_exact);
  const double others = options_.keep_candidate_scores != 0 ? kCloseEnough : kInfinity;
  Indices doubtful;
  for (int64_t c = 0; c < lowest.size(); ++c) {
    const double tolerance = is_tied(lowest[c], last_exact) ? kExactEnough : others;
    const double error = (highest[c] - lowest[c]) / 2;
    if (lowest[c] == 0 ? error > 0 : error > tolerance * lowest[c] + rounding_floor_ / 10) {
      doubtful.push_back(c);
    }
  }
  return doubtful;
}

void RemovalScorer::refit(const Indices& subset, const ColumnSets& candidates,
                          const Indices& chosen, Contenders& contenders) {
  if (chosen.empty()) return;
  const int64_t passes_each = (2 * int64_t{options_.pls.n_components} + 4) * n_targets_;
  const auto cost_of_pass = static_cast<double>(folds_.front().n_train() * count_of(subset));
  // Tall folds are shortened once their refits have cost about as much as that does.
  n_refits_ += count_of(chosen);
  if (4 * n_refits_ * passes_each > count_of(subset) && bases_.are_kept()) {
    execution_.for_each(n_folds(), cost_of_pass * static_cast<double>(count_of(subset)),
                        [&](int64_t fold, int) { folds_[fold].shorten(subset); });
  }
  const int64_t n_tasks = count_of(chosen) * n_folds();
  const double cost = static_cast<double>(n_tasks * passes_each) * cost_of_pass;
  execution_.for_each(n_tasks, cost, [&](int64_t task, int) {
    const int64_t c = chosen[task / n_folds()];
    const int64_t fold = task % n_folds();
    const Vector errors =
        folds_[fold]
            .refit_errors(without(subset, candidates.at(contenders.candidates[c])))
            .tail(n_counts_);
    for (int64_t count = 0; count < n_counts_; ++count)
      contenders.estimates.at(fold, c)[count] = {errors[count], 0};
  });
}

RemovalScores RemovalScorer::pooled(const Contenders& contenders) const {
  const Estimates& estimates = contenders.estimates;
  const int64_t n_candidates = estimates.n_candidates();
  RemovalScores scores{contenders.candidates, Vector(n_candidates),
                       std::vector<int32_t>(n_candidates), Matrix(n_folds(), n_candidates)};
  Vector by_count(n_counts_);
  for (int64_t c = 0; c < n_candidates; ++c) {
    const auto squared_error = [&](int64_t fold, int64_t count) {
      return estimates.at(fold, c)[count].squared_error;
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
