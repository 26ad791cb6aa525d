#pragma once

#include "beamcore/types.h"

namespace bc {

constexpr int32_t kMaxModelSize = 1000;
constexpr double kMaxModelsKept = 1e7;

bc_beam_options default_beam_options();

// Each message starts with the name of the field at fault.
void check_beam_options(const bc_beam_options& options);

// The part of those that assessing a given model needs.
void check_fit_options(const bc_beam_options& options);

// The rules that a search and a given model share.
void check_value_options(bc_normalization normalize, double epsilon);

inline bool penalizes_features(const bc_beam_options& options) {
  return options.user_penalties_weight > 0 && options.feature_penalties != nullptr;
}

// Whether a fit needs more than a ranking of all the samples.
inline bool resamples(const bc_beam_options& options) {
  return options.overfit_penalty > 0 || options.threshold_ci_n_bootstrap > 0;
}

inline bool keeps_a_percentage(const bc_beam_options& options) {
  return options.best_models_criterion > 1;
}

}  // namespace bc
