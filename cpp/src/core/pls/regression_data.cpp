#include "core/pls/regression_data.hpp"

#include <algorithm>
#include <cmath>

#include "core/common/error.hpp"
#include "core/common/execution.hpp"

namespace bc {
namespace {

constexpr int kMaxComponents = 1000;

double factor_towards_one(double largest) {
  return largest > 0 ? std::ldexp(1.0, std::clamp(-std::ilogb(largest), -1000, 1000)) : 1;
}

// Beside a huge fill value, the squares of ordinary ones would underflow.
void refuse_fill_values(const MatrixView& view, const Matrix& values, const Vector& sizes) {
  constexpr double kHuge = 1e100;
  constexpr double kWidestRange = 1e130;
  Index column = 0;
  const double largest = sizes.maxCoeff(&column);
  const auto is_used = sizes.array() > 0;
  const auto is_lost = is_used && sizes.array() < largest / kWidestRange;
  if (largest < kHuge || 2 * is_lost.count() < is_used.count()) return;
  Index row = 0;
  values.col(column).cwiseAbs().maxCoeff(&row);
  refuse(view.place(row, column), " is ", values(row, column), ", over ", kWidestRange,
         " times the values of most columns. Replace such values, or drop their columns.");
}

// Reads chosen rows of columns. Where they mostly follow each other, it reads them in stretches,
// which vector instructions can do.
class RowReader {
 public:
  explicit RowReader(const Indices& rows) : rows_(rows) {
    constexpr std::size_t kWorthwhileLength = 8;
    for (int64_t i = 0; i < count_of(rows); ++i) {
      if (i == 0 || rows[i] != rows[i - 1] + 1) starts_.push_back(i);
    }
    if (starts_.size() * kWorthwhileLength > rows.size()) starts_.clear();
    starts_.push_back(count_of(rows));
  }

  template <class Change>
  void read(const double* column, double* out, Change change) const {
    if (starts_.size() == 1) {
      std::transform(rows_.begin(), rows_.end(), out,
                     [=](int64_t row) { return change(column[row]); });
    }
    for (auto start = starts_.begin(); start + 1 != starts_.end(); ++start) {
      const double* first = column + rows_[*start];
      std::transform(first, first + (start[1] - *start), out + *start, change);
    }
  }

 private:
  const Indices& rows_;
  Indices starts_;  // of the stretches, if any, and then the end
};

}  // namespace

ScaledMatrix::ScaledMatrix(const MatrixView& view, bool columns_separately) {
  require_memory(24.0 * static_cast<double>(view.rows()) * static_cast<double>(view.cols()),
                 text("PLS on ", view.rows(), " rows and ", view.cols(), " columns"),
                 "Use fewer of either.");
  values.resize(view.rows(), view.cols());
  factors.resize(view.cols());
  view.read_all(values.data());
  bool all_finite = true;
  for (Index j = 0; j < view.cols(); ++j) {
    checkpoint_at(j);
    all_finite &= (values.col(j) * 0).sum() == 0;
    factors[j] = values.col(j).cwiseAbs().maxCoeff();
  }
  if (!all_finite) view.require_finite();
  if (!columns_separately) {
    refuse_fill_values(view, values, factors);
    factors.setConstant(factors.maxCoeff());
  }
  factors = factors.unaryExpr(&factor_towards_one);
  values.array().rowwise() *= factors.transpose().array();
}

Standardizer::Standardizer(const Matrix& values, const Indices& training_rows, bool center,
                           bool scale)
    : values_(&values),
      shifts_(Vector::Zero(values.cols())),
      means_(Vector::Zero(values.cols())),
      multipliers_(Vector::Ones(values.cols())) {
  const auto m = static_cast<Index>(training_rows.size());
  const RowReader rows(training_rows);
  Vector column(m);
  for (Index j = 0; j < values.cols(); ++j) {
    checkpoint_at(j);
    const double* source = values.col(j).data();
    const double shift = center ? source[training_rows.front()] : 0;
    rows.read(source, column.data(), [shift](double x) { return x - shift; });
    shifts_[j] = shift;
    means_[j] = center ? column.mean() : 0;
    if ((column.array() - means_[j]).square().isZero(0)) {
      constant_columns_.push_back(j);
    } else if (scale) {
      const double squares = (column.array() - means_[j]).square().sum();
      multipliers_[j] = 1 / std::sqrt(squares / static_cast<double>(m - 1));
    }
  }
}

void Standardizer::silence_constant_columns() {
  for (const int64_t column : constant_columns_) multipliers_[column] = 0;
}

void Standardizer::fill(const Indices& rows, const Indices& columns, Eigen::Ref<Matrix> out) const {
  const RowReader reader(rows);
  for (Index j = 0; j < out.cols(); ++j) {
    checkpoint_at(j);
    const int64_t column = columns[j];
    const double shift = shifts_[column];
    const double mean = means_[column];
    const double multiplier = multipliers_[column];
    reader.read(values_->col(column).data(), out.col(j).data(),
                [=](double x) { return (x - shift - mean) * multiplier; });
  }
}

Matrix Standardizer::block(const Indices& rows, const Indices& columns) const {
  Matrix out(rows.size(), columns.size());
  fill(rows, columns, out);
  return out;
}

void require_varying_targets(const Matrix& y) {
  for (Index j = 0; j < y.cols(); ++j) {
    if (y.col(j).minCoeff() == y.col(j).maxCoeff()) {
      refuse(y.cols() == 1 ? "y" : text("Column ", j, " of y"), " has the same value for all ",
             y.rows(), " samples, so there is nothing to predict. Give a target that varies.");
    }
  }
}

void check_pls_options(const bc_pls_options& options) {
  require_between("n_components", options.n_components, 1, kMaxComponents);
  require_between("solver", options.solver, BC_SIMPLS, BC_NIPALS);
  require_between("center_x", options.center_x, 0, 1);
  require_between("scale_x", options.scale_x, 0, 1);
  require_between("center_y", options.center_y, 0, 1);
  require_between("scale_y", options.scale_y, 0, 1);
}

// All targets share one factor, because their errors are pooled in the original units.
RegressionData::RegressionData(const MatrixView& x_view, const MatrixView& y_view,
                               const bc_pls_options& options)
    : x(x_view, options.scale_x != 0), y(y_view, false), pls(options) {
  check_pls_options(options);
  if (y_view.rows() != x_view.rows()) {
    refuse("X has ", x_view.rows(), " rows but y has ", y_view.rows(),
           ". Give one row per sample.");
  }
  if (x_view.rows() < 2) refuse("PLS needs at least 2 samples, but X has 1 sample.");
}

}  // namespace bc
