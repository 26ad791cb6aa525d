#pragma once

#include <vector>

#include "core/beam/values.hpp"

namespace bc {

// See bc_split_folds. `setting` names the count in a message.
std::vector<int32_t> split_folds(const Classes& classes, const int64_t* strata, int32_t n_folds,
                                 uint64_t seed, const char* setting);

}  // namespace bc
