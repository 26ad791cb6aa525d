#include "core/vip/vip_round.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/pls/pls.hpp"
#include "core/vip/discriminant.hpp"

namespace bc {
namespace {

// A square matrix with the same inner products between rows as the wide `x`, and so the same PLS
// predictions. Large columns go first, so that the rotation does not swamp small ones.
Matrix narrowed(const Matrix& x) {
  const Vector norms = x.colwise().norm().transpose();
  Indices order = all_indices(x.cols());
  std::stable_sort(order.begin(), order.end(),
                   [&](int64_t a, int64_t b) { return norms[a] > norms[b]; });
  return triangular_factor(x(Eigen::indexing::all, order).transpose()).transpose();
}

Matrix without_row(const Matrix& rows, Index row) {
  Matrix rest(rows.rows() - 1, rows.cols());
  rest.topRows(row) = rows.topRows(row);
  rest.bottomRows(rest.rows() - row) = rows.bottomRows(rest.rows() - row);
  return rest;
}

// Wold's variable importance in projection.
Vector importance(const PlsComponents& fit) {
  const Vector explained = fit.y_loadings.rowwise().squaredNorm();
  const double scale = quotient_or_zero(static_cast<double>(fit.weights.rows()), explained.sum());
  return (product(fit.weights.cwiseAbs2(), Use::kAsIs, explained.data()) * scale).cwiseSqrt();
}

// For each count of components from 1. `errors` starts as the centred targets.
Vector squared_errors(const PlsComponents& fit, const Matrix& new_x, Vector errors,
                      Index most_components) {
  const Matrix scores = product(new_x, Use::kAsIs, fit.directions, Use::kAsIs);
  Vector by_count(most_components);
  for (Index a = 0; a < most_components; ++a) {
    if (a < fit.count()) errors -= scores.col(a) * fit.y_loadings(a, 0);
    by_count[a] = errors.squaredNorm();
  }
  return by_count;
}

// Leave-one-out for tall data, at a cost for each row that does not grow with the rows.
//
// With the centred [x y] = QR, leaving out a row u of Q and centring again turns the inner products
// into R'(I - c uu')R, where c = m / (m - 1). The square matrix (I - a uu')R has those too.
class TallRegression {
 public:
  TallRegression(const Matrix& x, const Matrix& y) : rows_(x.rows(), x.cols() + 1) {
    rows_ << x, y.array() - y.mean();
    factors_ = thin_qr(rows_);
  }

  // Empty for a row that alone spans a direction, where the root would lose half its digits.
  [[nodiscard]] Vector errors_without(Index row, Index most_components) const {
    const double c = static_cast<double>(rows_.rows()) / static_cast<double>(rows_.rows() - 1);
    const double left = 1 - c * factors_.q.row(row).squaredNorm();
    if (left < 0.01) return {};
    const Index p = rows_.cols() - 1;
    const Matrix others =
        factors_.r - c / (1 + std::sqrt(left)) * factors_.q.row(row).transpose() * rows_.row(row);
    const PlsComponents fit = fit_components(others.leftCols(p), others.rightCols(1), others.rows(),
                                             most_components, BC_NIPALS);
    return squared_errors(fit, c * rows_.row(row).head(p), c * rows_.row(row).tail(1),
                          most_components);
  }

 private:
  Matrix rows_;
  ThinQr factors_;
};

}  // namespace

VipJudge::VipJudge(const Matrix& x, const Matrix& targets, Indices calibration_rows,
                   Indices test_rows)
    : calibration_rows_(std::move(calibration_rows)),
      test_rows_(std::move(test_rows)),
      x_(x, calibration_rows_, true, false),
      calibration_y_(targets(calibration_rows_, Eigen::indexing::all)),
      test_y_(targets(test_rows_, Eigen::indexing::all)),
      classify_(targets.cols() > 1) {
  x_.silence_constant_columns();
}

// The squared error, or the count of wrong classes, on the new rows for each count of components
// from 1. Both x blocks are centred on the training rows, and neither y block is.
Vector VipJudge::losses(const Matrix& x, const Matrix& y, const Matrix& new_x, const Matrix& new_y,
                        Index most_components, Vector* vip) const {
  const Eigen::RowVectorXd mean = y.colwise().mean();
  const PlsComponents fit =
      fit_components(x, y.rowwise() - mean, x.rows(), most_components, BC_NIPALS);
  if (vip != nullptr) *vip = importance(fit);
  if (!classify_)
    return squared_errors(fit, new_x, new_y.col(0).array() - mean[0], most_components);
  const Matrix scores = product(new_x, Use::kAsIs, fit.directions, Use::kAsIs);
  Vector by_count = Vector::Zero(most_components);
  const Discriminant discriminant(fit.scores, y);
  for (Index row = 0; row < new_x.rows(); ++row) {
    const Eigen::VectorXi classes = discriminant.classify(scores.row(row).transpose());
    for (Index a = 0; a < most_components; ++a) {
      by_count[a] += 1 - new_y(row, classes[std::min(a + 1, fit.count())]);
    }
  }
  return by_count;
}

// By leave-one-out. `x` is centred, so the mean of the other rows follows from the one left out.
Index VipJudge::best_count(const Matrix& x, Index most_components, Execution& execution) const {
  const Index m = x.rows();
  Matrix by_row(most_components, m);
  const auto cost = static_cast<double>(4 * m * x.size() * most_components * calibration_y_.cols());
  std::optional<TallRegression> tall;
  if (!classify_ && m > 2 * x.cols()) tall.emplace(x, calibration_y_);
  execution.for_each(m, cost, [&](int64_t row, int) {
    if (const Vector errors = tall ? tall->errors_without(row, most_components) : Vector();
        errors.size() > 0) {
      by_row.col(row) = errors;
      return;
    }
    const Eigen::RowVectorXd mean = x.row(row) / static_cast<double>(1 - m);
    Matrix others = without_row(x, row);
    others.rowwise() -= mean;
    by_row.col(row) = losses(others, without_row(calibration_y_, row), x.row(row) - mean,
                             calibration_y_.row(row), most_components, nullptr);
  });
  const Vector totals = by_row.rowwise().sum();
  Index count = 1;
  while (totals[count - 1] > totals.minCoeff() * (1 + kScoreTie)) ++count;
  return count;
}

VipRound VipJudge::judge(const Indices& columns, Index most_components,
                         Execution& execution) const {
  const Matrix x = x_.block(calibration_rows_, columns);
  const Index count = most_components == 1 ? 1
                                           : best_count(x.cols() > x.rows() ? narrowed(x) : x,
                                                        most_components, execution);
  VipRound round{columns, static_cast<int32_t>(count), 0, {}};
  const double mean_loss = losses(x, calibration_y_, x_.block(test_rows_, columns), test_y_, count,
                                  &round.vip)[count - 1] /
                           static_cast<double>(test_rows_.size());
  round.error = classify_ ? 100 * mean_loss : std::sqrt(mean_loss);
  return round;
}

}  // namespace bc
