// Backward elimination by variable importance in projection (VIP), as in R's plsVarSel::bve_pls.
#pragma once

#include <vector>

#include "core/vip/vip_round.hpp"

namespace bc {

struct VipOutcome {
  Indices calibration_rows;
  std::vector<VipRound> rounds;
  int64_t best_round;
  Indices selected;
  bool cancelled;
};

bc_vip_options default_vip_options();

// Throws Cancelled only if no round was finished.
VipOutcome eliminate_by_vip(const MatrixView& x, const MatrixView& y,
                            const bc_vip_options& options);

}  // namespace bc
