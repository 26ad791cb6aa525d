// The bootstrap interval of a model's threshold. Scores inside it are rejected.
#pragma once

#include <vector>

#include "kernels/kernels.hpp"

namespace bc {

struct Interval {
  double lower;
  double upper;
};

// Draws its resamples once, within each class, so that every model meets the same ones.
class ThresholdBootstrap {
 public:
  ThresholdBootstrap(const Objective& objective, const bc_beam_options& options);

  // `scores` are the controls', then the cases'. `threshold` is the best for all of them.
  [[nodiscard]] Interval interval(const double* scores, double threshold,
                                  const Kernels& kernels) const;

 private:
  int32_t n_controls_;
  int64_t n_;
  int64_t count_;
  double alpha_;
  bool with_replacement_;
  Objective of_resample_;
  std::vector<double> weights_;  // see Resamples
};

}  // namespace bc
