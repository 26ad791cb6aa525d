#pragma once

#include "core/common/linear_algebra.hpp"

namespace bc {

// Linear discriminant analysis on PLS scores, with the training proportions as priors.
class Discriminant {
 public:
  // `scores` has orthonormal columns. `membership` has a 0/1 column for each class.
  Discriminant(const Matrix& scores, const Matrix& membership);

  // The class of a sample by the models on its first 0, 1, ... scores.
  [[nodiscard]] Eigen::VectorXi classify(const Vector& sample) const;

 private:
  Matrix factor_;  // Cholesky's, of the pooled covariance. Its corners serve the smaller models.
  Matrix means_;   // whitened, scores by classes
  Vector log_priors_;
};

}  // namespace bc
