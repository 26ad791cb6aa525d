// libn4m's selection call, over beamcore's. It adds the limits that are libn4m's alone.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <new>
#include <stdexcept>

#include "beamcore.hpp"
#include "c_api/n4m/handles.hpp"
#include "n4m/feature_selection.h"

namespace {

using std::to_string;

struct Refusal : std::runtime_error {
  Refusal(n4m_status_t code, const std::string& message)
      : std::runtime_error(message), status(code) {}
  n4m_status_t status;
};

void require(bool condition, n4m_status_t status, const std::string& message) {
  if (!condition) throw Refusal(status, message);
}

bc_matrix matrix_of(const n4m_matrix_view_t& view) {
  return {view.data,       view.rows,       view.cols,
          view.row_stride, view.col_stride, view.dtype == N4M_DTYPE_F32 ? BC_FLOAT32 : BC_FLOAT64};
}

// libn4m's callers see the status of the first of these that fails.
void check_data(const n4m_matrix_view_t& x, const n4m_matrix_view_t& y,
                const n4m_validation_plan_t& plan) {
  for (const n4m_matrix_view_t* view : {&x, &y}) {
    const n4m_status_t status = n4m_matrix_view_validate(view);
    require(status == N4M_OK, status,
            std::string(view == &x ? "X" : "Y") +
                " is not a valid view: " + n4m_status_to_string(status) + ".");
  }
  const auto is_real = [](n4m_dtype_t dtype) {
    return dtype == N4M_DTYPE_F64 || dtype == N4M_DTYPE_F32;
  };
  require(is_real(x.dtype) && is_real(y.dtype), N4M_ERR_DTYPE_MISMATCH,
          "X and Y must each be N4M_DTYPE_F64 or N4M_DTYPE_F32.");
  require(std::min({x.rows, x.cols, y.rows, y.cols}) > 0, N4M_ERR_INVALID_ARGUMENT,
          "X and Y must each have a row and a column.");
  require(y.rows == x.rows && plan.n_samples == x.rows, N4M_ERR_SHAPE_MISMATCH,
          "X has " + to_string(x.rows) + " rows, Y has " + to_string(y.rows) +
              " and the plan has " + to_string(plan.n_samples) + " samples. All three must agree.");

  std::vector<int64_t> tested;
  for (const auto& fold : plan.folds)
    tested.insert(tested.end(), fold.test.begin(), fold.test.end());
  std::sort(tested.begin(), tested.end());
  // The core refuses a row outside X.
  require(static_cast<int64_t>(tested.size()) == x.rows &&
              std::adjacent_find(tested.begin(), tested.end()) == tested.end(),
          N4M_ERR_INVALID_ARGUMENT, "The plan's folds must test each row exactly once.");
}

void check_settings(const n4m_config_t& config, int64_t p, int32_t n_steps, int32_t min_features) {
  require(min_features >= 1 && min_features < p, N4M_ERR_INVALID_ARGUMENT,
          "min_features must be between 1 and " + to_string(p - 1) + ", but is " +
              to_string(min_features) + ".");
  require(n_steps >= 1 && n_steps <= p - min_features, N4M_ERR_INVALID_ARGUMENT,
          "n_steps must be between 1 and " + to_string(p - min_features) + ", but is " +
              to_string(n_steps) + ".");
  require(
      config.algorithm == N4M_ALGO_PLS_REGRESSION && config.deflation == N4M_DEFLATION_REGRESSION,
      N4M_ERR_UNSUPPORTED,
      "Algorithm " + to_string(config.algorithm) + " with deflation " +
          to_string(config.deflation) +
          " is unsupported. beamcore runs N4M_ALGO_PLS_REGRESSION with N4M_DEFLATION_REGRESSION.");
}

beamcore::BveResult search(const n4m_context_t& context, const n4m_config_t& config,
                           const n4m_matrix_view_t& x, const n4m_matrix_view_t& y,
                           const n4m_validation_plan_t& plan, int32_t n_steps,
                           int32_t min_features) {
  const auto view_of = [](const std::vector<int64_t>& rows) {
    return bc_indices{rows.data(), static_cast<int64_t>(rows.size())};
  };
  std::vector<bc_fold> folds;
  folds.reserve(plan.folds.size());
  for (const auto& fold : plan.folds) folds.push_back({view_of(fold.train), view_of(fold.test)});
  bc_bve_options options = bc_bve_default_options();
  options.pls = {config.n_components, config.solver == N4M_SOLVER_SIMPLS ? BC_SIMPLS : BC_NIPALS,
                 config.center_x,     config.scale_x,
                 config.center_y,     config.scale_y};
  options.n_steps = n_steps;
  options.min_features = min_features;
  options.n_folds = static_cast<int32_t>(folds.size());
  options.folds = folds.data();
  options.keep_candidate_scores = 1;
  options.execution.n_threads = std::clamp(context.num_threads, 0, bc_default_threads());
  return beamcore::bve(matrix_of(x), matrix_of(y), options);
}

void add_path(const bc_bve_path& path, n4m_method_result_t& result) {
  using Matrix = n4m_method_result_s::Matrix;
  std::vector<int64_t> removed;
  std::vector<int64_t> retained;
  std::vector<double> rmse;
  std::vector<double> candidates;
  for (int64_t i = 0; i < path.n_steps; ++i) {
    const bc_bve_step& step = path.steps[i];
    removed.push_back(step.removed.data[0]);
    retained.push_back(step.n_features);
    rmse.push_back(step.rmse);
    candidates.insert(candidates.end(), step.candidate_rmse,
                      step.candidate_rmse + path.baseline.n_features);
  }
  std::replace_if(
      candidates.begin(), candidates.end(), [](double x) { return std::isnan(x); }, 0.0);
  result.entries = {
      {"selected_indices",
       std::vector<int64_t>(path.selected.data, path.selected.data + path.selected.size)},
      {"removed_indices", removed},
      {"retained_counts_i64", retained},
      {"retained_counts", Matrix{{retained.begin(), retained.end()}, 1}},
      {"rmse_by_step", Matrix{rmse, 1}},
      {"best_step", static_cast<double>(path.best_step)},
      {"best_rmse", rmse[path.best_step]}};
  result.entries.emplace("candidate_rmse", Matrix{std::move(candidates), path.n_steps});
}

n4m_status_t conclude(n4m_context_t* context, n4m_status_t status, const char* message) {
  if (context != nullptr)
    std::snprintf(context->last_error, sizeof context->last_error, "%s", message);
  return status;
}

}  // namespace

