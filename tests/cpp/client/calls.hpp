// One valid call of each ABI function that takes input, with arguments that a test can spoil.
#pragma once

#include <beamcore.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "check.h"

constexpr int64_t kRows = 30;
constexpr int64_t kCols = 7;

struct Arguments {
  explicit Arguments(int64_t rows = kRows, int64_t cols = kCols)
      : values(rows * cols),
        target(rows),
        labels(rows),
        n(rows),
        numbers(rows + cols),
        folds(rows) {
    uint64_t state = 1;
    for (double& value : values) value = static_cast<float>(uniform_from(&state));
    for (int64_t i = 0; i < rows; ++i) {
      target[i] = values[i * cols] - values[i * cols + 1] + uniform_from(&state);
      labels[i] = target[i] > 0.5 ? BC_CASE : BC_CONTROL;
    }
    x = {values.data(), rows, cols, cols, 1, BC_FLOAT64};
    y = {target.data(), rows, 1, 1, 1, BC_FLOAT64};
    vip.n_components = 2;
    beam.k_stop = 3;
  }
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  // Each pointer that must not be null goes through here.
  template <class T>
  T* needed(T* pointer) {
    return n_pointers++ == null_place ? nullptr : pointer;
  }

  std::vector<double> values;
  std::vector<double> target;
  std::vector<bc_label> labels;
  bc_matrix x{};
  bc_matrix y{};
  int64_t n;
  int64_t column = 1;
  bc_indices columns{&column, 1};
  bc_bve_options bve = bc_bve_default_options();
  bc_pls_options pls = bve.pls;
  bc_vip_options vip = bc_vip_default_options();
  bc_beam_options beam = bc_beam_default_options();
  bc_term term{0, 1, 0, 1};
  bc_signed_model model{BC_TER, BC_ZSCORE, BC_TOTAL, 1e-5, 1, &term};
  int64_t n_models = 1;
  int n_pointers = 0;
  int null_place = -1;

  std::vector<double> numbers;
  std::vector<int32_t> folds;
  double answer = 0;  // some figure of the result
};

struct Call {
  const char* name;
  std::vector<std::string_view> inputs;
  bc_status (*run)(Arguments&);

  [[nodiscard]] bool takes(std::string_view input) const {
    return std::find(inputs.begin(), inputs.end(), input) != inputs.end();
  }
};

inline bc_status take_fit(bc_status status, bc_beam_result* const& result, Arguments& a) {
  CHECK((result != nullptr) == (status == BC_OK));
  if (result != nullptr) a.answer = bc_beam_result_summary(result)->models[0].fit;
  bc_beam_result_free(result);
  return status;
}

inline std::vector<Call> all_calls() {
  return {
      {"bc_bve_run",
       {"x", "y", "columns"},
       [](Arguments& a) {
         bc_bve_result* result = nullptr;
         a.bve.keep = a.columns;
         const bc_status status =
             bc_bve_run(a.needed(&a.x), a.needed(&a.y), a.needed(&a.bve), a.needed(&result));
         CHECK((result != nullptr) == (status == BC_OK));
         if (result != nullptr) a.answer = bc_bve_result_path(result)->selected_rmse;
         bc_bve_result_free(result);
         return status;
       }},
      {"bc_pls_fit",
       {"x", "y", "columns"},
       [](Arguments& a) {
         return bc_pls_fit(a.needed(&a.x), a.needed(&a.y), a.columns, a.needed(&a.pls),
                           a.needed(a.numbers.data()), a.needed(&a.answer));
       }},
      {"bc_vip_run",
       {"x", "y"},
       [](Arguments& a) {
         bc_vip_result* result = nullptr;
         const bc_status status =
             bc_vip_run(a.needed(&a.x), a.needed(&a.y), a.needed(&a.vip), a.needed(&result));
         CHECK((result != nullptr) == (status == BC_OK));
         if (result != nullptr) a.answer = bc_vip_result_path(result)->rounds[0].error;
         bc_vip_result_free(result);
         return status;
       }},
      {"bc_beam_run",
       {"x", "labels", "columns"},
       [](Arguments& a) {
         bc_beam_result* result = nullptr;
         a.beam.exclude_features = a.columns;
         return take_fit(bc_beam_run(a.needed(&a.x), a.needed(a.labels.data()), nullptr,
                                     a.needed(&a.beam), a.needed(&result)),
                         result, a);
       }},
      {"bc_models_assess",
       {"x", "labels", "models"},
       [](Arguments& a) {
         bc_beam_result* result = nullptr;
         a.model.terms = a.needed(&a.term);
         return take_fit(
             bc_models_assess(a.needed(&a.model), a.n_models, a.needed(&a.x),
                              a.needed(a.labels.data()), a.needed(&a.beam), a.needed(&result)),
             result, a);
       }},
      {"bc_models_score",
       {"x", "models"},
       [](Arguments& a) {
         const bc_status status = bc_models_score(a.needed(&a.model), a.n_models, a.needed(&a.x),
                                                  nullptr, a.needed(a.numbers.data()));
         a.answer = a.numbers[kRows - 1];
         return status;
       }},
      {"bc_models_importance",
       {"x", "labels", "models"},
       [](Arguments& a) {
         return bc_models_importance(a.needed(&a.model), a.n_models, a.needed(&a.x),
                                     a.needed(a.labels.data()), 5, 0, a.needed(&a.beam.execution),
                                     a.needed(&a.answer));
       }},
      {"bc_evaluate",
       {"labels", "n"},
       [](Arguments& a) {
         bc_metrics metrics{};
         return bc_evaluate(a.needed(a.target.data()), a.needed(a.labels.data()),
                            a.needed(a.labels.data()), a.n, a.needed(&metrics));
       }},
      {"bc_split_folds",
       {"labels", "n"},
       [](Arguments& a) {
         return bc_split_folds(a.needed(a.labels.data()), nullptr, a.n, 3, 0,
                               a.needed(a.folds.data()));
       }},
      {"bc_family_bound",
       {},
       [](Arguments& a) {
         return bc_family_bound(BC_CLOPPER_PEARSON, 0.9, a.n, 0.05, a.needed(&a.answer));
       }},
      {"bc_model_check", {}, [](Arguments& a) { return bc_model_check(a.needed(&a.model)); }},
      {"bc_beam_check_options",
       {},
       [](Arguments& a) { return bc_beam_check_options(a.needed(&a.beam)); }},
      {"bc_cpu_target",
       {},
       [](Arguments& a) {
         const char* name = nullptr;
         return bc_cpu_target(a.needed(&name));
       }},
  };
}
