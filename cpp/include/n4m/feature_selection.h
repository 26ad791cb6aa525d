#ifndef N4M_FEATURE_SELECTION_H
#define N4M_FEATURE_SELECTION_H

#include "n4m/n4m.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Takes exactly n_steps steps of backward variable elimination. It needs
 * n_components <= min_features and 1 <= n_steps <= columns - min_features. *out is NULL on failure.
 *
 * The result's keys:
 *   int64 vectors  selected_indices, removed_indices, retained_counts_i64
 *   matrices       retained_counts and rmse_by_step (1 by n_steps), and candidate_rmse
 *                  (n_steps by columns, row-major, 0 for a column that has gone)
 *   scalars        best_step, best_rmse, n_features, n_targets, n_components, n_steps,
 *                  min_features */
N4M_API n4m_status_t n4m_feature_selection_bve_select(
    n4m_context_t* context, const n4m_config_t* config, const n4m_matrix_view_t* x,
    const n4m_matrix_view_t* y, const n4m_validation_plan_t* plan, int32_t n_steps,
    int32_t min_features, n4m_method_result_t** out);

#ifdef __cplusplus
}
#endif

#endif /* N4M_FEATURE_SELECTION_H */
