#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "beamcore.h"
#include "c_api/guard.hpp"
#include "core/bve_selection.hpp"
#include "core/pls/pls.hpp"

namespace {

bc_bve_step view_of(const bc::BveStep& step) {
  return {bc::view_of(step.removed),
          bc::view_of(step.restored),
          step.n_features,
          step.n_components,
          step.rmse,
          step.standard_error,
          step.fold_rmse.data(),
          step.candidate_rmse.size() > 0 ? step.candidate_rmse.data() : nullptr};
}

}  // namespace

struct bc_bve_result {
  explicit bc_bve_result(bc::BveOutcome found) : outcome(std::move(found)) {
    std::transform(outcome.steps.begin(), outcome.steps.end(), std::back_inserter(steps), view_of);
    path = {static_cast<int32_t>(outcome.baseline.fold_rmse.size()),
            view_of(outcome.baseline),
            static_cast<int64_t>(steps.size()),
            steps.data(),
            outcome.best_step,
            bc::view_of(outcome.selected),
            outcome.best_step < 0 ? outcome.baseline.rmse : steps[outcome.best_step].rmse,
            outcome.full_set_is_best ? 1 : 0};
  }
  bc::BveOutcome outcome;
  std::vector<bc_bve_step> steps;
  bc_bve_path path{};
};

bc_bve_options bc_bve_default_options() { return bc::default_bve_options(); }

bc_status bc_bve_run(const bc_matrix* x, const bc_matrix* y, const bc_bve_options* options,
                     bc_bve_result** out) {
  return bc::run_search(out, [&] {
    return bc::eliminate(bc::view(x, "X"), bc::view(y, "y"), bc::require(options, "options"));
  });
}

const bc_bve_path* bc_bve_result_path(const bc_bve_result* result) {
  return result != nullptr ? &result->path : nullptr;
}

void bc_bve_result_free(bc_bve_result* result) { delete result; }

bc_status bc_pls_fit(const bc_matrix* x, const bc_matrix* y, bc_indices columns,
                     const bc_pls_options* options, double* coefficients, double* intercepts) {
  return bc::guarded([&] {
    bc::RegressionData data(bc::view(x, "X"), bc::view(y, "y"), bc::require(options, "options"));
    bc::fit_linear_model(std::move(data), bc::checked_indices(columns, x->cols, "columns"),
                         &bc::require(coefficients, "coefficients"),
                         &bc::require(intercepts, "intercepts"));
  });
}
