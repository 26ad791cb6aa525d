#include "core/bve/fold_basis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/pls/pls.hpp"

namespace bc {
namespace {

// Gershgorin's bound on the largest eigenvalue.
double norm_of(const Tridiagonal& form) {
  Vector row_sums = form.diagonal.cwiseAbs();
  row_sums.head(form.off_diagonal.size()) += form.off_diagonal.cwiseAbs();
  row_sums.tail(form.off_diagonal.size()) += form.off_diagonal.cwiseAbs();
  return row_sums.maxCoeff();
}

}  // namespace

double FoldBasis::cost(const Fold& fold, Index n_columns) {
  // The reduction to tridiagonal form runs well below the speed of a matrix product.
  constexpr double kReduction = 8;
  constexpr double kCalls = 2e5;
  const auto rank = static_cast<double>(std::min(fold.n_train(), n_columns));
  return kCalls + rank * rank * (kReduction * rank + 3 * static_cast<double>(n_columns));
}

double FoldBasis::bytes(const Fold& fold, Index n_columns) {
  const Index rank = std::min(fold.n_train(), n_columns);
  return 8.0 *
         static_cast<double>((rank + std::min(fold.n_test(), n_columns)) * (n_columns + 2 * rank));
}

void FoldBasis::build(const Fold& fold, const Indices& columns, int32_t n_components) {
  if (view_.dual != is_dual(fold, count_of(columns))) summary_columns_.clear();
  view_.dual = is_dual(fold, count_of(columns));
  if (view_.dual) {
    build_dual(fold, columns);
  } else {
    build_primal(fold, columns, n_components);
  }
  view_.rank = form_.diagonal.size();
  view_.n_targets = start_.cols();
  view_.n_test = predictor_.rows();
  view_.diagonal = form_.diagonal.data();
  view_.off_diagonal = form_.off_diagonal.data();
  view_.start = start_.data();
  view_.columns = columns_.data();
  view_.predictor = predictor_.data();
  view_.test_columns = test_columns_.data();
  view_.test_targets = test_targets_.data();
  view_.target_weights = fold.target_weights().data();
  const double norm = norm_of(form_);
  view_.start_size = start_.norm() / norm;
  // A held-out value far beyond the training ones magnifies any error in its coefficient, even in
  // one that should be zero because its column is removed.
  const double held_out =
      (view_.dual ? test_columns_ : predictor_).squaredNorm() / static_cast<double>(fold.n_test());
  const double leverage = std::sqrt(held_out * static_cast<double>(fold.n_train()) / norm);
  view_.rounding_unit = std::numeric_limits<double>::epsilon() * norm * std::max(leverage, 1.0);
}

// The errors along any orthogonal unit vectors are no larger than all the errors.
void FoldBasis::project_on(Matrix errors) {
  if (errors.cols() > errors.rows()) errors.conservativeResize(Eigen::NoChange, errors.rows());
  if (!std::isfinite(errors.squaredNorm())) errors.setZero();
  const Matrix units = thin_qr(std::move(errors)).q;
  const auto projected = [&](const Matrix& rows) -> Matrix {
    return product(rows, Use::kTransposed, units, Use::kAsIs).transpose();
  };
  projected_predictor_ = projected(predictor_);
  if (view_.dual) projected_columns_ = projected(test_columns_);
  projected_targets_ = projected(test_targets_);
}

PlsBasis FoldBasis::projected() const {
  PlsBasis basis = view_;
  basis.n_test = projected_targets_.rows();
  basis.predictor = projected_predictor_.data();
  basis.test_columns = projected_columns_.data();
  basis.test_targets = projected_targets_.data();
  return basis;
}

// Takes the columns that have left out of XX' and of the held-out rows' products with X. Returns
// false if new sums would cost as little, or be much more exact.
bool FoldBasis::downdate(const Fold& fold, const Indices& columns) {
  if (!contains(summary_columns_, columns)) return false;
  const Indices gone = without(summary_columns_, columns);
  if (2 * count_of(gone) + 2 * fold.n_train() > count_of(columns)) return false;
  const Matrix x = fold.train_x(gone);
  const Matrix test_x = fold.test_xy(gone).leftCols(x.cols());
  squares_to_spare_ -= Eigen::Array2d(x.squaredNorm(), test_x.squaredNorm());
  if (!(squares_to_spare_ >= 0).all()) return false;
  if (test_products_.size() == 0)
    test_products_ = product(predictor_, Use::kAsIs, form_.basis, Use::kTransposed);
  gram_ -= gram(x, Use::kAsIs);
  test_products_ -= product(test_x, Use::kAsIs, x, Use::kTransposed);
  return true;
}

void FoldBasis::build_dual(const Fold& fold, const Indices& columns) {
  const bool is_downdated = downdate(fold, columns);
  summary_columns_ = columns;
  const Matrix x = fold.train_x(columns);
  const Matrix y = fold.train_y();
  test_columns_ = fold.test_xy(columns);
  test_targets_ = test_columns_.rightCols(y.cols());
  test_columns_.conservativeResize(Eigen::NoChange, x.cols());
  if (!is_downdated) {
    gram_ = gram(x, Use::kAsIs);
    test_products_ = Matrix();
    squares_to_spare_ = Eigen::Array2d(gram_.trace(), test_columns_.squaredNorm()) / 2;
  }
  form_ = tridiagonalize(gram_, y.col(0));
  columns_ = product(form_.basis, Use::kTransposed, x, Use::kAsIs);
  start_ = product(form_.basis, Use::kTransposed, y, Use::kAsIs);
  predictor_ = is_downdated ? product(test_products_, Use::kAsIs, form_.basis, Use::kAsIs)
                            : product(test_columns_, Use::kAsIs, columns_, Use::kTransposed);
  const double fitted_exactly = 64 * std::numeric_limits<double>::epsilon() * start_.norm();
  view_.negligible = fitted_exactly * fitted_exactly;
}

void FoldBasis::summarize(const Fold& fold, const Indices& columns) {
  gram_ = fold.train_products(columns);
  test_xy_ = fold.test_xy(columns);
  summary_columns_ = columns;
}

void FoldBasis::build_primal(const Fold& fold, const Indices& columns, int32_t n_components) {
  if (!contains(summary_columns_, columns)) summarize(fold, columns);
  // A rotation of the held-out rows leaves every squared error as it is.
  if (test_xy_.rows() > 2 * test_xy_.cols()) test_xy_ = triangular_factor(std::move(test_xy_));

  const Indices places = places_in(summary_columns_, columns);
  Matrix gram_of_subset = gram_(places, places);
  const auto targets = Eigen::seqN(count_of(summary_columns_), fold.n_targets());
  const double limit =
      negligible_covariance(fold.n_train(), n_components, std::sqrt(gram_of_subset.trace()),
                            std::sqrt(gram_(targets, targets).trace()));
  view_.negligible = limit * limit;
  form_ = tridiagonalize(std::move(gram_of_subset));
  columns_ = form_.basis.transpose();
  start_ = product(columns_, Use::kAsIs, gram_(places, targets), Use::kAsIs);
  predictor_ = product(test_xy_(Eigen::indexing::all, places), Use::kAsIs, form_.basis, Use::kAsIs);
  test_targets_ = test_xy_.rightCols(fold.n_targets());
  test_columns_ = Matrix();
  form_.basis = Matrix();
}

}  // namespace bc
