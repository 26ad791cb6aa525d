// One launch: a range of a segment's sets, and how threads share it.
#pragma once

#include <algorithm>
#include <variant>

#include "core/beam/scored.hpp"
#include "cuda/fit_ceiling.hpp"

namespace bc::gpu {

// A warp's threads take neighbouring sets, which share a prefix and read neighbouring memory.
// Each decodes an index once, and then steps through a few sets.
constexpr int32_t kWarpSize = 32;
constexpr int64_t kMostTurns = 64;

// Sets per thread for a launch: more than one only where enough threads remain to fill a GPU.
inline int32_t turns_for(int64_t n_sets) {
  constexpr int64_t kThreadsToFill = int64_t{1} << 20U;
  return static_cast<int32_t>(std::clamp<int64_t>(n_sets / kThreadsToFill, 1, kMostTurns));
}

using Ceiling = std::variant<ContinuousCeiling, PrevalenceCeiling<false, 3>,
                             PrevalenceCeiling<false, 6>, PrevalenceCeiling<true, 4>>;

// All pointers are to the device's memory.
struct Sweep {
  SetIndex sets;
  const int8_t* signs;
  int32_t mixes;
  int64_t first_id;
  FitRule rule;
  int64_t begin;
  int64_t end;
  double floor;
  int32_t n_turns;

  [[nodiscard]] BC_INLINE int64_t n_threads() const {
    const int64_t per_warp = int64_t{kWarpSize} * n_turns;
    return (end - begin + per_warp - 1) / per_warp * kWarpSize;
  }

  // Calls emit(Scored) for each of a thread's models whose ceiling reaches the floor. `buckets`
  // are empty before and after.
  template <bool kFindThreshold, class Method, class Emit>
  BC_INLINE void run_thread(const Method& ceiling, int64_t thread, Buckets buckets,
                            Emit emit) const {
    const int32_t k = sets.k;
    int32_t places[kMaxK];
    int32_t features[kMaxK];
    int64_t index = begin + thread / kWarpSize * kWarpSize * n_turns + thread % kWarpSize;
    for (int32_t turn = 0; turn < n_turns && index < end; ++turn, index += kWarpSize) {
      if (sets.parents != nullptr) {
        if (sets.is_skipped(index)) continue;
        sets.features_of(index, features);
      } else {
        int32_t changed = 0;
        if (turn == 0) {
          sets.subset_places(index, places);
        } else {
          changed = advance(places);
        }
        for (int32_t i = changed; i < k; ++i) features[i] = sets.pool[places[i]];
      }
      if (mixes != kAnySigns && (mixes & sign_mix(count_positive(features, k, signs), k)) == 0)
        continue;
      const double fit = ceiling.template fit<kFindThreshold>(rule, features, k, buckets);
      if (fit >= floor) emit(Scored{fit, first_id + index});
    }
  }

 private:
  // Moves a subset on by kWarpSize in order, and returns the first place that changed.
  BC_INLINE int32_t advance(int32_t* places) const {
    const int32_t last = sets.k - 1;
    int32_t changed = last;
    int32_t left = kWarpSize;
    while (places[last] + left >= sets.pool_size) {
      left -= sets.pool_size - places[last];
      const int32_t first = sets.next_prefix(places);
      changed = first < changed ? first : changed;
    }
    places[last] += left;
    return changed;
  }
};

}  // namespace bc::gpu
