#include "core/vip/discriminant.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace bc {

Discriminant::Discriminant(const Matrix& scores, const Matrix& membership) {
  const Vector sizes = membership.colwise().sum().transpose();
  means_ = product(scores, Use::kTransposed, membership, Use::kAsIs) *
           sizes.cwiseMax(1).cwiseInverse().asDiagonal();
  Matrix scatter =
      gram(scores - product(membership, Use::kAsIs, means_, Use::kTransposed), Use::kTransposed);
  scatter.diagonal().array() += 1e-14;  // a score that separates the classes exactly has none
  const Index degrees = std::max<Index>(1, scores.rows() - (sizes.array() > 0).count());
  factor_ = (scatter / static_cast<double>(degrees)).llt().matrixL();
  factor_.triangularView<Eigen::Lower>().solveInPlace(means_);
  log_priors_ = sizes.array().log();
}

Eigen::VectorXi Discriminant::classify(const Vector& sample) const {
  const Matrix whitened = factor_.triangularView<Eigen::Lower>().solve(Matrix(sample));
  Eigen::VectorXi classes(sample.size() + 1);
  Vector evidence = log_priors_;
  evidence.maxCoeff(&classes[0]);
  for (Index a = 0; a < sample.size(); ++a) {
    evidence.array() -= (means_.row(a).transpose().array() - whitened(a, 0)).square() / 2;
    evidence.maxCoeff(&classes[a + 1]);
  }
  return classes;
}

}  // namespace bc
