// Finds, for each model, a ranking that its continuous scores cannot beat, without sorting them.
//
// The samples are counted into ordered buckets. Within a bucket, and within the tie tolerance,
// every case is taken to outscore every control. Only the tie at the all-absent score is kept as a
// tie.
#include "kernels/partial_sums.hpp"
#include "kernels/sort_keys.hpp"
#include "kernels/target.hpp"

namespace bc::BC_TARGET {
namespace {

constexpr int kCount = kLanes<Ints>;

// Buckets are even near the all-absent score, and grow by ratio beyond the typical distance from
// it. Any scale keeps them in order. A good one spreads the samples, which tightens the bound.
struct Scale {
  float offset;
  int32_t shift;
  int32_t first;
  int32_t last;

  // From a sample of the distances.
  Scale(const Ints* distances, int n_vectors, int32_t most_buckets) {
    constexpr int kMantissaBits = 23;
    Ints exponents{};
    Ints n_present{};
    for (int i = 0; i < n_vectors; ++i) {
      exponents += (distances[i] & INT32_MAX) >> kMantissaBits;
      n_present -= (distances[i] & INT32_MAX) != 0;
    }
    const int32_t typical = reduce(exponents, kSum) / larger(reduce(n_present, kSum), 1);
    offset = smaller(larger(same_bits<float>(typical << kMantissaBits), kLeastOffset), kMostOffset);
    Ints lowest = steps(distances[0]);
    Ints highest = lowest;
    for (int i = 1; i < n_vectors; ++i) {
      lowest = smaller(lowest, steps(distances[i]));
      highest = larger(highest, steps(distances[i]));
    }
    const int64_t low = reduce(lowest, [](int32_t a, int32_t b) { return smaller(a, b); });
    const int64_t high = reduce(highest, [](int32_t a, int32_t b) { return larger(a, b); });
    shift = kLeastShift;
    while ((high >> shift) - (low >> shift) + 2 > most_buckets) ++shift;
    first = static_cast<int32_t>(low >> shift);
    last = static_cast<int32_t>(high >> shift) + 1;
  }

  // The all-absent score is in the middle of its bucket, with everything that could tie with it.
  [[nodiscard]] BC_INLINE Ints bucket(Ints distance, Ints is_case) const {
    const Ints favoured = steps(distance) + (is_case & kTieSteps) + (1 << (shift - 1));
    return smaller(larger(favoured >> shift, Ints{} + first), Ints{} + last) - first;
  }

 private:
  // With this offset or more, tied scores are at most kTieSteps apart.
  static constexpr float kLeastOffset = 0x1p-26F;
  static constexpr int32_t kTieSteps = 2;
  static constexpr float kMostOffset = 0x1p100F;
  static constexpr int32_t kLeastShift = 4;
  static constexpr auto kSum = [](int32_t a, int32_t b) { return a + b; };

  template <class Join>
  static int32_t reduce(Ints values, Join join) {
    int32_t result = values[0];
    for (int lane = 1; lane < kCount; ++lane) result = join(result, values[lane]);
    return result;
  }

  [[nodiscard]] BC_INLINE Ints steps(Ints distance) const {
    const Ints size = same_bits<Ints>(same_bits<Floats>(distance & INT32_MAX) + offset) -
                      same_bits<int32_t>(offset);
    return distance < 0 ? -size : size;
  }
};

class BucketRanker {
 public:
  explicit BucketRanker(const RankingRequest& request)
      : request_(request),
        n_(request.objective.n_controls + request.objective.n_cases),
        n_vectors_((n_ + kCount - 1) / kCount),
        n_buckets_(
            static_cast<int32_t>(smaller<int64_t>(larger<int64_t>(n_ / 2, 16), kMostBuckets))) {}

  void lay_out(Arena& arena) { counts_ = arena.take<int32_t>(2 * int64_t{n_buckets_ + kCount}); }

