// Tests each feature alone, to choose and rank those that the search may use and to fix their
// signs.
#pragma once

#include <vector>

#include "core/beam/values.hpp"
#include "core/common/execution.hpp"

namespace bc {

struct Preselection {
  // Most significant first. Equal ones go by name, or by column if there are no names.
  std::vector<bc_feature_test> tested;
  bool too_few_passed;
  // The selected ones with their signs: those that must be in every model, then the rest by rank.
  std::vector<bc_term> selected;
};

// At least one feature is selected, or it throws.
Preselection preselect(const Abundances& x, const Classes& classes, const bc_beam_options& options,
                       Execution& execution);

}  // namespace bc
