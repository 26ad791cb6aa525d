// Everything in libn4m's ABI but the selection itself.
#include "c_api/n4m/handles.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <iterator>
#include <new>

namespace {

template <class... Pointers>
bool any_null(Pointers... pointers) {
  return ((pointers == nullptr) || ...);
}

template <class Handle>
n4m_status_t create(Handle** out, const Handle* like) {
  if (out == nullptr) return N4M_ERR_NULL_POINTER;
  *out = like != nullptr ? new (std::nothrow) Handle(*like) : nullptr;
  if (like == nullptr) return N4M_ERR_NULL_POINTER;
  return *out != nullptr ? N4M_OK : N4M_ERR_OUT_OF_MEMORY;
}

template <class Handle>
n4m_status_t create(Handle** out) {
  const Handle fresh;
  return create(out, &fresh);
}

n4m_status_t accept_if(bool valid) { return valid ? N4M_OK : N4M_ERR_INVALID_ARGUMENT; }
n4m_status_t between(int64_t value, int64_t lowest, int64_t highest) {
  return accept_if(value >= lowest && value <= highest);
}

n4m_status_t check_backend(n4m_backend_t backend) {
  const bool unavailable = backend > N4M_BACKEND_REFERENCE_CPU && backend <= N4M_BACKEND_METAL;
  return unavailable ? N4M_ERR_BACKEND_UNAVAILABLE : between(backend, 0, N4M_BACKEND_METAL);
}

// Calls `read` with the entry of that key, if it is a T.
template <class T, class Read>
n4m_status_t read_entry(const n4m_method_result_t* result, const char* key, Read read) {
  if (any_null(result, key)) return N4M_ERR_NULL_POINTER;
  const auto found = result->entries.find(key);
  const T* entry = found != result->entries.end() ? std::get_if<T>(&found->second) : nullptr;
  if (entry != nullptr) read(*entry);
  return accept_if(entry != nullptr);
}

template <class T>
n4m_status_t read_vector(const n4m_method_result_t* result, const char* key, const T** data,
                         T* size) {
  if (any_null(data, size)) return N4M_ERR_NULL_POINTER;
  return read_entry<std::vector<T>>(result, key, [&](const std::vector<T>& values) {
    *data = values.data();
    *size = static_cast<T>(values.size());
  });
}

}  // namespace

// `check` is the status of setting `value`.
#define BC_FIELD(handle, field, type, check)                                          \
  n4m_status_t n4m_##handle##_set_##field(n4m_##handle##_t* self, type value) {       \
    const n4m_status_t status = self == nullptr ? N4M_ERR_NULL_POINTER : (check);     \
    if (status == N4M_OK) self->field = value;                                        \
    return status;                                                                    \
  }                                                                                   \
  n4m_status_t n4m_##handle##_get_##field(const n4m_##handle##_t* self, type(*out)) { \
    if (any_null(self, out)) return N4M_ERR_NULL_POINTER;                             \
    *out = self->field;                                                               \
    return N4M_OK;                                                                    \
  }

BC_FIELD(context, num_threads, int32_t, N4M_OK)
BC_FIELD(context, seed, uint64_t, N4M_OK)
BC_FIELD(context, backend, n4m_backend_t, check_backend(value))
BC_FIELD(config, n_components, int32_t, accept_if(value >= 1))
BC_FIELD(config, center_x, int32_t, between(value, 0, 1))
BC_FIELD(config, scale_x, int32_t, between(value, 0, 1))
BC_FIELD(config, center_y, int32_t, between(value, 0, 1))
BC_FIELD(config, scale_y, int32_t, between(value, 0, 1))
BC_FIELD(config, algorithm, n4m_algorithm_t, between(value, 0, N4M_ALGO_PCR))
BC_FIELD(config, solver, n4m_solver_t, between(value, 0, N4M_SOLVER_RANDOMIZED_SVD))
BC_FIELD(config, deflation, n4m_deflation_t, between(value, 0, N4M_DEFLATION_ORTHOGONAL))
BC_FIELD(config, max_iter, int32_t, accept_if(value >= 1))
BC_FIELD(config, tol, double, accept_if(std::isfinite(value) && value > 0))
BC_FIELD(config, store_scores, int32_t, between(value, 0, 1))
BC_FIELD(config, store_diagnostics, int32_t, between(value, 0, 1))
BC_FIELD(config, dtype, n4m_dtype_t, between(value, N4M_DTYPE_F64, N4M_DTYPE_I64))
BC_FIELD(validation_plan, n_samples, int64_t, accept_if(value >= 0))

