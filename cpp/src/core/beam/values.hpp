// From a table's numbers to the values that a model sums.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "beamcore/types.h"
#include "core/common/indices.hpp"
#include "core/common/matrix_view.hpp"
#include "kernels/kernels.hpp"

namespace bc {

// A sum whose rounding errors are carried along, so that the order of its terms does not show.
class AccurateSum {
 public:
  void add(double term) {
    const double sum = sum_ + term;
    const double taken = sum - sum_;
    error_ += (sum_ - (sum - taken)) + (term - taken);
    sum_ = sum;
  }
  [[nodiscard]] double value() const { return sum_ + error_; }

 private:
  double sum_ = 0;
  double error_ = 0;
};

struct Moments {
  double mean;
  double squared_deviations;
};
Moments moments(const double* values, int64_t n);

// A checked table, read one column at a time with each row divided by its total if asked.
class Abundances {
 public:
  Abundances(const MatrixView& x, bc_normalization normalize);

  [[nodiscard]] const MatrixView& table() const { return x_; }
  void read_column(int64_t col, double* out) const;

 private:
  MatrixView x_;
  std::vector<double> totals_;  // empty for values as given
};

// Rows by class, each in the order of the table.
struct Classes {
  Classes(const bc_label* labels, int64_t n);
  void require_both() const;
  [[nodiscard]] int64_t n_rows() const {
    return count_of(controls) + count_of(cases) + count_of(unknown);
  }
  Indices controls;
  Indices cases;
  Indices unknown;
};

Objective objective_of(const Classes& classes, const bc_beam_options& options);

inline int64_t padded_stride(int64_t count) {
  return (count + kColumnPadding - 1) / kColumnPadding * kColumnPadding;
}

// The order of a column for the kernels: the controls, the cases, a sample in which every feature
// is absent, and then the unlabelled samples if they are wanted.
class ScoreLayout {
 public:
  ScoreLayout(const Classes& classes, bool with_unknown);

  [[nodiscard]] int64_t stride() const { return padded_stride(count_of(rows_)); }
  [[nodiscard]] int64_t n_unknown() const { return n_unknown_; }
  // `by_row` has a value for each row of the table, and then the absent sample's.
  void arrange(const double* by_row, double* out) const;

 private:
  Indices rows_;
  int64_t n_unknown_;
};

// Sets a term's center and scale for zscore, from a column.
void standardize(const double* values, int64_t n, bc_term& term);

// Adds k terms' signed values to the n zeros in `out`, and makes a model's scores of them.
// `term(i)` gives a term's values, valid until the next call, and whether it is positive.
template <class Term>
void sum_terms(int32_t k, int64_t n, bool ratio, double epsilon, double* out, Term term) {
  std::vector<double> negative_sums(ratio ? n : 0);
  for (int32_t i = 0; i < k; ++i) {
    const auto [values, is_positive] = term(i);
    double* sums = ratio && !is_positive ? negative_sums.data() : out;
    for (int64_t row = 0; row < n; ++row) sums[row] += values[row];
  }
  for (int64_t row = 0; ratio && row < n; ++row)
    out[row] = ratio_score(out[row], negative_sums[row], epsilon);
}

inline double transform(double x, bc_data_type data_type, double epsilon, const bc_term& term) {
  switch (data_type) {
    case BC_PREV:
      return x > epsilon ? 1 : 0;
    case BC_LOG:
      return x > epsilon ? std::log(x / epsilon) : 0;
    case BC_ZSCORE:
      return (x - term.center) / term.scale;
    default:
      return x;
  }
}

}  // namespace bc
