// The data of a PLS problem, and its centred and scaled blocks for one choice of training rows.
#pragma once

#include "core/common/indices.hpp"
#include "core/common/linear_algebra.hpp"
#include "core/common/matrix_view.hpp"

namespace bc {

// A checked copy of a matrix. Column j was multiplied by factors[j], a power of two that brings
// the values near 1, so that no product overflows and no digit is lost.
struct ScaledMatrix {
  ScaledMatrix(const MatrixView& view, bool columns_separately);
  Matrix values;
  Vector factors;
};

// Centres and scales any rows by the statistics of the training rows. A column that is constant
// there becomes exactly zero there, and is not scaled.
class Standardizer {
 public:
  Standardizer(const Matrix& values, const Indices& training_rows, bool center, bool scale);

  // Writes the block to `out`, which has its size.
  void fill(const Indices& rows, const Indices& columns, Eigen::Ref<Matrix> out) const;
  [[nodiscard]] Matrix block(const Indices& rows, const Indices& columns) const;

  // Makes those columns zero in all other rows too, so that no rounding error can act on them.
  void silence_constant_columns();

  [[nodiscard]] double center(Index column) const { return shifts_[column] + means_[column]; }
  [[nodiscard]] double multiplier(Index column) const { return multipliers_[column]; }

 private:
  const Matrix* values_;
  Vector shifts_;  // a training value, taken off first so that a large offset costs no digits
  Vector means_;
  Vector multipliers_;
  Indices constant_columns_;
};

struct RegressionData {
  RegressionData(const MatrixView& x_view, const MatrixView& y_view, const bc_pls_options& options);
  ScaledMatrix x;
  ScaledMatrix y;
  bc_pls_options pls;
};

void check_pls_options(const bc_pls_options& options);
void require_varying_targets(const Matrix& y);

}  // namespace bc
