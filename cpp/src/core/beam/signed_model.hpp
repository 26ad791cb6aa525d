// Scoring and judging one given model.
#pragma once

#include "beamcore/types.h"
#include "core/common/matrix_view.hpp"

namespace bc {

void check_model(const bc_signed_model& model);

// On the training samples, a found model gets the very scores that the search ranked.
void model_scores(const bc_signed_model& model, const MatrixView& x, double* scores);

bc_metrics evaluate(const double* scores, const bc_label* labels, int64_t n, double threshold);

}  // namespace bc
