#include <utility>
#include <vector>

#include "beamcore.h"
#include "c_api/guard.hpp"
#include "core/vip_elimination.hpp"

struct bc_vip_result {
  explicit bc_vip_result(bc::VipOutcome found) : outcome(std::move(found)) {
    for (const bc::VipRound& round : outcome.rounds) {
      rounds.push_back(
          {bc::view_of(round.columns), round.n_components, round.error, round.vip.data()});
    }
    path = {bc::view_of(outcome.calibration_rows), static_cast<int64_t>(rounds.size()),
            rounds.data(), outcome.best_round, bc::view_of(outcome.selected)};
  }
  bc::VipOutcome outcome;
  std::vector<bc_vip_round> rounds;
  bc_vip_path path{};
};

bc_vip_options bc_vip_default_options() { return bc::default_vip_options(); }

bc_status bc_vip_run(const bc_matrix* x, const bc_matrix* y, const bc_vip_options* options,
                     bc_vip_result** out) {
  return bc::run_search(out, [&] {
    return bc::eliminate_by_vip(bc::view(x, "X"), bc::view(y, "y"),
                                bc::require(options, "options"));
  });
}

const bc_vip_path* bc_vip_result_path(const bc_vip_result* result) {
  return result != nullptr ? &result->path : nullptr;
}

void bc_vip_result_free(bc_vip_result* result) { delete result; }
