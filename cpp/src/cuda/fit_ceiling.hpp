// What one GPU thread does with one candidate: find a fit that the candidate cannot exceed.
//
// A thread cannot afford to sort. It counts the samples of each class into a few ordered buckets
// and gives the counts to the same RocWalk and FitRule as the CPU. This is plain C++, so that
// machines with no GPU can test it too.
#pragma once

#include <cstdint>
#include <cstring>

#include "core/beam/fit.hpp"
#include "core/beam/set_index.hpp"

namespace bc::gpu {

constexpr int32_t kMaxK = 63;
constexpr int32_t kMaxClassSize = 0xffff;
constexpr int32_t kScoreBuckets = 64;
constexpr int32_t kSampleTile = 8;  // divides kColumnPadding

// Per bucket, the controls in the low half of a word and the cases in the high half. On a GPU a
// block's threads interleave their buckets, so that each has a memory bank to itself.
struct Buckets {
  static constexpr uint32_t kControl = 1;
  static constexpr uint32_t kCase = 1U << 16U;
  uint32_t* first;
  int32_t stride;

  BC_INLINE uint32_t& operator[](int32_t bucket) const { return first[bucket * stride]; }

  // Returns the counts, and leaves the bucket empty for the next candidate.
  [[nodiscard]] BC_INLINE uint32_t take(int32_t bucket) const {
    const uint32_t counts = (*this)[bucket];
    (*this)[bucket] = 0;
    return counts;
  }
  BC_INLINE static int64_t controls(uint32_t counts) { return counts % kCase; }
  BC_INLINE static int64_t cases(uint32_t counts) { return counts / kCase; }
};

// Sorts distances from the all-absent score into buckets, evenly near 0 and by ratio far from it.
// Any values keep the buckets in order; good ones spread the samples.
struct BucketScale {
  double offset;
  uint32_t steps_per_unit;  // times 2^-32
  int32_t zero_bucket;      // holds that very score, and nothing else

  // The high word of a positive double rises with it, about as its logarithm does.
  BC_INLINE static uint32_t high_word(double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return static_cast<uint32_t>(bits >> 32U);
  }

  [[nodiscard]] BC_INLINE uint32_t units(double distance) const {
    return high_word((distance < 0 ? -distance : distance) + offset) - high_word(offset);
  }

  [[nodiscard]] BC_INLINE int32_t bucket(double distance) const {
    const auto steps =
        1 + static_cast<int32_t>((uint64_t{units(distance)} * steps_per_unit) >> 32U);
    const int32_t place = zero_bucket + (distance < 0 ? -steps : steps);
    if (place < 0) return 0;
    return place < kScoreBuckets ? place : kScoreBuckets - 1;
  }
};

// Scores are summed exactly as on the CPU. Within a bucket, and within the tie tolerance, every
// case is then taken to outscore every control, which no metric can lose by.
struct ContinuousCeiling {
  static constexpr bool kIsExact = false;
  const double* values;  // as in ContinuousColumns, with these strides
  int64_t sample_stride;
  int64_t feature_stride;
  const int8_t* signs;
  double epsilon;
  bool ratio;
  BucketScale scale;

  [[nodiscard]] BC_INLINE static int32_t n_buckets() { return kScoreBuckets; }

  template <int kCount>
  BC_INLINE void score(const int32_t* features, int32_t k, int64_t first_sample,
                       double* out) const {
    double negative_sums[kCount] = {};
    for (int t = 0; t < kCount; ++t) out[t] = 0;
    for (int32_t j = 0; j < k; ++j) {
      const double* column = values + features[j] * feature_stride + first_sample * sample_stride;
      if (ratio && signs[features[j]] < 0) {
        for (int t = 0; t < kCount; ++t) negative_sums[t] += column[t * sample_stride];
      } else {
        for (int t = 0; t < kCount; ++t) out[t] += column[t * sample_stride];
      }
    }
    if (!ratio) return;
    for (int t = 0; t < kCount; ++t) out[t] = ratio_score(out[t], negative_sums[t], epsilon);
  }

