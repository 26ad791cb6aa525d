// Work on models that a caller brings, whether found earlier or written by hand.
#pragma once

#include <vector>

#include "core/beam/signed_model.hpp"

namespace bc {

// See bc_models_assess. The models of the result point into `terms`, so move it and never copy it.
struct AssessedModels {
  std::vector<bc_found_model> models;
  std::vector<bc_term> terms;
};
AssessedModels assess_models(const ModelList& models, const MatrixView& x, const bc_label* labels,
                             const bc_beam_options& options);

// See bc_models_importance.
void permutation_importance(const ModelList& models, const MatrixView& x, const bc_label* labels,
                            int32_t n_permutations, uint64_t seed, const bc_execution& settings,
                            double* out);

}  // namespace bc
