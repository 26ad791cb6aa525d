/* The part of libn4m's C ABI that backward variable elimination needs, served by beamcore.
 *
 * The caller destroys every handle, and destroying NULL does nothing. Returned strings are never
 * freed. A context serves one thread at a time. New programs are better off with <beamcore.h>. */
#ifndef N4M_N4M_H
#define N4M_N4M_H

#include <stdint.h>

#define N4M_API __attribute__((visibility("default")))
#define N4M_ABI_VERSION_MAJOR 2
#define N4M_ABI_VERSION_MINOR 20
#define N4M_ABI_VERSION_PATCH 0
#define N4M_ERROR_BUFFER_BYTES 4096

/* In C++ a value outside the list is defined only if the enum's size is fixed. */
#ifdef __cplusplus
#define N4M_ENUM_BASE : int32_t
extern "C" {
#else
#define N4M_ENUM_BASE
#endif

typedef enum N4M_ENUM_BASE {
  N4M_OK = 0,
  N4M_ERR_INVALID_ARGUMENT = 1,
  N4M_ERR_NULL_POINTER = 2,
  N4M_ERR_SHAPE_MISMATCH = 3,
  N4M_ERR_DTYPE_MISMATCH = 4,
  N4M_ERR_STRIDE_INVALID = 5,
  N4M_ERR_NOT_FITTED = 6,
  N4M_ERR_NUMERICAL_FAILURE = 7,
  N4M_ERR_CONVERGENCE_FAILED = 8,
  N4M_ERR_OUT_OF_MEMORY = 9,
  N4M_ERR_UNSUPPORTED = 10,
  N4M_ERR_NOT_IMPLEMENTED = 11,
  N4M_ERR_ABI_MISMATCH = 12,
  N4M_ERR_IO = 13,
  N4M_ERR_CORRUPT_BUFFER = 14,
  N4M_ERR_VERSION_INCOMPATIBLE = 15,
  N4M_ERR_BACKEND_UNAVAILABLE = 16,
  N4M_ERR_CANCELLED = 17,
  N4M_ERR_INTERNAL = 255
} n4m_status_t;

typedef enum N4M_ENUM_BASE {
  N4M_DTYPE_UNKNOWN = 0,
  N4M_DTYPE_F64 = 1,
  N4M_DTYPE_F32 = 2,
  N4M_DTYPE_I32 = 3,
  N4M_DTYPE_I64 = 4
} n4m_dtype_t;

/* With several targets SIMPLS is one model, and all the others are another. */
typedef enum N4M_ENUM_BASE {
  N4M_SOLVER_NIPALS = 0,
  N4M_SOLVER_SIMPLS = 1,
  N4M_SOLVER_ORTHOGONAL_SCORES = 2,
  N4M_SOLVER_KERNEL_ALGORITHM = 3,
  N4M_SOLVER_WIDE_KERNEL = 4,
  N4M_SOLVER_SVD = 5,
  N4M_SOLVER_POWER = 6,
  N4M_SOLVER_RANDOMIZED_SVD = 7
} n4m_solver_t;

/* A selection runs with the first value of these two only. */
typedef enum N4M_ENUM_BASE {
  N4M_ALGO_PLS_REGRESSION = 0,
  N4M_ALGO_PLS_CANONICAL = 1,
  N4M_ALGO_PLS_SVD = 2,
  N4M_ALGO_PLS_DA = 3,
  N4M_ALGO_OPLS = 4,
  N4M_ALGO_OPLS_DA = 5,
  N4M_ALGO_SPARSE_PLS = 6,
  N4M_ALGO_MB_PLS = 7,
  N4M_ALGO_LW_PLS = 8,
  N4M_ALGO_AOM_PLS = 9,
  N4M_ALGO_PCR = 10
} n4m_algorithm_t;

typedef enum N4M_ENUM_BASE {
  N4M_DEFLATION_REGRESSION = 0,
  N4M_DEFLATION_CANONICAL = 1,
  N4M_DEFLATION_X_ONLY = 2,
  N4M_DEFLATION_XY = 3,
  N4M_DEFLATION_ORTHOGONAL = 4
} n4m_deflation_t;

/* The first two can be set, and mean the same. */
typedef enum N4M_ENUM_BASE {
  N4M_BACKEND_AUTO = 0,
  N4M_BACKEND_REFERENCE_CPU = 1,
  N4M_BACKEND_NATIVE_CPU = 2,
  N4M_BACKEND_BLAS = 3,
  N4M_BACKEND_OPENMP = 4,
  N4M_BACKEND_CUDA = 5,
  N4M_BACKEND_OPENCL = 6,
  N4M_BACKEND_METAL = 7
} n4m_backend_t;

enum {
  N4M_RESULT_DOUBLE_MATRIX = 0,
  N4M_RESULT_INT_VECTOR = 1,
  N4M_RESULT_INT64_VECTOR = 2,
  N4M_RESULT_SCALAR = 3
};

/* Borrows its data. Strides count elements. */
typedef struct {
  void* data;
  int64_t rows;
  int64_t cols;
  int64_t row_stride;
  int64_t col_stride;
  n4m_dtype_t dtype;
  int32_t reserved0;
} n4m_matrix_view_t;

typedef struct n4m_context_s n4m_context_t;
typedef struct n4m_config_s n4m_config_t;
typedef struct n4m_validation_plan_s n4m_validation_plan_t;
typedef struct n4m_method_result_s n4m_method_result_t;

N4M_API const char* n4m_status_to_string(n4m_status_t status);
N4M_API const char* n4m_get_version_string(void);
N4M_API uint32_t n4m_get_abi_version_major(void);
N4M_API uint32_t n4m_get_abi_version_minor(void);
N4M_API uint32_t n4m_get_abi_version_patch(void);
N4M_API uint32_t n4m_get_abi_version_int(void);
N4M_API n4m_status_t n4m_check_abi_compatibility(uint32_t major, uint32_t minor);

/* Declares n4m_<handle>_set_<field> and n4m_<handle>_get_<field>. A refused value changes nothing.
 */
#define N4M_FIELD(handle, field, type)                                                 \
  N4M_API n4m_status_t n4m_##handle##_set_##field(n4m_##handle##_t* self, type value); \
  N4M_API n4m_status_t n4m_##handle##_get_##field(const n4m_##handle##_t* self, type(*out))

N4M_API n4m_status_t n4m_context_create(n4m_context_t** out);
N4M_API void n4m_context_destroy(n4m_context_t* context);
/* Never NULL. It is "" after a selection that succeeded. */
N4M_API const char* n4m_context_last_error(const n4m_context_t* context);
N4M_API void n4m_context_clear_error(n4m_context_t* context);
N4M_API n4m_status_t n4m_context_set_user_data(n4m_context_t* context, void* data);
N4M_API void* n4m_context_get_user_data(const n4m_context_t* context);
N4M_FIELD(context, num_threads, int32_t); /* 0 or less: all cores */
N4M_FIELD(context, seed, uint64_t);
N4M_FIELD(context, backend, n4m_backend_t);

/* A new config is NIPALS with 2 components, and centres and scales both X and Y. */
N4M_API n4m_status_t n4m_config_create(n4m_config_t** out);
N4M_API n4m_status_t n4m_config_clone(const n4m_config_t* config, n4m_config_t** out);
N4M_API void n4m_config_destroy(n4m_config_t* config);
N4M_FIELD(config, n_components, int32_t);
N4M_FIELD(config, center_x, int32_t);
N4M_FIELD(config, scale_x, int32_t);
N4M_FIELD(config, center_y, int32_t);
N4M_FIELD(config, scale_y, int32_t);
N4M_FIELD(config, algorithm, n4m_algorithm_t);
N4M_FIELD(config, solver, n4m_solver_t);
N4M_FIELD(config, deflation, n4m_deflation_t);
/* These change no selection. */
N4M_FIELD(config, max_iter, int32_t);
N4M_FIELD(config, tol, double);
N4M_FIELD(config, store_scores, int32_t);
N4M_FIELD(config, store_diagnostics, int32_t);
N4M_FIELD(config, dtype, n4m_dtype_t);

N4M_API n4m_status_t n4m_matrix_view_init_rowmajor(n4m_matrix_view_t* view, void* data,
                                                   int64_t rows, int64_t cols, n4m_dtype_t dtype);
N4M_API n4m_status_t n4m_matrix_view_init_colmajor(n4m_matrix_view_t* view, void* data,
                                                   int64_t rows, int64_t cols, n4m_dtype_t dtype);
N4M_API n4m_status_t n4m_matrix_view_init_strided(n4m_matrix_view_t* view, void* data, int64_t rows,
                                                  int64_t cols, int64_t row_stride,
                                                  int64_t col_stride, n4m_dtype_t dtype);
N4M_API n4m_status_t n4m_matrix_view_validate(const n4m_matrix_view_t* view);

/* A fold's indices are copied. Over all folds, each row must be tested exactly once. */
N4M_API n4m_status_t n4m_validation_plan_create(n4m_validation_plan_t** out);
N4M_API void n4m_validation_plan_destroy(n4m_validation_plan_t* plan);
N4M_API n4m_status_t n4m_validation_plan_add_fold(n4m_validation_plan_t* plan, const int64_t* train,
                                                  int64_t n_train, const int64_t* test,
                                                  int64_t n_test);
N4M_API n4m_status_t n4m_validation_plan_get_n_folds(const n4m_validation_plan_t* plan,
                                                     int32_t* out);
N4M_FIELD(validation_plan, n_samples, int64_t);

/* Arrays belong to the result. An unknown key, or one of another kind, leaves the outputs alone. */
N4M_API n4m_status_t n4m_method_result_get_scalar(const n4m_method_result_t* result,
                                                  const char* key, double* out);
N4M_API n4m_status_t n4m_method_result_get_double_matrix(const n4m_method_result_t* result,
                                                         const char* key, const double** data,
                                                         int64_t* rows, int64_t* cols);
N4M_API n4m_status_t n4m_method_result_get_int64_vector(const n4m_method_result_t* result,
                                                        const char* key, const int64_t** data,
                                                        int64_t* size);
N4M_API n4m_status_t n4m_method_result_get_int_vector(const n4m_method_result_t* result,
                                                      const char* key, const int32_t** data,
                                                      int32_t* size);
N4M_API n4m_status_t n4m_method_result_entry_count(const n4m_method_result_t* result, int32_t* out);
N4M_API n4m_status_t n4m_method_result_entry(const n4m_method_result_t* result, int32_t index,
                                             const char** key, int32_t* kind);
N4M_API void n4m_method_result_destroy(n4m_method_result_t* result);

#undef N4M_FIELD
#undef N4M_ENUM_BASE

#ifdef __cplusplus
}
#endif

#endif /* N4M_N4M_H */
