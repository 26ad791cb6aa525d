/* The libn4m adapter on null pointers and sizes near overflow. */
#include <n4m/feature_selection.h>
#include <stddef.h>
#include <stdio.h>

static int n_failures = 0;

static void expect(int passed, int line) {
  if (passed == 0) printf("line %d\n", line);
  n_failures += passed == 0;
}

#define WORKS(call) expect((call) == N4M_OK, __LINE__)
#define REFUSED(call) expect((call) != N4M_OK, __LINE__)

static double values[6][4] = {{1, 4, 2, 8}, {5, 7, 1, 3}, {9, 2, 6, 5},
                              {3, 5, 8, 9}, {7, 9, 3, 2}, {4, 6, 4, 3}};
static const int64_t kRows[] = {0, 1, 2, 3, 4, 5};

static void null_handles_are_refused(void) {
  int32_t count = 0;
  double scalar = 0;
  REFUSED(n4m_context_create(NULL));
  REFUSED(n4m_context_set_user_data(NULL, NULL));
  REFUSED(n4m_config_create(NULL));
  REFUSED(n4m_config_clone(NULL, NULL));
  REFUSED(n4m_validation_plan_create(NULL));
  REFUSED(n4m_validation_plan_add_fold(NULL, kRows, 3, kRows + 3, 3));
  REFUSED(n4m_validation_plan_get_n_folds(NULL, &count));
  REFUSED(n4m_matrix_view_init_rowmajor(NULL, values, 6, 4, N4M_DTYPE_F64));
  REFUSED(n4m_matrix_view_init_colmajor(NULL, values, 6, 4, N4M_DTYPE_F64));
  REFUSED(n4m_matrix_view_validate(NULL));
  REFUSED(n4m_method_result_get_scalar(NULL, "best_rmse", &scalar));
  REFUSED(n4m_method_result_entry_count(NULL, &count));
  expect(n4m_context_last_error(NULL) != NULL && n4m_context_get_user_data(NULL) == NULL, __LINE__);
  n4m_context_clear_error(NULL);
}

static void null_outputs_are_refused(const n4m_method_result_t* result) {
  REFUSED(n4m_method_result_get_scalar(result, NULL, NULL));
  REFUSED(n4m_method_result_get_scalar(result, "best_rmse", NULL));
  REFUSED(n4m_method_result_get_double_matrix(result, "rmse_by_step", NULL, NULL, NULL));
  REFUSED(n4m_method_result_get_int64_vector(result, "selected_indices", NULL, NULL));
  REFUSED(n4m_method_result_get_int_vector(result, "selected_indices", NULL, NULL));
  REFUSED(n4m_method_result_entry(result, INT32_MAX, NULL, NULL));
  REFUSED(n4m_method_result_entry_count(result, NULL));
}

static void selections_check_their_input(n4m_context_t* context, const n4m_config_t* config,
                                         const n4m_validation_plan_t* plan) {
  n4m_matrix_view_t x;
  n4m_matrix_view_t y;
  n4m_method_result_t* result = NULL;
  WORKS(n4m_matrix_view_init_rowmajor(&x, values, 6, 4, N4M_DTYPE_F64));
  WORKS(n4m_matrix_view_init_strided(&y, values, 6, 1, 4, 1, N4M_DTYPE_F64));
  REFUSED(n4m_feature_selection_bve_select(NULL, config, &x, &y, plan, 1, 2, &result));
  REFUSED(n4m_feature_selection_bve_select(context, NULL, &x, &y, plan, 1, 2, &result));
  REFUSED(n4m_feature_selection_bve_select(context, config, NULL, &y, plan, 1, 2, &result));
  REFUSED(n4m_feature_selection_bve_select(context, config, &x, NULL, plan, 1, 2, &result));
  REFUSED(n4m_feature_selection_bve_select(context, config, &x, &y, NULL, 1, 2, &result));
  REFUSED(n4m_feature_selection_bve_select(context, config, &x, &y, plan, 1, 2, NULL));
  REFUSED(n4m_feature_selection_bve_select(context, config, &x, &y, plan, INT32_MAX, INT32_MAX,
                                           &result));
  for (int field = 0; field < 4; ++field) {
    n4m_matrix_view_t huge = x;
    int64_t* fields[] = {&huge.rows, &huge.cols, &huge.row_stride, &huge.col_stride};
    *fields[field] = INT64_MAX;
    REFUSED(n4m_feature_selection_bve_select(context, config, &huge, &y, plan, 1, 2, &result));
  }
  WORKS(n4m_feature_selection_bve_select(context, config, &x, &y, plan, 1, 2, &result));
  null_outputs_are_refused(result);
  n4m_method_result_destroy(result);
}

int main(void) {
  n4m_context_t* context = NULL;
  n4m_config_t* config = NULL;
  n4m_validation_plan_t* plan = NULL;
  null_handles_are_refused();
  WORKS(n4m_context_create(&context));
  WORKS(n4m_config_create(&config));
  WORKS(n4m_validation_plan_create(&plan));
  WORKS(n4m_validation_plan_set_n_samples(plan, 6));
  REFUSED(n4m_validation_plan_add_fold(plan, NULL, 3, kRows, 3));
  REFUSED(n4m_validation_plan_add_fold(plan, kRows, -1, kRows, 3));
  REFUSED(n4m_validation_plan_add_fold(plan, kRows, INT64_MAX, kRows, 3));
  WORKS(n4m_validation_plan_add_fold(plan, kRows, 3, kRows + 3, 3));
  WORKS(n4m_validation_plan_add_fold(plan, kRows + 3, 3, kRows, 3));
  selections_check_their_input(context, config, plan);
  n4m_validation_plan_destroy(plan);
  n4m_config_destroy(config);
  n4m_context_destroy(context);
  return n_failures;
}
