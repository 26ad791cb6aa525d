// Backward variable elimination for PLS, by cross-validated RMSE.
#pragma once

#include <vector>

#include "core/pls/regression_data.hpp"

namespace bc {

// See bc_bve_step.
struct BveStep {
  Indices removed;
  Indices restored;
  int64_t n_features;
  int32_t n_components;
  double rmse;
  double standard_error;
  Vector fold_rmse;
  Vector candidate_rmse;
};

struct BveOutcome {
  BveStep baseline;
  std::vector<BveStep> steps;
  int64_t best_step;
  bool full_set_is_best;
  Indices selected;
  bool cancelled;
};

bc_bve_options default_bve_options();

// Throws Cancelled only if no step was finished.
BveOutcome eliminate(const MatrixView& x, const MatrixView& y, const bc_bve_options& options);

}  // namespace bc
