// PLS fitted directly on the data. It never forms a Gram matrix, so it keeps its digits where the
// fast scores of a search do not.
#pragma once

#include "core/pls/regression_data.hpp"

namespace bc {

// Scores this close, relative to the lower one, are tied.
constexpr double kScoreTie = 1e-9;

// The fit with the first a components predicts x * directions.leftCols(a) * y_loadings.topRows(a).
struct PlsComponents {
  Matrix weights;     // columns by components, each of unit norm
  Matrix directions;  // columns by components; x * directions is `scores`
  Matrix scores;      // rows by components, orthonormal
  Matrix y_loadings;  // components by targets
  [[nodiscard]] Index count() const { return scores.cols(); }
};

// x and y are already centred and scaled, and stand for `n_samples` rows. There are fewer than
// `n_components` if X'Y runs out.
PlsComponents fit_components(const Matrix& x, Matrix y, Index n_samples, Index n_components,
                             bc_pls_solver solver);

// X'Y has run out when its norm is at most this.
double negligible_covariance(Index n_rows, Index n_components, double x_norm, double y_norm);

// See bc_pls_fit.
void fit_linear_model(RegressionData data, Indices columns, double* coefficients,
                      double* intercepts);

}  // namespace bc
