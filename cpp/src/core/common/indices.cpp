#include "core/common/indices.hpp"

#include <algorithm>
#include <numeric>

#include "core/common/error.hpp"

namespace bc {

Indices all_indices(int64_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

Indices checked_indices(const bc_indices& indices, int64_t limit, const std::string& name) {
  if (indices.size < 0 || indices.size > limit || (indices.size > 0 && indices.data == nullptr)) {
    refuse(name, " must point to 0 to ", limit, " indices, but its size is ", indices.size,
           indices.data == nullptr ? " and its pointer null." : ".");
  }
  Indices copy(indices.data, indices.data + indices.size);
  std::vector<bool> seen(limit);
  for (const int64_t index : copy) {
    if (index < 0 || index >= limit)
      refuse(name, " holds ", index, ", outside 0 to ", limit - 1, ".");
    if (seen[index]) refuse(name, " holds ", index, " twice.");
    seen[index] = true;
  }
  return copy;
}

Indices without(const Indices& set, const Indices& removed) {
  Indices rest(set.size());
  rest.erase(
      std::set_difference(set.begin(), set.end(), removed.begin(), removed.end(), rest.begin()),
      rest.end());
  return rest;
}

bool contains(const Indices& set, const Indices& subset) {
  return std::includes(set.begin(), set.end(), subset.begin(), subset.end());
}

Indices places_in(const Indices& set, const Indices& subset) {
  Indices places;
  places.reserve(subset.size());
  int64_t place = 0;
  for (const int64_t index : subset) {
    while (set[place] != index) ++place;
    places.push_back(place);
  }
  return places;
}

}  // namespace bc
