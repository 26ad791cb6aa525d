// From a ranking of the samples to a model's fit, for the CPU and the GPU alike.
#pragma once

#include "kernels/roc.hpp"

namespace bc {

struct FitRule {
  Objective objective;
  double size_penalty;
  double bias_penalty;

  FitRule(const Objective& goal, const bc_beam_options& options, int32_t k)
      : objective(goal), size_penalty(k * options.k_penalty), bias_penalty(options.bias_penalty) {}

  // For a first pass over a level. Rejecting samples changes the rates that the bias penalty reads,
  // and can lower that penalty, so then it is left for the second pass.
  static FitRule for_screening(const Objective& goal, const bc_beam_options& options, int32_t k) {
    FitRule rule(goal, options, k);
    if (options.threshold_ci_n_bootstrap > 0) rule.bias_penalty = 0;
    return rule;
  }

  [[nodiscard]] BC_INLINE bool ceiling_needs_threshold() const {
    return objective.metric != BC_AUC;
  }
  [[nodiscard]] BC_INLINE bool needs_threshold() const {
    return ceiling_needs_threshold() || bias_penalty > 0;
  }

  [[nodiscard]] BC_INLINE double raw_fit(const Ranking& ranking) const {
    return objective.metric == BC_AUC ? ranking.auc : ranking.objective;
  }

  // No ranking that is at best this good has a higher fit, unless there is an overfit penalty.
  [[nodiscard]] BC_INLINE double ceiling(const Ranking& ranking) const {
    return raw_fit(ranking) - size_penalty;
  }

  // Before the penalties that need a model's features or its scores, which can only lower it.
  [[nodiscard]] BC_INLINE double fit(const Ranking& ranking) const {
    if (bias_penalty == 0) return ceiling(ranking);
    return penalized(raw_fit(ranking), sensitivity(ranking), specificity(ranking));
  }

  [[nodiscard]] BC_INLINE double penalized(double raw, double sensitivity,
                                           double specificity) const {
    const auto shortfall = [](double rate) { return rate < 0.5 ? 1 - rate : 0; };
    return raw - size_penalty - bias_penalty * (shortfall(sensitivity) + shortfall(specificity));
  }

  [[nodiscard]] BC_INLINE double sensitivity(const Ranking& ranking) const {
    return static_cast<double>(objective.n_cases - ranking.false_negatives) / objective.n_cases;
  }

  [[nodiscard]] BC_INLINE double specificity(const Ranking& ranking) const {
    return static_cast<double>(ranking.true_negatives) / objective.n_controls;
  }
};

}  // namespace bc
