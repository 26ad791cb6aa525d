// The metrics, written once for scalars, SIMD lanes and the GPU.
//
// Everything here is forced inline, so that no copy compiled for one CPU target can be linked
// into another's code.
#pragma once

#include <cstdint>
#include <type_traits>

#include "beamcore/types.h"

#ifdef __CUDACC__
#define BC_INLINE __host__ __device__ __forceinline__
#else
#define BC_INLINE inline __attribute__((always_inline))
#endif

namespace bc {

// Training scores less than this above the lowest of their group are tied.
constexpr double kTieTolerance = 0x1p-52;

struct Objective {
  bc_metric metric;
  double fr_penalty;
  int32_t n_controls;
  int32_t n_cases;
};

// What a model's ranking of the training samples is worth. The best threshold is the lowest one
// with the highest objective. Only `auc` is set where no threshold was asked for.
struct Ranking {
  double auc;
  double objective;
  int32_t true_negatives;
  int32_t false_negatives;
};

template <class Real>
BC_INLINE Real quotient_or_zero(Real numerator, Real denominator) {
#ifdef __CUDA_ARCH__
  // A GPU divides zero, or by zero, on a slow path that holds up the whole warp.
  const bool is_zero = numerator == 0 || denominator == 0;
  const Real quotient = (is_zero ? 1 : numerator) / (is_zero ? 1 : denominator);
  return is_zero ? 0 : quotient;
#else
  return denominator != 0 ? numerator / denominator : Real{};
#endif
}

// The score of a ratio, from the signed sums of its positive and of its negative features.
template <class Real>
BC_INLINE Real ratio_score(Real positive_sum, Real negative_sum, double epsilon) {
  return quotient_or_zero(positive_sum, epsilon - negative_sum);
}

template <class Real>
BC_INLINE Real square_root(Real x) {
  if constexpr (std::is_arithmetic_v<Real>) {
    return __builtin_sqrt(x);
  } else {
    for (unsigned lane = 0; lane < sizeof x / sizeof x[0]; ++lane)
      x[lane] = __builtin_sqrt(x[lane]);
    return x;
  }
}

template <class Real>
BC_INLINE Real auc_of(const Objective& objective, Real twice_wins) {
  return twice_wins / (2.0 * objective.n_controls * objective.n_cases);
}

// The objective of a threshold that has `tn` controls and `fn` cases below it, or for one that is a
// square root, its signed square. Each rises with `tn` and falls with `fn`, which the GPU's bound
// relies on. Each is one division of whole numbers, so that thresholds which tie in theory tie
// here.
template <class Real>
BC_INLINE Real merit_at(const Objective& objective, Real tn, Real fn) {
  const double controls = objective.n_controls;
  const double cases = objective.n_cases;
  const double r = objective.fr_penalty;
  const Real tp = cases - fn;
  const Real fp = controls - tn;
  const Real pairs = Real{} + controls * cases;
  switch (objective.metric) {
    case BC_SENSITIVITY:
      return quotient_or_zero(tp * controls + r * (tn * cases), (1 + r) * pairs);
    case BC_SPECIFICITY:
      return quotient_or_zero(tn * cases + r * (tp * controls), (1 + r) * pairs);
    case BC_MCC: {
      const Real excess = tp * tn - fp * fn;
      return quotient_or_zero(excess * (excess < 0 ? -excess : excess),
                              (tp + fp) * (tn + fn) * pairs);
    }
    case BC_F1_SCORE:
      return quotient_or_zero(tp + tp, tp + fp + cases);
    case BC_PPV:
      return quotient_or_zero(tp, tp + fp);
    case BC_NPV:
      return quotient_or_zero(tn, tn + fn);
    case BC_G_MEAN:
      return quotient_or_zero(tp * tn, pairs);
    default:  // AUC picks its threshold by Youden's index
      return quotient_or_zero(tp * tn - fp * fn, pairs);
  }
}

BC_INLINE double objective_of_merit(const Objective& objective, double merit) {
  if (objective.metric != BC_MCC && objective.metric != BC_G_MEAN) return merit;
  return merit < 0 ? -square_root(-merit) : square_root(merit);
}

// Follows a ROC curve from the lowest score up. `Count` and `Real` are scalars, or one type of
// vector with a model per lane.
template <class Count, class Real, bool kFindThreshold>
struct RocWalk {
  Count controls{};
  Count cases{};
  Count twice_wins{};
  Real best{};
  Real best_controls{};
  Real best_cases{};
  Objective objective;

  BC_INLINE explicit RocWalk(const Objective& goal) : objective(goal) {
    if constexpr (kFindThreshold) best = merit_at(objective, Real{}, Real{});
  }

  // Passes a group of tied scores, given the samples of each class up to and including it.
  // Repeating the last totals changes nothing, so a lane inside a tie can mark time.
  BC_INLINE void pass(Count controls_so_far, Count cases_so_far) {
    twice_wins += (cases_so_far - cases) * (controls_so_far + controls);
    controls = controls_so_far;
    cases = cases_so_far;
    if constexpr (kFindThreshold) {
      const auto tn = static_cast<Real>(controls);
      const auto fn = static_cast<Real>(cases);
      const Real value = merit_at(objective, tn, fn);
      best_controls = value > best ? tn : best_controls;
      best_cases = value > best ? fn : best_cases;
      best = value > best ? value : best;
    }
  }

  // Passes more samples, in the order that is best for every metric.
  BC_INLINE void pass_controls_first(Count more_controls, Count more_cases) {
    pass(controls + more_controls, cases);
    pass(controls, cases + more_cases);
  }

  [[nodiscard]] BC_INLINE Ranking ranking() const {
    return summary(static_cast<double>(twice_wins), best, best_controls, best_cases);
  }

  [[nodiscard]] BC_INLINE Ranking ranking(int lane) const {
    return summary(static_cast<double>(twice_wins[lane]), best[lane], best_controls[lane],
                   best_cases[lane]);
  }

#ifndef __CUDACC__
  // The first `count` lanes' rankings, with one division for all.
  BC_INLINE void write_lanes(int count, Ranking* out) const {
    const Real auc = auc_of(objective, __builtin_convertvector(twice_wins, Real));
    const Real figures[] = {auc, best, best_controls, best_cases};
    for (int lane = 0; lane < count; ++lane) {
      out[lane].auc = figures[0][lane];
      if constexpr (kFindThreshold) {
        out[lane] = {figures[0][lane], objective_of_merit(objective, figures[1][lane]),
                     static_cast<int32_t>(figures[2][lane]),
                     static_cast<int32_t>(figures[3][lane])};
      }
    }
  }
#endif

 private:
  [[nodiscard]] BC_INLINE Ranking summary(double wins, double value, double tn, double fn) const {
    return {auc_of(objective, wins), objective_of_merit(objective, value), static_cast<int32_t>(tn),
            static_cast<int32_t>(fn)};
  }
};

}  // namespace bc