  template <class ScoresAt>
  BC_INLINE Ranking bound(ScoresAt scores_at) {
    const double absent = absent_score(scores_at, n_);
    Ints sample[kSampled];
    for (int i = 0; i < kSampled; ++i)
      ShortKeys::stage(scores_at, i * larger<int64_t>(n_vectors_ - 1, 1) / kSampled, absent,
                       sample + i);
    const Scale scale(sample, kSampled, n_buckets_);
    count(scores_at, absent, scale);
    const int32_t of_absent = scale.bucket(Ints{}, Ints{})[0];
    return request_.find_threshold ? walk<true>(scale.last - scale.first, of_absent)
                                   : walk<false>(scale.last - scale.first, of_absent);
  }

 private:
  static constexpr int kSampled = 256 / kCount;
  static constexpr int64_t kMostBuckets = 3072;  // their counts stay in the first cache
  static constexpr int64_t kVectorsAtOnce = 32;

  // All-absent samples go to a slot per lane, after the buckets. On one slot they would queue.
  template <class ScoresAt>
  BC_INLINE void count(ScoresAt scores_at, double absent, const Scale scale) {
    int32_t* counts = counts_;
    for (int32_t i = 0, end = 2 * (n_buckets_ + kCount); i < end; ++i) counts[i] = 0;
    Ints sample{};
    for (int lane = 0; lane < kCount; ++lane) sample[lane] = lane;
    const Ints spare = sample + n_buckets_;
    const int32_t n_controls = request_.objective.n_controls;
    for (int64_t first = 0; first < n_vectors_; first += kVectorsAtOnce) {
      Ints slots[kVectorsAtOnce];
      const int64_t length = smaller(kVectorsAtOnce, n_vectors_ - first);
      for (int64_t i = 0; i < length; ++i)
        ShortKeys::stage(scores_at, first + i, absent, slots + i);
      for (int64_t i = 0; i < length; ++i, sample += kCount) {
        const Ints is_case = sample >= n_controls;
        slots[i] =
            2 * ((slots[i] & INT32_MAX) == 0 ? spare : scale.bucket(slots[i], is_case)) - is_case;
      }
      const auto* slot = reinterpret_cast<const int32_t*>(slots);
#pragma GCC unroll 8
      for (int64_t i = 0, end = smaller(length * kCount, n_ - first * kCount); i < end; ++i)
        ++counts[slot[i]];
    }
  }

  template <bool kFindThreshold>
  [[nodiscard]] Ranking walk(int32_t last, int32_t of_absent) const {
    RocWalk<int64_t, double, kFindThreshold> roc(request_.objective);
    const auto pass = [&](int64_t bucket) __attribute__((always_inline)) {
      roc.pass_controls_first(counts_[2 * bucket], counts_[2 * bucket + 1]);
    };
    for (int64_t bucket = 0; bucket < of_absent; ++bucket) pass(bucket);
    roc.pass_controls_first(counts_[2 * int64_t{of_absent}], 0);
    int64_t controls = roc.controls;
    int64_t cases = roc.cases;
    for (int64_t slot = n_buckets_; slot < n_buckets_ + kCount; ++slot) {
      controls += counts_[2 * slot];
      cases += counts_[2 * slot + 1];
    }
    roc.pass(controls, cases);
    roc.pass_controls_first(0, counts_[2 * int64_t{of_absent} + 1]);
    for (int64_t bucket = of_absent + 1; bucket <= last; ++bucket) pass(bucket);
    return roc.ranking();
  }

  const RankingRequest& request_;
  int64_t n_;
  int64_t n_vectors_;
  int32_t n_buckets_;
  int32_t* counts_ = nullptr;  // of each bucket, the controls and then the cases
};

}  // namespace

void bound_continuous(const RankingRequest& request, const ContinuousColumns& columns,
                      Scratch scratch, Ranking* out) {
  PartialSums sums(request, columns);
  BucketRanker ranker(request);
  Arena::place(scratch, [&](Arena& arena) {
    sums.lay_out(arena);
    ranker.lay_out(arena);
  });
  sums.start();
  for_each_model(
      request.models, [&](int32_t depth, int32_t feature) { sums.change(depth, feature); },
      [&](int32_t model, int32_t last) {
        sums.with_scores(last, [&](auto scores_at) { out[model] = ranker.bound(scores_at); });
      });
}

}  // namespace bc::BC_TARGET
