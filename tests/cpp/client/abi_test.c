/* The C ABI's contract, from C. */
#include <beamcore.h>
#include <math.h>
#include <string.h>

#include "check.h"

enum { kRows = 60, kCols = 12 };
static double rows_first[kRows][kCols];
static double columns_first[kCols][kRows];
static float narrow[kRows][kCols];
static double target[kRows];
static bc_label labels[kRows];
static const bc_matrix kX = {rows_first, kRows, kCols, kCols, 1, BC_FLOAT64};
static const bc_matrix kY = {target, kRows, 1, 1, 1, BC_FLOAT64};

static void make_data(void) {
  uint64_t state = 1;
  for (int i = 0; i < kRows; ++i) {
    for (int j = 0; j < kCols; ++j) {
      narrow[i][j] = (float)uniform_from(&state);
      rows_first[i][j] = columns_first[j][i] = narrow[i][j];
    }
    target[i] = 2 * rows_first[i][3] - 2 * rows_first[i][7] + 0.01 * uniform_from(&state);
    labels[i] = rows_first[i][3] > rows_first[i][7] ? BC_CASE : BC_CONTROL;
  }
}

static int mentions(const char* text) { return strstr(bc_last_error(), text) != NULL; }

static int32_t stop_after_second_stage(const bc_progress* progress, void* n_calls) {
  ++*(int*)n_calls;
  return progress->stage == 2 && progress->fraction == 1;
}

static double best_rmse(const bc_matrix* x) {
  const bc_bve_options options = bc_bve_default_options();
  bc_bve_result* result = NULL;
  CHECK(bc_bve_run(x, &kY, &options, &result) == BC_OK);
  const bc_bve_path* path = bc_bve_result_path(result);
  if (path == NULL) return NAN;
  CHECK(path->selected.size == 2 && path->selected.data[0] == 3 && path->selected.data[1] == 7);
  const double rmse = path->steps[path->best_step].rmse;
  bc_bve_result_free(result);
  return rmse;
}

static void every_layout_gives_the_same_selection(void) {
  const bc_matrix by_column = {columns_first, kRows, kCols, 1, kRows, BC_FLOAT64};
  const bc_matrix in_float32 = {narrow, kRows, kCols, kCols, 1, BC_FLOAT32};
  CHECK(best_rmse(&by_column) == best_rmse(&kX));
  CHECK(best_rmse(&in_float32) == best_rmse(&kX));
  CHECK(strcmp(bc_last_error(), "") == 0);
}

static void pls_recovers_the_slopes(void) {
  const int64_t columns[] = {3, 7};
  const bc_pls_options options = bc_bve_default_options().pls;
  double slopes[kCols];
  double intercept = NAN;
  CHECK(bc_pls_fit(&kX, &kY, (bc_indices){columns, 2}, &options, slopes, &intercept) == BC_OK);
  CHECK(fabs(slopes[3] - 2) < 0.01 && fabs(slopes[7] + 2) < 0.01 && slopes[0] == 0);
  CHECK(fabs(intercept) < 0.02);
}

static void a_found_model_scores_as_reported(void) {
  bc_beam_options options = bc_beam_default_options();
  options.data_type = BC_RAW;
  bc_beam_result* result = NULL;
  CHECK(bc_beam_run(&kX, labels, NULL, &options, &result) == BC_OK);
  const bc_beam_summary* summary = bc_beam_result_summary(result);
  if (summary == NULL) return;
  const bc_found_model* best = &summary->models[0];
  double scores[kRows];
  bc_metrics metrics;
  CHECK(best->model.n_terms == 2 && best->auc == 1);
  CHECK(bc_models_score(&best->model, 1, &kX, NULL, scores) == BC_OK);
  bc_label calls[kRows];
  for (int i = 0; i < kRows; ++i) calls[i] = scores[i] >= best->threshold ? BC_CASE : BC_CONTROL;
  CHECK(bc_evaluate(scores, calls, labels, kRows, &metrics) == BC_OK);
  double importance[2] = {0, 0};
  CHECK(bc_models_importance(&best->model, 1, &kX, labels, 20, 0, &options.execution, importance) ==
        BC_OK);
  CHECK(importance[0] > 0.1 && importance[1] > 0.1);
  CHECK(metrics.auc == 1 && metrics.accuracy == 1);
  bc_beam_result_free(result);
}

static void cancelling_keeps_the_finished_stages(void) {
  int n_calls = 0;
  const bc_execution execution = {1, stop_after_second_stage, &n_calls};
  bc_bve_options bve_options = bc_bve_default_options();
  bve_options.execution = execution;
  bc_bve_result* path = NULL;
  CHECK(bc_bve_run(&kX, &kY, &bve_options, &path) == BC_CANCELLED);
  CHECK(path != NULL && bc_bve_result_path(path)->n_steps == 2);
  bc_bve_result_free(path);

  bc_beam_options beam_options = bc_beam_default_options();
  beam_options.execution = execution;
  bc_beam_result* models = NULL;
  CHECK(bc_beam_run(&kX, labels, NULL, &beam_options, &models) == BC_CANCELLED);
  CHECK(models != NULL && bc_beam_result_summary(models)->n_levels == 2);
  bc_beam_result_free(models);
  CHECK(n_calls >= 4);
}

static void a_refusal_names_its_cause_and_leaves_no_result(void) {
  const bc_bve_options options = bc_bve_default_options();
  bc_bve_result* path = (bc_bve_result*)target;
  CHECK(bc_bve_run(&kX, NULL, &options, &path) == BC_INVALID_ARGUMENT && mentions("y is a null"));
  CHECK(path == NULL);
  CHECK(bc_bve_run(&kX, &kY, NULL, &path) == BC_INVALID_ARGUMENT && mentions("options"));
  CHECK(bc_bve_run(&kX, &kY, &options, NULL) == BC_INVALID_ARGUMENT && mentions("out"));
}

int main(void) {
  make_data();
  every_layout_gives_the_same_selection();
  pls_recovers_the_slopes();
  a_found_model_scores_as_reported();
  cancelling_keeps_the_finished_stages();
  a_refusal_names_its_cause_and_leaves_no_result();
  return n_failures;
}