n4m_status_t n4m_feature_selection_bve_select(n4m_context_t* context, const n4m_config_t* config,
                                              const n4m_matrix_view_t* x,
                                              const n4m_matrix_view_t* y,
                                              const n4m_validation_plan_t* plan, int32_t n_steps,
                                              int32_t min_features, n4m_method_result_t** out) {
  if (out != nullptr) *out = nullptr;
  if (context == nullptr || config == nullptr || x == nullptr || y == nullptr || plan == nullptr ||
      out == nullptr) {
    return conclude(context, N4M_ERR_NULL_POINTER, "An argument is a null pointer.");
  }
  try {
    check_data(*x, *y, *plan);
    check_settings(*config, x->cols, n_steps, min_features);
    auto result = std::make_unique<n4m_method_result_t>();
    add_path(*search(*context, *config, *x, *y, *plan, n_steps, min_features), *result);
    const std::pair<const char*, int64_t> sizes[] = {{"n_features", x->cols},
                                                     {"n_targets", y->cols},
                                                     {"n_components", config->n_components},
                                                     {"n_steps", n_steps},
                                                     {"min_features", min_features}};
    for (const auto& [key, size] : sizes) result->entries.emplace(key, static_cast<double>(size));
    *out = result.release();
    return conclude(context, N4M_OK, "");
  } catch (const Refusal& refusal) {
    return conclude(context, refusal.status, refusal.what());
  } catch (const beamcore::Error& error) {
    n4m_status_t status = N4M_ERR_INTERNAL;
    if (error.status() == BC_INVALID_ARGUMENT) status = N4M_ERR_INVALID_ARGUMENT;
    if (error.status() == BC_OUT_OF_MEMORY) status = N4M_ERR_OUT_OF_MEMORY;
    return conclude(context, status, error.what());
  } catch (const std::bad_alloc&) {
    return conclude(context, N4M_ERR_OUT_OF_MEMORY, "Out of memory.");
  } catch (const std::exception& error) {
    return conclude(context, N4M_ERR_INTERNAL, error.what());
  }
}
