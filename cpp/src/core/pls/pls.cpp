#include "core/pls/pls.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>

#include "core/common/error.hpp"

namespace bc {
namespace {

// Makes `v` orthogonal to the first `count` columns of an orthonormal `basis`, and returns what was
// taken off. A second pass removes what rounding left of the first.
Vector orthogonalize(const Matrix& basis, Index count, Eigen::Ref<Vector> v) {
  Vector shares = Vector::Zero(count);
  for (int pass = 0; pass < 2; ++pass) {
    for (Index b = 0; b < count; ++b) {
      const double share = basis.col(b).dot(v);
      v -= share * basis.col(b);
      shares[b] += share;
    }
  }
  return shares;
}

Vector leading_left_singular_vector(const Matrix& cross) {
  if (cross.cols() == 1) return cross.col(0).normalized();
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(gram(cross, Use::kTransposed));
  return product(cross, Use::kAsIs, solver.eigenvectors().rightCols<1>().data()).normalized();
}

}  // namespace

double negligible_covariance(Index n_rows, Index n_components, double x_norm, double y_norm) {
  return static_cast<double>(n_rows + n_components) * std::numeric_limits<double>::epsilon() *
         x_norm * y_norm;
}

// X is never deflated: orthogonalising each score does the same. NIPALS's deflated X'Y is X' times
// the residuals, and is orthogonal to the earlier weights. SIMPLS's is X'Y made orthogonal to the
// earlier loadings.
PlsComponents fit_components(const Matrix& x, Matrix y, Index n_samples, Index n_components,
                             bc_pls_solver solver) {
  const bool simpls = solver == BC_SIMPLS && y.cols() > 1;
  const double limit = negligible_covariance(n_samples, n_components, x.norm(), y.norm());
  const Index most = std::min({n_components, x.rows(), x.cols()});
  PlsComponents fit{Matrix(x.cols(), most), Matrix(x.cols(), most), Matrix(x.rows(), most),
                    Matrix(most, y.cols())};
  Matrix loadings(x.cols(), simpls ? most : 0);
  Matrix cross;
  Index a = 0;
  for (; a < most; ++a) {
    if (!simpls || a == 0) cross = product(x, Use::kTransposed, y, Use::kAsIs);
    for (Index j = 0; j < y.cols(); ++j)
      orthogonalize(simpls ? loadings : fit.weights, a, cross.col(j));
    if (!(cross.norm() > limit)) break;

    fit.weights.col(a) = leading_left_singular_vector(cross);
    Vector score = product(x, Use::kAsIs, fit.weights.col(a).data());
    const Vector shares = orthogonalize(fit.scores, a, score);
    const double norm = score.norm();
    if (!(norm > 0)) break;
    fit.scores.col(a) = score / norm;
    auto direction = fit.directions.col(a);
    direction = fit.weights.col(a);
    for (Index b = 0; b < a; ++b) direction -= shares[b] * fit.directions.col(b);
    direction /= norm;
    for (Index j = 0; j < y.cols(); ++j) {
      fit.y_loadings(a, j) = fit.scores.col(a).dot(y.col(j));
      y.col(j) -= fit.y_loadings(a, j) * fit.scores.col(a);
    }
    if (simpls) {
      loadings.col(a) = product(x, Use::kTransposed, fit.scores.col(a).data());
      orthogonalize(loadings, a, loadings.col(a));
      loadings.col(a).normalize();
    }
  }
  if (a == most) return fit;
  return {fit.weights.leftCols(a), fit.directions.leftCols(a), fit.scores.leftCols(a),
          fit.y_loadings.topRows(a)};
}

void fit_linear_model(RegressionData data, Indices columns, double* coefficients,
                      double* intercepts) {
  if (columns.empty()) refuse("columns is empty. PLS needs at least one.");
  const SingleThreadedBlas one_thread;
  const Index p = data.x.values.cols();
  const Index q = data.y.values.cols();
  const Indices rows = all_indices(data.x.values.rows());
  Standardizer x(data.x.values, rows, data.pls.center_x != 0, data.pls.scale_x != 0);
  x.silence_constant_columns();
  const Standardizer y(data.y.values, rows, data.pls.center_y != 0, data.pls.scale_y != 0);
  // The chosen columns move to the front, which saves a second copy of X.
  std::sort(columns.begin(), columns.end());
  x.fill(rows, columns, data.x.values.leftCols(count_of(columns)));
  data.x.values.conservativeResize(Eigen::NoChange, count_of(columns));
  const PlsComponents fit = fit_components(data.x.values, y.block(rows, all_indices(q)),
                                           count_of(rows), data.pls.n_components, data.pls.solver);
  const Matrix slopes = product(fit.directions, Use::kAsIs, fit.y_loadings, Use::kAsIs);
  std::fill_n(coefficients, p * q, 0.0);
  for (Index target = 0; target < q; ++target) {
    double intercept = y.center(target);
    for (Index j = 0; j < slopes.rows(); ++j) {
      const int64_t column = columns[j];
      const double slope = slopes(j, target) * x.multiplier(column) / y.multiplier(target);
      intercept -= slope * x.center(column);
      coefficients[target * p + column] = slope * (data.x.factors[column] / data.y.factors[target]);
    }
    intercepts[target] = intercept / data.y.factors[target];
  }
}

}  // namespace bc
