// The beam search: pre-selection, then one level of models per size.
#pragma once

#include <string>
#include <vector>

#include "beamcore/types.h"
#include "core/beam/given_models.hpp"
#include "core/beam/preselection.hpp"
#include "core/common/matrix_view.hpp"

namespace bc {

struct BeamOutcome {
  Preselection preselection;
  std::vector<bc_level> levels;
  AssessedModels found;
  std::string gpu_failure;
  bool cancelled;
};

// Throws Cancelled only if no level was finished.
BeamOutcome beam_search(const MatrixView& x, const bc_label* labels,
                        const bc_beam_options& options);

}  // namespace bc
