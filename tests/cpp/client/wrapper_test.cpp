// The C++ header's contract.
#include <beamcore.hpp>
#include <string>
#include <vector>

#include "check.h"

namespace {

constexpr int64_t kRows = 50;
constexpr int64_t kCols = 12;
constexpr int64_t kWideRows = 30;
constexpr int64_t kWideCols = 90;

void run_checks() {
  std::vector<double> values(kRows * kCols);
  uint64_t state = 1;
  for (double& value : values) value = uniform_from(&state);
  const bc_matrix x = beamcore::column_major(values.data(), kRows, kCols);
  const double* first_column = values.data();
  std::vector<bc_label> labels(kRows);
  for (int64_t i = 0; i < kRows; ++i) labels[i] = first_column[i] > 0.5 ? BC_CASE : BC_CONTROL;

  const beamcore::BveResult path = beamcore::bve(x, beamcore::row_major(first_column, kRows, 1));
  CHECK(!path.cancelled() && path->n_steps == 10 && path->selected.data[0] == 0);

  // The candidates of a wide table are screened.
  std::vector<double> wide(kWideRows * kWideCols);
  for (double& value : wide) value = uniform_from(&state);
  bc_bve_options components = bc_bve_default_options();
  components.pls.n_components = 4;
  const beamcore::BveResult screened =
      beamcore::bve(beamcore::column_major(wide.data(), kWideRows, kWideCols),
                    beamcore::row_major(wide.data(), kWideRows, 1), components);
  CHECK(screened->n_steps == 10 && screened->selected.data[0] == 0);

  bc_beam_options options = bc_beam_default_options();
  options.normalize = BC_AS_GIVEN;
  options.execution.on_progress = [](const bc_progress* progress, void*) -> int32_t {
    return progress->fraction == 1 ? 1 : 0;
  };
  const beamcore::BeamResult found = beamcore::beam(x, labels.data(), options);
  const bc_found_model& best = found->models[0];
  CHECK(found.cancelled() && found->n_levels == 1 && best.model.terms[0].column == 0);
  const std::vector<double> scores = beamcore::scores(best.model, x);
  CHECK(beamcore::evaluate(scores.data(), labels.data(), labels.data(), kRows).auc == 1);
  CHECK(beamcore::assess({best.model}, x, labels.data(), options)->models[0].fit == best.fit);

  options.k_stop = 0;
  std::string message;
  try {
    beamcore::beam(x, labels.data(), options);
  } catch (const beamcore::Error& error) {
    CHECK(error.status() == BC_INVALID_ARGUMENT);
    message = error.what();
  }
  CHECK(message.rfind("k_stop must be", 0) == 0);
}

}  // namespace

int main() {
  try {
    run_checks();
  } catch (const std::exception& error) {
    record(0, error.what(), __LINE__);
  }
  return n_failures;
}