  template <bool kFindThreshold>
  [[nodiscard]] BC_INLINE double fit(const FitRule& rule, const int32_t* features, int32_t k,
                                     Buckets buckets) const {
    const int32_t n_controls = rule.objective.n_controls;
    const int32_t n = n_controls + rule.objective.n_cases;
    double absent = 0;
    score<1>(features, k, n, &absent);
    for (int32_t first = 0; first < n; first += kSampleTile) {
      double scores[kSampleTile];
      score<kSampleTile>(features, k, first, scores);
      for (int t = 0; t < kSampleTile; ++t) {
        const bool is_case = first + t >= n_controls;
        const double favoured = scores[t] + (is_case ? 2 * kTieTolerance : -2 * kTieTolerance);
        const int32_t bucket =
            scores[t] == absent ? scale.zero_bucket : scale.bucket(favoured - absent);
        if (first + t < n) buckets[bucket] += is_case ? Buckets::kCase : Buckets::kControl;
      }
    }
    RocWalk<int64_t, double, kFindThreshold> walk(rule.objective);
    for (int32_t bucket = 0; bucket < kScoreBuckets; ++bucket) {
      const uint32_t counts = buckets.take(bucket);
      const int64_t controls = walk.controls + Buckets::controls(counts);
      if (bucket != scale.zero_bucket) walk.pass(controls, walk.cases);
      walk.pass(controls, walk.cases + Buckets::cases(counts));
    }
    return rule.ceiling(walk.ranking());
  }

  [[nodiscard]] BC_INLINE static bool needs_threshold(const FitRule& rule) {
    return rule.ceiling_needs_threshold();
  }
};

// Counts up to 2^kPlanes - 1 for 32 samples at once, a binary digit to a word.
template <int kPlanes>
struct BitCounter {
  uint32_t planes[kPlanes] = {};

  BC_INLINE void add(uint32_t ones) {
    for (uint32_t& plane : planes) {
      const uint32_t carry = plane & ones;
      plane ^= ones;
      ones = carry;
    }
  }

  [[nodiscard]] BC_INLINE uint32_t equal_to(uint32_t count) const {
    uint32_t samples = ~0U;
    for (unsigned digit = 0; digit < kPlanes; ++digit) {
      samples &= ((count >> digit) & 1U) != 0 ? planes[digit] : ~planes[digit];
    }
    return samples;
  }
};

BC_INLINE uint32_t count_ones(uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

// The bits of PresenceColumns. Word w of feature f is words[w * n_features + f], and the controls'
// words come before the cases'.
struct PresenceWords {
  const uint32_t* words;
  int32_t n_features;
  int32_t control_words;
  int32_t case_words;
  const int8_t* signs;
  const int32_t* ratio_places;
  int32_t n_places;  // of distinct scores, for a sum too
};

// Prevalence scores have so few values that each gets a bucket, so this ceiling is the fit itself.
template <bool kRatio, int kPlanes>
struct PrevalenceCeiling : PresenceWords {
  static constexpr bool kIsExact = true;

  [[nodiscard]] BC_INLINE int32_t n_buckets() const { return n_places; }

  template <bool kFindThreshold>
  [[nodiscard]] BC_INLINE double fit(const FitRule& rule, const int32_t* features, int32_t k,
                                     Buckets buckets) const {
    // Samples with no count above the line have the lowest score, and are what is left over.
    uint32_t lowest =
        rule.objective.n_controls * Buckets::kControl + rule.objective.n_cases * Buckets::kCase;
    for (int32_t w = 0; w < control_words + case_words; ++w) {
      const uint32_t one = w < control_words ? Buckets::kControl : Buckets::kCase;
      const uint32_t* row = words + int64_t{w} * n_features;
      BitCounter<kPlanes> above;
      BitCounter<kPlanes> below;
      int32_t n_below = 0;
      for (int32_t j = 0; j < k; ++j) {
        const bool is_below = kRatio && signs[features[j]] < 0;
        const uint32_t bits = row[features[j]];
        above.add(is_below ? 0 : bits);
        if constexpr (kRatio) below.add(is_below ? bits : 0);
        n_below += is_below ? 1 : 0;
      }
      for (int32_t p = 1; p < (1 << kPlanes) && p <= k - n_below; ++p) {
        for (int32_t q = 0; q <= n_below; ++q) {
          const uint32_t counts = one * count_ones(above.equal_to(p) & below.equal_to(q));
          buckets[kRatio ? ratio_places[p * (k + 1) + q] : p] += counts;
          lowest -= counts;
        }
      }
    }
    buckets[0] += lowest;
    RocWalk<int64_t, double, kFindThreshold> walk(rule.objective);
    for (int32_t place = 0; place < n_places; ++place) {
      const uint32_t counts = buckets.take(place);
      walk.pass(walk.controls + Buckets::controls(counts), walk.cases + Buckets::cases(counts));
    }
    return rule.fit(walk.ranking());
  }

  [[nodiscard]] BC_INLINE static bool needs_threshold(const FitRule& rule) {
    return rule.needs_threshold();
  }
};

}  // namespace bc::gpu
