// The dense factorisations and products of BVE: BLAS and LAPACK where there are any, else Eigen.
#pragma once

#include <Eigen/Core>

#include "beamcore/types.h"

namespace bc {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

void set_blas(const bc_blas& routines);

// While one exists, BLAS runs on one thread. The search is already
// parallel, and a threaded BLAS would make its results depend on the thread count.
class SingleThreadedBlas {
 public:
  SingleThreadedBlas();
  ~SingleThreadedBlas();
  SingleThreadedBlas(const SingleThreadedBlas&) = delete;
  SingleThreadedBlas& operator=(const SingleThreadedBlas&) = delete;
};

enum class Use : char { kAsIs = 'N', kTransposed = 'T' };

Vector product(const Matrix& a, Use use, const double* v);
Matrix product(const Matrix& a, Use use_a, const Matrix& b, Use use_b);

// A A' (kAsIs) or A'A (kTransposed).
Matrix gram(const Matrix& a, Use use);

// symmetric = basis * T * basis', with T tridiagonal and `basis` orthogonal.
struct Tridiagonal {
  Matrix basis;
  Vector diagonal;
  Vector off_diagonal;
};
Tridiagonal tridiagonalize(Matrix symmetric);

// The R of a = QR, with no more rows than columns.
Matrix triangular_factor(Matrix a);

}  // namespace bc
