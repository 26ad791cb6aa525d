#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

#include "beamcore/types.h"

namespace bc {

constexpr int64_t kMaxSide = 100'000'000;

// A caller's matrix, checked for shape and read as doubles.
class MatrixView {
 public:
  // `name` and `column_names` (which may be null) are borrowed, for messages.
  MatrixView(const bc_matrix& matrix, const char* name, const char* const* column_names = nullptr);

  [[nodiscard]] int64_t rows() const { return matrix_.rows; }
  [[nodiscard]] int64_t cols() const { return matrix_.cols; }
  [[nodiscard]] bool is_row_major() const {
    return std::abs(matrix_.col_stride) < std::abs(matrix_.row_stride);
  }
  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] const char* const* column_names() const { return column_names_; }

  // Such as "column 'taxon'" or "column 3".
  [[nodiscard]] std::string column_name(int64_t col) const;
  // Such as "X at row 3, column 'taxon'".
  [[nodiscard]] std::string place(int64_t row, int64_t col) const;

  void read_rows(int64_t first, int64_t count, int64_t col, double* out) const;
  void read_column(int64_t col, double* out) const { read_rows(0, rows(), col, out); }
  // Column by column into `out`.
  void read_all(double* out) const;

  // Calls visit(row, col, value) for every element, in the order of memory.
  template <class Visit>
  void for_each(Visit visit) const {
    with_data([&](const auto* data) {
      const bc_matrix m = matrix_;
      if (is_row_major()) {
        for (int64_t i = 0; i < m.rows; ++i) {
          for (int64_t j = 0; j < m.cols; ++j)
            visit(i, j, data[i * m.row_stride + j * m.col_stride]);
        }
      } else {
        for (int64_t j = 0; j < m.cols; ++j) {
          for (int64_t i = 0; i < m.rows; ++i)
            visit(i, j, data[i * m.row_stride + j * m.col_stride]);
        }
      }
    });
  }

  // Refuses NaN and infinity, naming the rows that hold them.
  void require_finite() const;

 private:
  template <class Use>
  void with_data(Use use) const {
    if (matrix_.dtype == BC_FLOAT32) {
      use(static_cast<const float*>(matrix_.data));
    } else {
      use(static_cast<const double*>(matrix_.data));
    }
  }

  bc_matrix matrix_;
  const char* name_;
  const char* const* column_names_;
};

}  // namespace bc
