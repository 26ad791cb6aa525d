// The dense factorisations and products of BVE: BLAS and LAPACK where there are any, else Eigen.
// Large ones go in parts, with a checkpoint() between them. Eigen's factorisations cannot.
#pragma once

#include <Eigen/Core>

#include "core/common/blas.hpp"

namespace bc {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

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
// The basis starts along `first`, unless that is zero.
Tridiagonal tridiagonalize(const Matrix& symmetric, const Vector& first);

// The R of a = QR, with no more rows than columns.
Matrix triangular_factor(Matrix a);

// For an `a` with at least as many rows as columns. Q has its shape.
struct ThinQr {
  Matrix q;
  Matrix r;
};
ThinQr thin_qr(Matrix a);

}  // namespace bc
