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

  [[nodiscard]] BC_INLINE bool ceiling_needs_threshold() const {
    return objective.metric != BC_AUC;
  }
  [[nodiscard]] BC_INLINE bool needs_threshold() const {
    return ceiling_needs_threshold() || bias_penalty > 0;
  }

  // No ranking that is at best this good has a higher fit. A penalty that depends on the
  // threshold belongs in fit() alone.
  [[nodiscard]] BC_INLINE double ceiling(const Ranking& ranking) const {
    return (objective.metric == BC_AUC ? ranking.auc : ranking.objective) - size_penalty;
  }

  [[nodiscard]] BC_INLINE double fit(const Ranking& ranking) const {
    if (bias_penalty == 0) return ceiling(ranking);
    const auto shortfall = [](double rate) { return rate < 0.5 ? 1 - rate : 0; };
    return ceiling(ranking) -
           bias_penalty * (shortfall(sensitivity(ranking)) + shortfall(specificity(ranking)));
  }

  [[nodiscard]] BC_INLINE double sensitivity(const Ranking& ranking) const {
    return static_cast<double>(objective.n_cases - ranking.false_negatives) / objective.n_cases;
  }

  [[nodiscard]] BC_INLINE double specificity(const Ranking& ranking) const {
    return static_cast<double>(ranking.true_negatives) / objective.n_controls;
  }
};

}  // namespace bc
