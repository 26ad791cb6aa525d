#include "core/beam/values.hpp"

#include <algorithm>

#include "core/common/error.hpp"
#include "core/common/execution.hpp"

namespace bc {
namespace {

// With the limits on epsilon, this keeps every score within what the kernels rank exactly.
constexpr double kMaxValue = 1e100;

[[noreturn]] void refuse_first_outside(const MatrixView& x, double lowest) {
  x.require_finite();
  x.for_each([&](int64_t row, int64_t col, double value) {
    if (std::abs(value) > kMaxValue) {
      refuse(x.place(row, col), " is ", value, ", beyond the limit of ", kMaxValue, " in size.");
    }
    if (value < lowest) {
      refuse("Negative values in data: ", x.place(row, col), " is ", value, ", so rows cannot be ",
             "divided by their totals. Use normalize=None for values that are not abundances.");
    }
  });
  throw Error(BC_INTERNAL_ERROR, "The table changed while it was being read.");
}

// A few rows at a time, so that their sums do not wait for each other. A row of zeros gets 1.
std::vector<double> row_totals(const MatrixView& x) {
  const int64_t step = x.is_row_major() ? 8 : 256;
  std::vector<double> totals;
  std::vector<double> values(step);
  for (int64_t first = 0; first < x.rows(); first += step) {
    checkpoint();
    const int64_t count = std::min(step, x.rows() - first);
    std::vector<AccurateSum> sums(count);
    for (int64_t col = 0; col < x.cols(); ++col) {
      x.read_rows(first, count, col, values.data());
      for (int64_t i = 0; i < count; ++i) sums[i].add(values[i]);
    }
    for (const AccurateSum& sum : sums) totals.push_back(sum.value() > 0 ? sum.value() : 1);
  }
  return totals;
}

}  // namespace

Moments moments(const double* values, int64_t n) {
  AccurateSum sum;
  for (int64_t i = 0; i < n; ++i) sum.add(values[i]);
  const double mean = sum.value() / static_cast<double>(n);
  AccurateSum squares;
  for (int64_t i = 0; i < n; ++i) squares.add((values[i] - mean) * (values[i] - mean));
  return {mean, squares.value()};
}

Abundances::Abundances(const MatrixView& x, bc_normalization normalize) : x_(x) {
  const double lowest = normalize == BC_TOTAL ? 0 : -kMaxValue;
  x.for_each([&](int64_t, int64_t, double value) {
    if (!(value >= lowest && value <= kMaxValue)) refuse_first_outside(x, lowest);
  });
  if (normalize == BC_TOTAL) totals_ = row_totals(x);
}

// Shares are rounded to float32, so that counts, percentages and fractions give the same ones.
void Abundances::read_column(int64_t col, double* out) const {
  x_.read_column(col, out);
  for (std::size_t i = 0; i < totals_.size(); ++i) out[i] = static_cast<float>(out[i] / totals_[i]);
}

void standardize(const double* values, int64_t n, bc_term& term) {
  const Moments all = moments(values, n);
  const double variance = all.squared_deviations / static_cast<double>(n);
  term.center = all.mean;
  term.scale = variance > 0 ? std::sqrt(variance) : 1;
}

Objective objective_of(const Classes& classes, const bc_beam_options& options) {
  return {options.metric, options.fr_penalty, static_cast<int32_t>(classes.controls.size()),
          static_cast<int32_t>(classes.cases.size())};
}

ScoreLayout::ScoreLayout(const Classes& classes, bool with_unknown)
    : rows_(classes.controls), n_unknown_(with_unknown ? count_of(classes.unknown) : 0) {
  rows_.insert(rows_.end(), classes.cases.begin(), classes.cases.end());
  rows_.push_back(classes.n_rows());
  rows_.insert(rows_.end(), classes.unknown.begin(), classes.unknown.begin() + n_unknown_);
}

void ScoreLayout::arrange(const double* by_row, double* out) const {
  std::transform(rows_.begin(), rows_.end(), out, [by_row](int64_t row) { return by_row[row]; });
}

void Classes::require_both() const {
  if (controls.empty() || cases.empty()) {
    refuse("Both classes are needed, but the labels hold ", controls.size(), " controls and ",
           cases.size(), " cases.");
  }
}

Classes::Classes(const bc_label* labels, int64_t n) {
  require_between("The number of labels", n, 1, kMaxSide);
  for (int64_t row = 0; row < n; ++row) {
    if (labels[row] == BC_CONTROL) {
      controls.push_back(row);
    } else if (labels[row] == BC_CASE) {
      cases.push_back(row);
    } else if (labels[row] == BC_UNKNOWN) {
      unknown.push_back(row);
    } else {
      refuse("The label of row ", row, " is ", labels[row],
             ". Use 0 for a control, 1 for a case and 2 for unknown.");
    }
  }
}

}  // namespace bc
