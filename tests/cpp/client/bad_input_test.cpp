// Every function of the ABI, on each kind of bad or unusual input: a status and a message.
#include <beamcore.h>

#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <vector>

#include "calls.hpp"

namespace {

constexpr int64_t kHuge = std::numeric_limits<int64_t>::max();
constexpr int64_t kBadCounts[] = {0, -1, -kHuge - 1, kHuge, int64_t{1} << 32};
using Change = std::function<void(Arguments&)>;

void expect_refusal(const Call& call, const Change& change) {
  Arguments arguments;
  change(arguments);
  const bc_status status = call.run(arguments);
  record(status == BC_INVALID_ARGUMENT && *bc_last_error() != '\0', call.name, __LINE__);
}

void null_pointers_are_refused(const Call& call) {
  Arguments counting;
  record(call.run(counting) == BC_OK, call.name, __LINE__);
  for (int place = 0; place < counting.n_pointers; ++place)
    expect_refusal(call, [place](Arguments& a) { a.null_place = place; });
}

void bad_matrices_are_refused(const Call& call, bc_matrix Arguments::* matrix) {
  expect_refusal(call, [=](Arguments& a) { (a.*matrix).data = nullptr; });
  expect_refusal(call, [=](Arguments& a) { (a.*matrix).dtype = 7; });
  expect_refusal(call, [=](Arguments& a) {
    (a.*matrix).rows = (a.*matrix).cols = 100'000'000;
    (a.*matrix).row_stride = kHuge;
  });
  for (const int64_t count : kBadCounts) {
    expect_refusal(call, [=](Arguments& a) { (a.*matrix).rows = count; });
    expect_refusal(call, [=](Arguments& a) { (a.*matrix).cols = count; });
  }
  for (const int64_t stride : {kHuge, -kHuge - 1}) {
    expect_refusal(call, [=](Arguments& a) { (a.*matrix).row_stride = stride; });
    expect_refusal(call, [=](Arguments& a) { (a.*matrix).col_stride = stride; });
  }
  for (const double value : {NAN, INFINITY}) {
    expect_refusal(call, [=](Arguments& a) {
      (matrix == &Arguments::x ? a.values : a.target).back() = value;
    });
  }
}

// The buffers are exactly as large as each layout needs, so a sanitizer sees any step outside.
void layouts_give_one_answer(const Call& call) {
  Arguments plain;
  call.run(plain);
  Arguments narrow;
  const std::vector<float> floats(narrow.values.begin(), narrow.values.end());
  narrow.x = {floats.data(), kRows, kCols, kCols, 1, BC_FLOAT32};
  Arguments backwards;
  std::vector<double> spread(3 * (kRows * kCols - 1) + 1, NAN);
  for (int64_t i = 0; i < kRows * kCols; ++i)
    spread[spread.size() - 1 - 3 * (i % kCols * kRows + i / kCols)] = backwards.values[i];
  backwards.x = {&spread.back(), kRows, kCols, -3, -3 * kRows, BC_FLOAT64};
  for (Arguments* other : {&narrow, &backwards})
    record(call.run(*other) == BC_OK && other->answer == plain.answer, call.name, __LINE__);
}

// An extreme setting may be valid. It must not crash, or be taken for a fault of the library.
template <class Options, class Field>
void try_extremes(const char* name, Options Arguments::* options, Field Options::* field) {
  using Limits = std::numeric_limits<Field>;
  for (const Field value :
       {Limits::lowest(), Field{-1}, Field{0}, Limits::max(), Limits::quiet_NaN()}) {
    for (const Call& call : all_calls()) {
      if (std::strcmp(call.name, name) != 0) continue;
      Arguments arguments;
      (arguments.*options).*field = value;
      const bc_status status = call.run(arguments);
      record(status == BC_OK || (status <= BC_OUT_OF_MEMORY && *bc_last_error() != '\0'), name,
             __LINE__);
    }
  }
}

template <class Options, class... Fields>
void try_each(const char* name, Options Arguments::* options, Fields... fields) {
  (try_extremes(name, options, fields), ...);
}

void extreme_settings_are_survived() {
  using V = bc_bve_options;
  try_each("bc_bve_run", &Arguments::bve, &V::choose_components, &V::n_steps, &V::min_features,
           &V::removals_per_step, &V::beam_width, &V::n_folds, &V::keep_candidate_scores);
  using P = bc_pls_options;
  try_each("bc_pls_fit", &Arguments::pls, &P::n_components, &P::solver, &P::center_x, &P::scale_y);
  using I = bc_vip_options;
  try_each("bc_vip_run", &Arguments::vip, &I::n_components, &I::ratio, &I::vip_threshold, &I::seed,
           &I::classify, &I::as_plsvarsel);
  using B = bc_beam_options;
  for (const char* name : {"bc_beam_run", "bc_models_assess"}) {
    try_each(name, &Arguments::beam, &B::method, &B::language, &B::data_type, &B::normalize,
             &B::epsilon, &B::metric, &B::k_penalty, &B::fr_penalty, &B::bias_penalty,
             &B::user_penalties_weight, &B::overfit_penalty, &B::inner_folds,
             &B::threshold_ci_n_bootstrap, &B::threshold_ci_alpha, &B::threshold_ci_frac_bootstrap,
             &B::threshold_ci_penalty, &B::k_start, &B::k_stop, &B::best_models_criterion,
             &B::fbm_ci_method, &B::max_nb_of_models, &B::min_beam_width, &B::n_models_kept,
             &B::narrow_pool, &B::keep_trace, &B::feature_selection_method,
             &B::feature_minimal_prevalence_pct, &B::feature_minimal_feature_value,
             &B::feature_maximal_adj_pvalue, &B::feature_minimal_log_abs_bayes_factor,
             &B::max_features_per_class, &B::device);
  }
  using M = bc_signed_model;
  for (const char* name :
       {"bc_model_check", "bc_models_score", "bc_models_assess", "bc_models_importance"}) {
    try_each(name, &Arguments::model, &M::language, &M::data_type, &M::normalize, &M::epsilon,
             &M::n_terms);
    try_each(name, &Arguments::term, &bc_term::column, &bc_term::coefficient, &bc_term::scale);
  }
}

void run_checks(const Call& call) {
  null_pointers_are_refused(call);
  if (call.takes("x")) {
    bad_matrices_are_refused(call, &Arguments::x);
    layouts_give_one_answer(call);
  }
  if (call.takes("y")) {
    bad_matrices_are_refused(call, &Arguments::y);
    expect_refusal(call, [](Arguments& a) { --a.y.rows; });
  }
  if (call.takes("labels")) expect_refusal(call, [](Arguments& a) { a.labels.back() = 3; });
  for (const int64_t count : kBadCounts) {
    if (call.takes("n")) expect_refusal(call, [=](Arguments& a) { a.n = count; });
    if (call.takes("models")) expect_refusal(call, [=](Arguments& a) { a.n_models = count; });
    if (call.takes("columns") && count != 0) {
      expect_refusal(call, [=](Arguments& a) { a.columns.size = count; });
      expect_refusal(call, [=](Arguments& a) { a.column = count; });
    }
  }
  if (call.takes("columns")) expect_refusal(call, [](Arguments& a) { a.columns.data = nullptr; });
}

}  // namespace

int main() {
  for (const Call& call : all_calls()) run_checks(call);
  extreme_settings_are_survived();
  CHECK(bc_bve_result_path(nullptr) == nullptr && bc_vip_result_path(nullptr) == nullptr);
  CHECK(bc_beam_result_summary(nullptr) == nullptr);
  CHECK(bc_set_blas(nullptr) == BC_INVALID_ARGUMENT);
  CHECK(bc_cuda_device(nullptr) == BC_INVALID_ARGUMENT);
  return n_failures > 0 ? 1 : 0;
}
