// The one decomposition of a fold from which all removals are scored.
#pragma once

#include "core/bve/fold.hpp"
#include "kernels/kernels.hpp"

namespace bc {

class FoldBasis {
 public:
  // `columns` ascend. The kernel then knows each by its place among them.
  void build(const Fold& fold, const Indices& columns, int32_t n_components);
  [[nodiscard]] const PlsBasis& view() const { return view_; }
  // The same with a held-out row for each column of `errors`. They are combinations of all the
  // rows, and keep those errors whole.
  void project_on(Matrix errors);
  [[nodiscard]] PlsBasis projected() const;

  static bool is_dual(const Fold& fold, Index n_columns) { return n_columns > fold.n_train(); }
  // Rough multiply-adds to build one, and the bytes that it holds.
  static double cost(const Fold& fold, Index n_columns);
  static double bytes(const Fold& fold, Index n_columns);

 private:
  bool downdate(const Fold& fold, const Indices& columns);
  void build_dual(const Fold& fold, const Indices& columns);
  void build_primal(const Fold& fold, const Indices& columns, int32_t n_components);
  void summarize(const Fold& fold, const Indices& columns);

  // What one basis leaves for the next, if that is of a subset of summary_columns_.
  Indices summary_columns_;
  Matrix gram_;           // XX' (dual), or that of the columns of X and Y (primal)
  Matrix test_xy_;        // primal
  Matrix test_products_;  // dual: the held-out rows times X', once that is needed
  // Dual: how much of the training and the held-out sum of squares may still be taken off. The
  // rounding errors of a whole sum stay, so that is half of it.
  Eigen::Array2d squares_to_spare_{0, 0};

  Tridiagonal form_;
  Matrix start_;
  Matrix columns_;
  Matrix predictor_;
  Matrix test_targets_;
  Matrix test_columns_;
  PlsBasis view_{};

  Matrix projected_predictor_;
  Matrix projected_columns_;
  Matrix projected_targets_;
};

}  // namespace bc
