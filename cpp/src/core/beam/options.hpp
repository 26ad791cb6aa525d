#pragma once

#include "beamcore/types.h"

namespace bc {

constexpr int32_t kMaxModelSize = 1000;

bc_beam_options default_beam_options();

// Each message starts with the name of the field at fault.
void check_beam_options(const bc_beam_options& options);

// The rules that a search and a given model share.
void check_value_options(bc_normalization normalize, double epsilon);

inline bool keeps_a_percentage(const bc_beam_options& options) {
  return options.best_models_criterion > 1;
}

}  // namespace bc
