#include <algorithm>
#include <utility>

#include "beamcore.h"
#include "c_api/guard.hpp"
#include "core/beam/options.hpp"
#include "core/beam/splits.hpp"
#include "core/beam/statistics.hpp"
#include "core/beam_search.hpp"

namespace {

bc::ModelList list_of(const bc_signed_model* models, int64_t count) {
  bc::require_between("n_models", count, 1, bc::kMaxModelsKept);
  return {&bc::require(models, "models"), models + count};
}

}  // namespace

struct bc_beam_result {
  explicit bc_beam_result(bc::BeamOutcome found)
      : outcome(std::move(found)),
        summary{static_cast<int64_t>(outcome.preselection.tested.size()),
                outcome.preselection.tested.data(),
                outcome.preselection.too_few_passed ? 1 : 0,
                static_cast<int64_t>(outcome.levels.size()),
                outcome.levels.data(),
                static_cast<int64_t>(outcome.found.models.size()),
                outcome.found.models.data(),
                outcome.gpu_failure.c_str()} {}
  bc::BeamOutcome outcome;
  bc_beam_summary summary;
};

bc_beam_options bc_beam_default_options() { return bc::default_beam_options(); }

bc_status bc_beam_check_options(const bc_beam_options* options) {
  return bc::guarded([&] { bc::check_beam_options(bc::require(options, "options")); });
}

bc_status bc_beam_run(const bc_matrix* x, const bc_label* labels, const char* const* feature_names,
                      const bc_beam_options* options, bc_beam_result** out) {
  return bc::run_search(out, [&] {
    return bc::beam_search(bc::view(x, "X", feature_names), &bc::require(labels, "labels"),
                           bc::require(options, "options"));
  });
}

const bc_beam_summary* bc_beam_result_summary(const bc_beam_result* result) {
  return result != nullptr ? &result->summary : nullptr;
}

void bc_beam_result_free(bc_beam_result* result) { delete result; }

bc_status bc_split_folds(const bc_label* labels, const int64_t* strata, int64_t n, int32_t n_folds,
                         uint64_t seed, int32_t* fold_of) {
  return bc::guarded([&] {
    const auto folds =
        bc::split_folds({&bc::require(labels, "labels"), n}, strata, n_folds, seed, "n_folds");
    std::copy(folds.begin(), folds.end(), &bc::require(fold_of, "fold_of"));
  });
}

bc_status bc_family_bound(bc_interval method, double best_fit, int64_t n, double alpha,
                          double* bound) {
  return bc::guarded(
      [&] { bc::require(bound, "bound") = bc::binomial_lower_bound(method, best_fit, n, alpha); });
}

bc_status bc_model_check(const bc_signed_model* model) {
  return bc::guarded([&] { bc::check_model(bc::require(model, "model"), true); });
}

bc_status bc_models_score(const bc_signed_model* models, int64_t n_models, const bc_matrix* x,
                          const char* const* feature_names, double* scores) {
  return bc::guarded([&] {
    bc::score_models(list_of(models, n_models), bc::view(x, "X", feature_names),
                     &bc::require(scores, "scores"));
  });
}

bc_status bc_models_assess(const bc_signed_model* models, int64_t n_models, const bc_matrix* x,
                           const bc_label* labels, const bc_beam_options* options,
                           bc_beam_result** out) {
  return bc::run_search(out, [&] {
    bc::BeamOutcome outcome{};
    outcome.found =
        bc::assess_models(list_of(models, n_models), bc::view(x, "X"),
                          &bc::require(labels, "labels"), bc::require(options, "options"));
    return outcome;
  });
}

bc_status bc_models_importance(const bc_signed_model* models, int64_t n_models, const bc_matrix* x,
                               const bc_label* labels, int32_t n_permutations, uint64_t seed,
                               const bc_execution* execution, double* importance) {
  return bc::guarded([&] {
    bc::permutation_importance(
        list_of(models, n_models), bc::view(x, "X"), &bc::require(labels, "labels"), n_permutations,
        seed, bc::require(execution, "execution"), &bc::require(importance, "importance"));
  });
}

bc_status bc_evaluate(const double* scores, const bc_label* calls, const bc_label* labels,
                      int64_t n, bc_metrics* out) {
  return bc::guarded([&] {
    bc::require(out, "out") =
        bc::evaluate(scores, &bc::require(calls, "calls"), &bc::require(labels, "labels"), n);
  });
}