const char* n4m_status_to_string(n4m_status_t status) {
  static constexpr const char* kNames[] = {"ok",
                                           "invalid argument",
                                           "null pointer",
                                           "shape mismatch",
                                           "dtype mismatch",
                                           "stride invalid",
                                           "model not fitted",
                                           "numerical failure",
                                           "convergence failed",
                                           "out of memory",
                                           "unsupported operation",
                                           "not implemented",
                                           "abi mismatch",
                                           "io error",
                                           "corrupt buffer",
                                           "version incompatible",
                                           "backend unavailable",
                                           "cancelled"};
  if (status == N4M_ERR_INTERNAL) return "internal error";
  return status >= N4M_OK && status <= N4M_ERR_CANCELLED ? kNames[status] : "unknown status";
}

// The libn4m release whose ABI this is.
const char* n4m_get_version_string() { return "1.3.8+abi.2.20.0"; }
uint32_t n4m_get_abi_version_major() { return N4M_ABI_VERSION_MAJOR; }
uint32_t n4m_get_abi_version_minor() { return N4M_ABI_VERSION_MINOR; }
uint32_t n4m_get_abi_version_patch() { return N4M_ABI_VERSION_PATCH; }
uint32_t n4m_get_abi_version_int() {
  return 10000 * N4M_ABI_VERSION_MAJOR + 100 * N4M_ABI_VERSION_MINOR + N4M_ABI_VERSION_PATCH;
}

n4m_status_t n4m_check_abi_compatibility(uint32_t major, uint32_t minor) {
  if (major != N4M_ABI_VERSION_MAJOR) return N4M_ERR_ABI_MISMATCH;
  return minor > N4M_ABI_VERSION_MINOR ? N4M_ERR_VERSION_INCOMPATIBLE : N4M_OK;
}

n4m_status_t n4m_context_create(n4m_context_t** out) { return create(out); }
void n4m_context_destroy(n4m_context_t* context) { delete context; }

const char* n4m_context_last_error(const n4m_context_t* context) {
  return context != nullptr ? context->last_error : "";
}

void n4m_context_clear_error(n4m_context_t* context) {
  if (context != nullptr) context->last_error[0] = '\0';
}

n4m_status_t n4m_context_set_user_data(n4m_context_t* context, void* data) {
  if (context == nullptr) return N4M_ERR_NULL_POINTER;
  context->user_data = data;
  return N4M_OK;
}

void* n4m_context_get_user_data(const n4m_context_t* context) {
  return context != nullptr ? context->user_data : nullptr;
}

n4m_status_t n4m_config_create(n4m_config_t** out) { return create(out); }
n4m_status_t n4m_config_clone(const n4m_config_t* config, n4m_config_t** out) {
  return create(out, config);
}
void n4m_config_destroy(n4m_config_t* config) { delete config; }

n4m_status_t n4m_matrix_view_validate(const n4m_matrix_view_t* view) {
  if (view == nullptr) return N4M_ERR_NULL_POINTER;
  if (view->rows < 0 || view->cols < 0 ||
      between(view->dtype, N4M_DTYPE_F64, N4M_DTYPE_I64) != N4M_OK) {
    return N4M_ERR_INVALID_ARGUMENT;
  }
  const auto steps = [](int64_t size, int64_t stride) {
    return stride > 0 || (stride == 0 && size <= 1);
  };
  if (!steps(view->rows, view->row_stride) || !steps(view->cols, view->col_stride))
    return N4M_ERR_STRIDE_INVALID;
  return view->data == nullptr && view->rows > 0 && view->cols > 0 ? N4M_ERR_NULL_POINTER : N4M_OK;
}

n4m_status_t n4m_matrix_view_init_strided(n4m_matrix_view_t* view, void* data, int64_t rows,
                                          int64_t cols, int64_t row_stride, int64_t col_stride,
                                          n4m_dtype_t dtype) {
  if (view == nullptr) return N4M_ERR_NULL_POINTER;
  *view = {data, rows, cols, row_stride, col_stride, dtype, 0};
  return n4m_matrix_view_validate(view);
}

