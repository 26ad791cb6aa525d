// Judges one set of columns: its best number of components, its test error and each column's VIP.
#pragma once

#include "core/common/execution.hpp"
#include "core/pls/regression_data.hpp"

namespace bc {

// See bc_vip_round. The error is in the units of `targets`.
struct VipRound {
  Indices columns;
  int32_t n_components;
  double error;
  Vector vip;
};

class VipJudge {
 public:
  // For classes, `targets` has a 0/1 column for each. `x` is borrowed.
  VipJudge(const Matrix& x, const Matrix& targets, Indices calibration_rows, Indices test_rows);

  VipRound judge(const Indices& columns, Index most_components, Execution& execution) const;

 private:
  [[nodiscard]] Vector losses(const Matrix& x, const Matrix& y, const Matrix& new_x,
                              const Matrix& new_y, Index most_components, Vector* vip) const;
  [[nodiscard]] Index best_count(const Matrix& x, Index most_components,
                                 Execution& execution) const;

  Indices calibration_rows_;
  Indices test_rows_;
  Standardizer x_;
  Matrix calibration_y_;
  Matrix test_y_;
  bool classify_;
};

}  // namespace bc
