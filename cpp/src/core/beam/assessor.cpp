#include "core/beam/assessor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/beam/options.hpp"

namespace bc {

double cost_of_sorting(int64_t n_samples, int32_t k) {
  const auto n = static_cast<double>(n_samples);
  return n * (k + std::log2(n) * std::log2(n)) / 4;
}

double feature_penalty(const bc_term* terms, int32_t n_terms, const bc_beam_options& options) {
  if (!penalizes_features(options)) return 0;
  double weighted = 0;
  double total = 0;
  for (int32_t i = 0; i < n_terms; ++i) {
    const double size = std::abs(static_cast<double>(terms[i].coefficient));
    const double penalty = terms[i].column < 0 ? 0 : options.feature_penalties[terms[i].column];
    weighted += penalty > 0 ? size * penalty : 0;
    total += size;
  }
  return options.user_penalties_weight * weighted / total;
}

double* ScoreBatch::add(int32_t k, double feature_penalty) {
  sizes_.push_back(k);
  feature_penalties_.push_back(feature_penalty);
  scores_.resize(scores_.size() + stride_);
  return &scores_[scores_.size() - stride_];
}

ScoreBatch ScoreBatch::only(const Indices& places) const {
  ScoreBatch part(padded_stride(count_of(places)));
  for (int32_t model = 0; model < size(); ++model) {
    std::transform(places.begin(), places.end(), part.add(k(model), feature_penalty(model)),
                   [all = scores(model)](int64_t place) { return all[place]; });
  }
  return part;
}

// To the kernel, each column is a model of one feature.
std::vector<Ranking> ScoreBatch::rank(const Objective& objective, bool find_threshold,
                                      const Kernels& kernels, Scratch scratch,
                                      double* thresholds) const {
  std::vector<int32_t> columns(size());
  std::iota(columns.begin(), columns.end(), 0);
  const Run run{0, size(), nullptr, columns.data()};
  std::vector<Ranking> rankings(size());
  kernels.rank_continuous({objective, find_threshold, false, nullptr, {1, 1, &run}},
                          {scores_.data(), stride_, 0}, scratch, rankings.data(), thresholds);
  return rankings;
}

Assessor::Assessor(const Classes& classes, const ScoreLayout& layout,
                   const bc_beam_options& options)
    : options_(options),
      objective_(objective_of(classes, options)),
      n_unknown_(layout.n_unknown()),
      inner_folds_(classes, options) {
  if (options.threshold_ci_n_bootstrap > 0) bootstrap_.emplace(objective_, options);
}

double Assessor::cost_per_model() const {
  const int64_t n = objective_.n_controls + objective_.n_cases;
  return cost_of_sorting(n, 1) * (3 + static_cast<double>(inner_folds_.parts().size())) +
         8.0 * static_cast<double>(n * options_.threshold_ci_n_bootstrap);
}

// The rates then leave out the rejected samples. The AUC does not.
void Assessor::apply_interval(const double* scores, const Kernels& kernels,
                              bc_found_model& found) const {
  if (!bootstrap_) return;
  const Interval interval = bootstrap_->interval(scores, found.threshold, kernels);
  struct Calls {
    double below = 0;
    double above = 0;
  };
  const auto calls_of = [&](int64_t first, int64_t count) {
    Calls calls;
    for (int64_t i = first; i < first + count; ++i) {
      calls.below += scores[i] < interval.lower ? 1 : 0;
      calls.above += scores[i] > interval.upper ? 1 : 0;
    }
    return calls;
  };
  const int64_t n = objective_.n_controls + objective_.n_cases;
  const Calls controls = calls_of(0, objective_.n_controls);
  const Calls cases = calls_of(objective_.n_controls, objective_.n_cases);
  const Calls unknown = calls_of(n + 1, n_unknown_);
  const double n_called =
      controls.below + controls.above + cases.below + cases.above + unknown.below + unknown.above;
  const auto n_all = static_cast<double>(n + n_unknown_);
  found.threshold_lower = interval.lower;
  found.threshold_upper = interval.upper;
  found.sensitivity = quotient_or_zero(cases.above, cases.above + cases.below);
  found.specificity = quotient_or_zero(controls.below, controls.below + controls.above);
  found.rejection_rate = (n_all - n_called) / n_all;
}

std::vector<bc_found_model> Assessor::assess(const ScoreBatch& batch, bool fit_only,
                                             const Kernels& kernels, Scratch scratch) const {
  const bool wants_thresholds = !fit_only || bootstrap_;
  std::vector<double> thresholds(batch.size());
  const std::vector<Ranking> rankings =
      batch.rank(objective_, wants_thresholds || FitRule(objective_, options_, 0).needs_threshold(),
                 kernels, scratch, wants_thresholds ? thresholds.data() : nullptr);

  std::vector<double> by_folds;
  if (options_.overfit_penalty > 0) {
    by_folds = inner_folds_.raw_fits(batch.size(), [&](std::size_t part, bool find_threshold) {
      const auto& [objective, places] = inner_folds_.parts()[part];
      return batch.only(places).rank(objective, find_threshold, kernels, scratch, nullptr);
    });
  }

  constexpr double kNoInterval = std::numeric_limits<double>::quiet_NaN();
  std::vector<bc_found_model> all;
  for (int32_t i = 0; i < batch.size(); ++i) {
    const FitRule rule(objective_, options_, batch.k(i));
    const Ranking& ranking = rankings[i];
    bc_found_model found{{},
                         0,
                         thresholds[i],
                         kNoInterval,
                         kNoInterval,
                         ranking.auc,
                         rule.sensitivity(ranking),
                         rule.specificity(ranking),
                         0};
    apply_interval(batch.scores(i), kernels, found);
    const double raw_fit = by_folds.empty() ? rule.raw_fit(ranking) : by_folds[i];
    found.fit = rule.penalized(raw_fit, found.sensitivity, found.specificity) -
                batch.feature_penalty(i) - options_.threshold_ci_penalty * found.rejection_rate;
    all.push_back(found);
  }
  return all;
}

}  // namespace bc
