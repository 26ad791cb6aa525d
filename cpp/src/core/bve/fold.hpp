#pragma once

#include <vector>

#include "core/common/execution.hpp"
#include "core/pls/regression_data.hpp"

namespace bc {

// One split of the rows. It holds no copy of them, so that a fold per sample fits in memory.
class Fold {
 public:
  Fold(const RegressionData& data, Indices train, Indices test);

  [[nodiscard]] Index n_train() const { return static_cast<Index>(train_.size()); }
  [[nodiscard]] Index n_test() const { return static_cast<Index>(test_.size()); }
  [[nodiscard]] Index n_targets() const { return target_weights_.size(); }
  [[nodiscard]] Matrix train_x(const Indices& columns) const { return x_.block(train_, columns); }
  [[nodiscard]] Matrix train_y() const { return y_.block(train_, targets_); }
  // The inner products of the training columns and, after them, the training targets.
  [[nodiscard]] Matrix train_products(const Indices& columns) const;
  // The held-out columns, then the held-out targets.
  [[nodiscard]] Matrix test_xy(const Indices& columns) const { return both(test_, columns); }
  // What each target's squared error is multiplied by, to undo its scaling.
  [[nodiscard]] const Vector& target_weights() const { return target_weights_; }

  // The held-out squared error of a direct fit, for each count of components from 1.
  [[nodiscard]] Vector refit_errors(const Indices& columns) const;
  // If the fold is tall, makes refits of subsets of `columns` cost as if it were square.
  void shorten(const Indices& columns);

 private:
  [[nodiscard]] Matrix both(const Indices& rows, const Indices& columns) const;
  [[nodiscard]] Vector errors_of(const Matrix& train_x, Matrix train_y, const Matrix& test_x,
                                 Matrix test_y) const;

  bc_pls_options pls_;
  Indices train_;
  Indices test_;
  Indices targets_;
  Standardizer x_;
  Standardizer y_;
  Vector target_weights_;
  // Rotations of the rows, which change no fit and no squared error, without the rows of zeros.
  Indices short_columns_;
  Matrix short_train_;
  Matrix short_test_;
};

// The folds that the options ask for, checked against the data.
std::vector<Fold> make_folds(const RegressionData& data, const bc_bve_options& options,
                             Execution& execution);

}  // namespace bc
