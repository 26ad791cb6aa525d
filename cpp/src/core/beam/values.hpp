// From a table's numbers to the values that a model sums.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "beamcore/types.h"
#include "core/common/matrix_view.hpp"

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

// Rows by class, each in the order of the table. Unknown labels are in neither.
struct Classes {
  Classes(const bc_label* labels, int64_t n);
  std::vector<int64_t> controls;
  std::vector<int64_t> cases;
};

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
