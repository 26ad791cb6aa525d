#include "core/common/matrix_view.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/common/error.hpp"
#include "core/common/execution.hpp"

namespace bc {
namespace {

constexpr double kMaxExtent = 0x1p56;  // elements between a matrix's first and last

}  // namespace

MatrixView::MatrixView(const bc_matrix& matrix, const char* name, const char* const* column_names)
    : matrix_(matrix), name_(name), column_names_(column_names) {
  if (matrix.rows < 1 || matrix.cols < 1 || matrix.rows > kMaxSide || matrix.cols > kMaxSide) {
    refuse(name, " must have 1 to ", kMaxSide, " rows and columns, but is ", matrix.rows, " by ",
           matrix.cols, ".");
  }
  if (matrix.data == nullptr) refuse(name, " has a null data pointer.");
  if (matrix.dtype != BC_FLOAT64 && matrix.dtype != BC_FLOAT32) {
    refuse(name, " has dtype ", matrix.dtype, ". Use BC_FLOAT64 or BC_FLOAT32.");
  }
  const auto span = [](int64_t count, int64_t stride) {
    return static_cast<double>(count) * std::abs(static_cast<double>(stride));
  };
  if (span(matrix.rows, matrix.row_stride) + span(matrix.cols, matrix.col_stride) > kMaxExtent) {
    refuse(name, " has strides ", matrix.row_stride, " and ", matrix.col_stride,
           ", which reach beyond any memory. Strides count elements.");
  }
  for (int64_t col = 0; column_names != nullptr && col < matrix.cols; ++col) {
    if (column_names[col] == nullptr) refuse("The name of column ", col, " is a null pointer.");
  }
}

std::string MatrixView::column_name(int64_t col) const {
  return column_names_ != nullptr ? text("column '", column_names_[col], "'")
                                  : text("column ", col);
}

std::string MatrixView::place(int64_t row, int64_t col) const {
  return text(name_, " at row ", row, ", ", column_name(col));
}

void MatrixView::read_rows(int64_t first, int64_t count, int64_t col, double* out) const {
  with_data([&](const auto* data) {
    const int64_t stride = matrix_.row_stride;
    const auto* column = data + first * stride + col * matrix_.col_stride;
    if (stride == 1) {
      std::copy_n(column, count, out);
      return;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) out[i] = column[i * stride];
  });
}

// In tiles, so that a row-major matrix is fetched from memory once.
void MatrixView::read_all(double* out) const {
  constexpr int64_t kTileRows = 128;
  for (int64_t first = 0, step = is_row_major() ? kTileRows : rows(); first < rows();
       first += step) {
    for (int64_t col = 0; col < cols(); ++col) {
      checkpoint_at(col);
      read_rows(first, std::min(step, rows() - first), col, out + col * rows() + first);
    }
  }
}

void MatrixView::require_finite() const {
  bool all_finite = true;
  for_each([&](int64_t, int64_t, double value) { all_finite &= std::isfinite(value); });
  if (all_finite) return;

  std::map<int64_t, int64_t> first_column_by_row;
  for_each([&](int64_t row, int64_t col, double value) {
    if (!std::isfinite(value)) first_column_by_row.emplace(row, col);
  });
  constexpr int kRowsNamed = 10;
  std::string rows_named;
  int n_named = 0;
  for (const auto& entry : first_column_by_row) {
    rows_named += n_named == kRowsNamed ? ", ..." : text(n_named > 0 ? ", " : "", entry.first);
    if (n_named++ == kRowsNamed) break;
  }
  const auto [row, col] = *first_column_by_row.begin();
  refuse(place(row, col), " is NaN or infinity. Drop or fill in the ", first_column_by_row.size(),
         " row(s) with such values: ", rows_named, " (counted from 0).");
}

}  // namespace bc
