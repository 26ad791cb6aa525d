// Lists of rows or columns.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "beamcore/types.h"

namespace bc {

using Indices = std::vector<int64_t>;

Indices all_indices(int64_t count);
// The arguments of these three ascend.
Indices without(const Indices& set, const Indices& removed);
bool contains(const Indices& set, const Indices& subset);
Indices places_in(const Indices& set, const Indices& subset);
// Refuses an index outside [0, limit).
Indices checked_indices(const bc_indices& indices, int64_t limit, const std::string& name);
inline int64_t count_of(const Indices& indices) { return static_cast<int64_t>(indices.size()); }
inline bc_indices view_of(const Indices& indices) {
  return {indices.data(), static_cast<int64_t>(indices.size())};
}

}  // namespace bc
