#include <utility>

#include "beamcore.h"
#include "c_api/guard.hpp"
#include "core/beam/options.hpp"
#include "core/beam/signed_model.hpp"
#include "core/beam_search.hpp"

struct bc_beam_result {
  explicit bc_beam_result(bc::BeamOutcome found)
      : outcome(std::move(found)),
        summary{static_cast<int64_t>(outcome.preselection.tested.size()),
                outcome.preselection.tested.data(),
                outcome.preselection.too_few_passed ? 1 : 0,
                static_cast<int64_t>(outcome.levels.size()),
                outcome.levels.data(),
                static_cast<int64_t>(outcome.models.size()),
                outcome.models.data(),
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

bc_status bc_model_check(const bc_signed_model* model) {
  return bc::guarded([&] { bc::check_model(bc::require(model, "model")); });
}

bc_status bc_model_scores(const bc_signed_model* model, const bc_matrix* x,
                          const char* const* feature_names, double* scores) {
  return bc::guarded([&] {
    bc::model_scores(bc::require(model, "model"), bc::view(x, "X", feature_names),
                     &bc::require(scores, "scores"));
  });
}

bc_status bc_evaluate(const double* scores, const bc_label* labels, int64_t n, double threshold,
                      bc_metrics* out) {
  return bc::guarded([&] {
    bc::require(out, "out") = bc::evaluate(scores, &bc::require(labels, "labels"), n, threshold);
  });
}
