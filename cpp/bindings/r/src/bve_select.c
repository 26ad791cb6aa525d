#define R_NO_REMAP
#include <R_ext/Rdynload.h>
#include <Rinternals.h>
#include <beamcore.h>

static bc_matrix matrix_of(SEXP matrix) {
  const int rows = Rf_nrows(matrix);
  return (bc_matrix){REAL(matrix), rows, Rf_ncols(matrix), 1, rows, BC_FLOAT64};
}

static void check_interrupt(void* unused) {
  (void)unused;
  R_CheckUserInterrupt();
}

/* R answers an interrupt with a long jump, which must not pass through the search. */
static int32_t was_interrupted(const bc_progress* progress, void* unused) {
  (void)progress;
  return R_ToplevelExec(check_interrupt, unused) == FALSE;
}

static SEXP bve_select(SEXP x, SEXP y, SEXP n_components, SEXP n_steps, SEXP min_features) {
  const bc_matrix x_view = matrix_of(x);
  const bc_matrix y_view = matrix_of(y);
  bc_bve_options options = bc_bve_default_options();
  options.pls.n_components = Rf_asInteger(n_components);
  options.n_steps = Rf_asInteger(n_steps);
  options.min_features = Rf_asInteger(min_features);
  options.n_folds = BC_FOLDS_BY_SIZE;
  options.execution.on_progress = was_interrupted;

  /* R may also jump when it allocates, so it does not while the result is held. */
  SEXP indices = PROTECT(Rf_allocVector(REALSXP, x_view.cols));
  bc_bve_result* result = NULL;
  if (bc_bve_run(&x_view, &y_view, &options, &result) != BC_OK) {
    bc_bve_result_free(result);
    Rf_errorcall(R_NilValue, "%s", bc_last_error());
  }
  const bc_bve_path* path = bc_bve_result_path(result);
  const int64_t n_selected = path->selected.size;
  const double rmse = path->selected_rmse;
  for (int64_t i = 0; i < n_selected; ++i) REAL(indices)[i] = (double)path->selected.data[i] + 1;
  bc_bve_result_free(result);

  const char* names[] = {"selected_indices", "best_rmse", ""};
  SEXP answer = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(answer, 0, Rf_xlengthgets(indices, n_selected));
  SET_VECTOR_ELT(answer, 1, Rf_ScalarReal(rmse));
  UNPROTECT(2);
  return answer;
}

void R_init_beamcore(DllInfo* library) {
  static const R_CallMethodDef methods[] = {{"C_bve_select", (DL_FUNC)bve_select, 5},
                                            {NULL, NULL, 0}};
  R_registerRoutines(library, NULL, methods, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
}