n4m_status_t n4m_matrix_view_init_rowmajor(n4m_matrix_view_t* view, void* data, int64_t rows,
                                           int64_t cols, n4m_dtype_t dtype) {
  return n4m_matrix_view_init_strided(view, data, rows, cols, cols > 0 ? cols : 1, 1, dtype);
}

n4m_status_t n4m_matrix_view_init_colmajor(n4m_matrix_view_t* view, void* data, int64_t rows,
                                           int64_t cols, n4m_dtype_t dtype) {
  return n4m_matrix_view_init_strided(view, data, rows, cols, 1, rows > 0 ? rows : 1, dtype);
}

n4m_status_t n4m_validation_plan_create(n4m_validation_plan_t** out) { return create(out); }
void n4m_validation_plan_destroy(n4m_validation_plan_t* plan) { delete plan; }

n4m_status_t n4m_validation_plan_add_fold(n4m_validation_plan_t* plan, const int64_t* train,
                                          int64_t n_train, const int64_t* test, int64_t n_test) {
  if (any_null(plan, train, test)) return N4M_ERR_NULL_POINTER;
  if (n_train < 1 || n_test < 1) return N4M_ERR_INVALID_ARGUMENT;
  try {
    n4m_validation_plan_s::Fold fold{std::vector<int64_t>(n_train), std::vector<int64_t>(n_test)};
    std::copy_n(train, n_train, fold.train.begin());
    std::copy_n(test, n_test, fold.test.begin());
    plan->folds.push_back(std::move(fold));
  } catch (const std::exception&) {
    return N4M_ERR_OUT_OF_MEMORY;
  }
  return N4M_OK;
}

n4m_status_t n4m_validation_plan_get_n_folds(const n4m_validation_plan_t* plan, int32_t* out) {
  if (any_null(plan, out)) return N4M_ERR_NULL_POINTER;
  *out = static_cast<int32_t>(plan->folds.size());
  return N4M_OK;
}

n4m_status_t n4m_method_result_get_scalar(const n4m_method_result_t* result, const char* key,
                                          double* out) {
  if (out == nullptr) return N4M_ERR_NULL_POINTER;
  return read_entry<double>(result, key, [out](double value) { *out = value; });
}

n4m_status_t n4m_method_result_get_double_matrix(const n4m_method_result_t* result, const char* key,
                                                 const double** data, int64_t* rows,
                                                 int64_t* cols) {
  if (any_null(data, rows, cols)) return N4M_ERR_NULL_POINTER;
  return read_entry<n4m_method_result_s::Matrix>(result, key, [&](const auto& matrix) {
    *data = matrix.values.data();
    *rows = matrix.rows;
    *cols = static_cast<int64_t>(matrix.values.size()) / matrix.rows;
  });
}

n4m_status_t n4m_method_result_get_int64_vector(const n4m_method_result_t* result, const char* key,
                                                const int64_t** data, int64_t* size) {
  return read_vector(result, key, data, size);
}

n4m_status_t n4m_method_result_get_int_vector(const n4m_method_result_t* result, const char* key,
                                              const int32_t** data, int32_t* size) {
  return read_vector(result, key, data, size);
}

n4m_status_t n4m_method_result_entry_count(const n4m_method_result_t* result, int32_t* out) {
  if (any_null(result, out)) return N4M_ERR_NULL_POINTER;
  *out = static_cast<int32_t>(result->entries.size());
  return N4M_OK;
}

n4m_status_t n4m_method_result_entry(const n4m_method_result_t* result, int32_t index,
                                     const char** key, int32_t* kind) {
  if (any_null(result, key, kind)) return N4M_ERR_NULL_POINTER;
  if (index < 0 || static_cast<std::size_t>(index) >= result->entries.size())
    return N4M_ERR_INVALID_ARGUMENT;
  const auto& [name, entry] = *std::next(result->entries.begin(), index);
  *key = name.c_str();
  *kind = static_cast<int32_t>(entry.index());
  return N4M_OK;
}

void n4m_method_result_destroy(n4m_method_result_t* result) { delete result; }
