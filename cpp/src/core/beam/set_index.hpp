// Numbers a level's feature sets, so that a candidate is stored, or sent to a GPU, as an integer.
#pragma once

#include <cstdint>

#include "kernels/roc.hpp"

namespace bc {

// Which signs a set has, as flags.
enum SignMix : int32_t { kAllPositive = 1, kAllNegative = 2, kMixed = 4, kAnySigns = 7 };

BC_INLINE int32_t count_positive(const int32_t* features, int64_t n, const int8_t* signs) {
  int32_t count = 0;
  for (int64_t i = 0; i < n; ++i) count += signs[features[i]] > 0 ? 1 : 0;
  return count;
}

BC_INLINE SignMix sign_mix(int32_t n_positive, int32_t k) {
  if (n_positive == k) return kAllPositive;
  return n_positive == 0 ? kAllNegative : kMixed;
}

// With no parents: the k-subsets of the pool that hold its first n_forced features, in
// lexicographic order.
// With parents: set number i is parent i / pool_size with the pool's feature i % pool_size, and
// is skipped where that repeats a feature or an earlier set.
struct SetIndex {
  int32_t k;
  int32_t n_forced;
  int32_t pool_size;
  int64_t size;
  const int32_t* pool;       // ascending
  const int64_t* binomials;  // C(r + j, j + 1) at j * (pool_size - k + 1) + r
  const int32_t* parents;    // k - 1 ascending features each
  const uint64_t* skipped;   // a bit per set

  [[nodiscard]] BC_INLINE bool is_skipped(int64_t index) const {
    return parents != nullptr && ((skipped[index / 64] >> (index % 64)) & 1U) != 0;
  }

  // The places in the pool of a subset's members, by the combinatorial number system.
  BC_INLINE void subset_places(int64_t index, int32_t* places) const {
    const int64_t width = pool_size - k + 1;
    int64_t from_end = size - 1 - index;
    for (int32_t i = 0; i < n_forced; ++i) places[i] = i;
    for (int32_t i = n_forced; i < k; ++i) {
      const int64_t* row = binomials + (k - 1 - i) * width;
      int64_t r = 0;
      for (int64_t span = width; span > 1; span -= span / 2) {
        r += row[r + span / 2] <= from_end ? span / 2 : 0;
      }
      from_end -= row[r];
      places[i] = static_cast<int32_t>(width - 1 - r) + i;
    }
  }

  // Moves the first k - 1 places on to the next prefix, and returns the first that changed.
  // There must be a next prefix.
  BC_INLINE int32_t next_prefix(int32_t* places) const {
    int32_t first = k - 2;
    while (places[first] == pool_size - k + first) --first;
    ++places[first];
    for (int32_t i = first + 1; i < k; ++i) places[i] = places[i - 1] + 1;
    return first;
  }

  // A parent with one more feature.
  struct Child {
    const int32_t* parent;
    int32_t added;
    int32_t k;

    // In ascending order.
    BC_INLINE int32_t operator[](int32_t i) const {
      const int32_t least = i > 0 && parent[i - 1] > added ? parent[i - 1] : added;
      return i < k - 1 && parent[i] < least ? parent[i] : least;
    }
  };
  [[nodiscard]] BC_INLINE Child child(int64_t index) const {
    return {parents + index / pool_size * (k - 1), pool[index % pool_size], k};
  }

  // Writes a set's k features in ascending order.
  BC_INLINE void features_of(int64_t index, int32_t* features) const {
    if (parents == nullptr) {
      subset_places(index, features);
      for (int32_t i = 0; i < k; ++i) features[i] = pool[features[i]];
      return;
    }
    const Child set = child(index);
    for (int32_t i = 0; i < set.k; ++i) features[i] = set[i];
  }
};

}  // namespace bc
