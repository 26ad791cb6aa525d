/* The beamcore C ABI.
 *
 * Errors: a call that can fail returns a status, and bc_last_error() says why. No exception
 * crosses the border.
 * Ownership: inputs are read during the call only. The caller frees each result; the pointers
 * in a result's view are valid until then.
 * Threads: any call may run beside any other, except bc_set_blas. */
#ifndef BEAMCORE_H
#define BEAMCORE_H

#include "beamcore/types.h"

#define BC_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Library ---- */

BC_API const char* bc_version(void);

/* Why the calling thread's last call that returned a status failed, or "" if it succeeded. */
BC_API const char* bc_last_error(void);

/* The kernels in use: "baseline", "avx2" or "avx512". The environment variable
 * BEAMCORE_CPU_TARGET forces one; it is an error to force one that the processor lacks. */
BC_API bc_status bc_cpu_target(const char** name);

/* The threads that n_threads = 0 stands for on the calling thread. */
BC_API int32_t bc_default_threads(void);

/* The name of the GPU that BC_CUDA would use, valid until the calling thread asks again.
 * Gives BC_DEVICE_ERROR if there is none, or if the library was built without CUDA. */
BC_API bc_status bc_cuda_device(const char** name);

/* Makes PLS use these routines. If any is NULL, Eigen stands in for them all.
 * A library built against OpenBLAS needs no such call. */
BC_API bc_status bc_set_blas(const bc_blas* routines);

/* ---- Backward variable elimination ---- */

typedef struct bc_bve_result bc_bve_result;

BC_API bc_bve_options bc_bve_default_options(void);

/* Removes, step by step, the column of x (n by p) without which a PLS model of y (n by q) has
 * the lowest cross-validated RMSE.
 * On BC_CANCELLED *out holds the finished steps, or NULL if there are none. On any other failure
 * it is NULL. */
BC_API bc_status bc_bve_run(const bc_matrix* x, const bc_matrix* y, const bc_bve_options* options,
                            bc_bve_result** out);

/* NULL for NULL. */
BC_API const bc_bve_path* bc_bve_result_path(const bc_bve_result* result);

/* Does nothing for NULL. */
BC_API void bc_bve_result_free(bc_bve_result* result);

/* Fits PLS on the given columns of x. `coefficients` (q by p, row-major) and `intercepts` (q) are
 * on the scale of the raw data, and are 0 for the other columns. */
BC_API bc_status bc_pls_fit(const bc_matrix* x, const bc_matrix* y, bc_indices columns,
                            const bc_pls_options* options, double* coefficients,
                            double* intercepts);

/* ---- VIP elimination ---- */

typedef struct bc_vip_result bc_vip_result;

BC_API bc_vip_options bc_vip_default_options(void);

/* Drops, round by round, the columns of x (n by p) with a low VIP in a PLS model of y (n by 1).
 * *out is as for bc_bve_run. */
BC_API bc_status bc_vip_run(const bc_matrix* x, const bc_matrix* y, const bc_vip_options* options,
                            bc_vip_result** out);

/* NULL for NULL. */
BC_API const bc_vip_path* bc_vip_result_path(const bc_vip_result* result);

/* Does nothing for NULL. */
BC_API void bc_vip_result_free(bc_vip_result* result);

/* ---- Beam search ---- */

typedef struct bc_beam_result bc_beam_result;

BC_API bc_beam_options bc_beam_default_options(void);

/* Checks what can be checked without data. A message starts with the field's name. */
BC_API bc_status bc_beam_check_options(const bc_beam_options* options);

/* Pre-selects features of x (n by p) and searches for signed models of `labels` (n).
 * `feature_names` (p) may be NULL. With names, the order of the columns changes no result.
 * On BC_CANCELLED *out holds the finished levels, or NULL if there are none. On any other failure
 * it is NULL. */
BC_API bc_status bc_beam_run(const bc_matrix* x, const bc_label* labels,
                             const char* const* feature_names, const bc_beam_options* options,
                             bc_beam_result** out);

/* NULL for NULL. */
BC_API const bc_beam_summary* bc_beam_result_summary(const bc_beam_result* result);

/* Does nothing for NULL. */
BC_API void bc_beam_result_free(bc_beam_result* result);

/* Deals the labelled rows into n_folds folds, numbered from 0, and writes -1 for the others. Folds
 * are balanced within each class and, unless `strata` is NULL, within each of its values. */
BC_API bc_status bc_split_folds(const bc_label* labels, const int64_t* strata, int64_t n,
                                int32_t n_folds, uint64_t seed, int32_t* fold_of);

/* The fit that the Family of Best Models lies above, for n labelled samples. */
BC_API bc_status bc_family_bound(bc_interval method, double best_fit, int64_t n, double alpha,
                                 double* bound);

/* ---- Signed models ----
 * A term whose column is -1 is a feature that x lacks, and counts as zero. */

/* Checks what can be checked without data. */
BC_API bc_status bc_model_check(const bc_signed_model* model);

/* Writes each model's score for each row of x to `scores` (n_models by n, row-major).
 * `feature_names` may be NULL; it serves messages only. */
BC_API bc_status bc_models_score(const bc_signed_model* models, int64_t n_models,
                                 const bc_matrix* x, const char* const* feature_names,
                                 double* scores);

/* Gives each model its threshold and its fit on x, by the metric and penalties of `options`.
 * A zscore term with the scale 0 gets x's mean and deviation. The result's summary has the
 * models alone, in the order given. *out is NULL on any failure. */
BC_API bc_status bc_models_assess(const bc_signed_model* models, int64_t n_models,
                                  const bc_matrix* x, const bc_label* labels,
                                  const bc_beam_options* options, bc_beam_result** out);

/* Writes, for each term of each model in turn, how much the model's AUC falls on average when that
 * feature is shuffled among the labelled samples. */
BC_API bc_status bc_models_importance(const bc_signed_model* models, int64_t n_models,
                                      const bc_matrix* x, const bc_label* labels,
                                      int32_t n_permutations, uint64_t seed,
                                      const bc_execution* execution, double* importance);

/* Metrics of n samples' scores, and of the classes that they were called. A call of BC_UNKNOWN
 * is a rejection. A sample labelled BC_UNKNOWN counts towards the rejection rate only. */
BC_API bc_status bc_evaluate(const double* scores, const bc_label* calls, const bc_label* labels,
                             int64_t n, bc_metrics* out);

#ifdef __cplusplus
}
#endif

#endif /* BEAMCORE_H */
