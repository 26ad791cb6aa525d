// Ranks samples by continuous scores, one model per SIMD lane.
//
// A model's scores are summed exactly, along the samples. They then become sort keys that carry
// the class in their lowest bit. Short keys fill twice the lanes, and are tried first: they
// either prove the exact order or report a doubt, and only then are exact keys sorted.
#include "kernels/lane_sort.hpp"
#include "kernels/target.hpp"

namespace bc::BC_TARGET {
namespace {

// Sums of a prefix's first features, kept so that its models cost about one column each.
class PartialSums {
 public:
  PartialSums(const RankingRequest& request, const ContinuousColumns& columns)
      : signs_(request.signs),
        columns_(columns),
        length_(request.models.k - 1),
        width_(columns.stride / kLanes<Doubles>),
        ratio_(request.ratio) {}

  void lay_out(Arena& arena) {
    storage_ = arena.take<Doubles>((length_ + 3) * width_);
    sums_ = arena.take<Sides>(length_ + 1);
    prefix_ = arena.take<int32_t>(length_);
  }

  void start() {
    Doubles* zeros = row(length_ + 2);
    for (int64_t i = 0; i < width_; ++i) zeros[i] = Doubles{};
    sums_[0] = {{zeros, zeros}};
  }

  // The sums wait for the first model that needs them.
  void change(int32_t depth, int32_t feature) {
    prefix_[depth] = feature;
    n_summed_ = smaller(n_summed_, depth);
  }

  // Calls `use(scores_at)`, where scores_at(i) gives vector i of the model's scores. The last term
  // is added as they are read.
  template <class Use>
  BC_INLINE void with_scores(int32_t last, Use use) {
    for (; n_summed_ < length_; ++n_summed_) {
      sums_[n_summed_ + 1] = sums_[n_summed_];
      add(sums_[n_summed_ + 1], prefix_[n_summed_], row(n_summed_));
    }
    int64_t depth = length_;
    while (depth > 0 && prefix_[depth - 1] > last) --depth;
    Sides sums = sums_[depth];
    for (; depth < length_; last = prefix_[depth++]) add(sums, last, row(length_ + side_of(last)));

    const Doubles* own = sums.side[side_of(last)];
    const Doubles* other = sums.side[1 - side_of(last)];
    const double* column = columns_.values + last * columns_.stride;
    const double epsilon = columns_.epsilon;
    const auto sum_at = [=](int64_t i) {
      return own[i] + load<Doubles>(column + i * kLanes<Doubles>);
    };
    if (!ratio_) {
      use(sum_at);
    } else if (side_of(last) == 0) {
      use([=](int64_t i) { return ratio_score(sum_at(i), other[i], epsilon); });
    } else {
      use([=](int64_t i) { return ratio_score(other[i], sum_at(i), epsilon); });
    }
  }

 private:
  // A ratio's numerator and its negated denominator. A plain sum uses the first alone.
  struct Sides {
    const Doubles* side[2];
  };

  [[nodiscard]] Doubles* row(int64_t index) const { return storage_ + index * width_; }
  [[nodiscard]] int side_of(int32_t feature) const { return ratio_ && signs_[feature] < 0 ? 1 : 0; }

  void add(Sides& sums, int32_t feature, Doubles* out) const {
    const Doubles*& sum = sums.side[side_of(feature)];
    const Doubles* before = sum;
    const double* column = columns_.values + feature * columns_.stride;
#pragma GCC unroll 2
    for (int64_t i = 0, width = width_; i < width; ++i) {
      out[i] = before[i] + load<Doubles>(column + i * kLanes<Doubles>);
    }
    sum = out;
  }

  const int8_t* signs_;
  ContinuousColumns columns_;
  int64_t length_;
  int64_t width_;
  bool ratio_;
  int32_t* prefix_ = nullptr;
  int32_t n_summed_ = 0;
  Doubles* storage_ = nullptr;
  Sides* sums_ = nullptr;
};

// A double with one bit of its exponent traded for the class. That keeps every digit of scores
// between 1e-153 and 1e153; the input limits rule out larger ones, and smaller ones tie anyway.
struct ExactKeys {
  using Vector = Doubles;
  static constexpr double kPadding = __builtin_inf();
  static constexpr double kSmallest = 0x1p-510;
  static constexpr uint64_t kSignBit = uint64_t{1} << 63U;
  static constexpr uint64_t kExponentShift = uint64_t{512} << 52U;

  template <class ScoresAt>
  BC_INLINE static void stage(ScoresAt scores_at, int64_t block, double /*absent*/, Vector* out) {
    *out = scores_at(block);
  }

  BC_INLINE static Doubles encode(Doubles staged, int32_t is_case) {
    const auto bits = same_bits<Bits>(staged);
    const Doubles size = larger(same_bits<Doubles>(bits & ~kSignBit), Doubles{} + kSmallest);
    return same_bits<Doubles>((bits & kSignBit) | ((same_bits<Bits>(size) - kExponentShift) << 1U) |
                              static_cast<uint64_t>(is_case));
  }

  static Doubles decode(Doubles key) {
    const auto bits = same_bits<Bits>(key);
    return same_bits<Doubles>((bits & kSignBit) | (((bits & ~kSignBit) >> 1U) + kExponentShift));
  }

  static Doubles is_case(Doubles key) {
    return same_bits<Doubles>(-(same_bits<Bits>(key) & 1U) & same_bits<Bits>(Doubles{} + 1));
  }

  explicit ExactKeys(Doubles first) : lowest_(decode(first)) {}

  // Whether `key`, the next in order, starts a group of tied scores.
  auto starts_group(Doubles key) {
    const Doubles score = decode(key);
    const auto starts = score - lowest_ >= kTieTolerance;
    lowest_ = starts ? score : lowest_;
    return starts;
  }

  static bool in_doubt(int /*lane*/) { return false; }

 private:
  Doubles lowest_;
};

// The distance from the score of an all-absent sample, in steps of float32 precision that are
// never finer than the tie tolerance. Zero means that very score, the one common tie in sparse
// data. Any other two keys within kTooClose steps could be tied or not, which is a doubt.
struct ShortKeys {
  using Vector = Ints;
  static constexpr int32_t kPadding = INT32_MAX;
  static constexpr float kOffset = 0x1p-26F;
  static constexpr float kLargest = 0x1p100F;
  static constexpr int32_t kTooClose = 2;
  static constexpr int32_t kBelowAll = -(1 << 30) + 8;
  // With more samples than this, most models have a doubt.
  static constexpr int64_t kMaxSamples = 2048;

  template <class ScoresAt>
  BC_INLINE static void stage(ScoresAt scores_at, int64_t block, double absent, Vector* out) {
    using Half = float __attribute__((vector_size(kVectorBytes / 2)));
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      const Half distance = __builtin_convertvector(scores_at(2 * block + half) - absent, Half);
      __builtin_memcpy(reinterpret_cast<Half*>(out) + half, &distance, sizeof distance);
    }
  }

  BC_INLINE static Ints encode(Ints bits, int32_t is_case) {
    const auto distance = same_bits<Floats>(bits);
    const auto size = same_bits<Ints>(same_bits<Floats>(bits & INT32_MAX) + kOffset);
    const Ints steps = smaller(size, Ints{} + same_bits<int32_t>(kLargest)) -
                       same_bits<int32_t>(kOffset) - (distance != 0);
    const Ints negative = bits >> 31;
    return (steps ^ negative) * 2 + is_case;
  }

  static Ints is_case(Ints key) { return key & 1; }

  explicit ShortKeys(Ints first) : previous_(first >> 1) {}

  Ints starts_group(Ints key) {
    const Ints steps = key >> 1;
    const Ints starts = steps - previous_ > kTooClose;
    doubts_ |= ~starts & (steps | previous_);
    previous_ = steps;
    return starts;
  }

  [[nodiscard]] bool in_doubt(int lane) const { return doubts_[lane] != 0; }

 private:
  Ints previous_;
  Ints doubts_{};
};

// Collects models until the lanes are full, then ranks them together.
template <class Keys>
class LaneRanker {
  using Vector = typename Keys::Vector;
  static constexpr int kCount = kLanes<Vector>;

 public:
  LaneRanker(const RankingRequest& request, Ranking* out, double* thresholds)
      : request_(request),
        n_(request.objective.n_controls + request.objective.n_cases),
        n_blocks_((n_ + kCount - 1) / kCount),
        out_(out),
        thresholds_(thresholds) {}

  void lay_out(Arena& arena) {
    keys_ = arena.take<Vector>(sort_capacity(n_));
    is_case_ = arena.take<int32_t>(n_blocks_ * kCount);
  }

  void start() {
    for (int64_t i = 0; i < sort_capacity(n_); ++i) keys_[i] = Vector{} + Keys::kPadding;
    for (int64_t i = 0; i < n_blocks_ * kCount; ++i)
      is_case_[i] = i >= request_.objective.n_controls ? 1 : 0;
  }

  template <class ScoresAt>
  BC_INLINE void add(int32_t model, ScoresAt scores_at) {
    const Doubles around_absent[] = {scores_at(n_ / kLanes<Doubles>)};
    const double absent = around_absent[0][n_ % kLanes<Doubles>];
    Vector* keys = keys_ + n_waiting_;
#pragma GCC unroll 2
    for (int64_t block = 0, n_blocks = n_blocks_; block < n_blocks; ++block) {
      Keys::stage(scores_at, block, absent, keys + block * kCount);
    }
    waiting_[n_waiting_++] = model;
    if (n_waiting_ == kCount) flush();
  }

  // A model in doubt gets a negative AUC.
  void flush() {
    if (n_waiting_ == 0) return;
    transpose_blocks(keys_, n_, [is_case = is_case_](Vector staged, int64_t sample) {
      return Keys::encode(staged, is_case[sample]);
    });
    for (int64_t i = n_; i < n_blocks_ * kCount; ++i) keys_[i] = Vector{} + Keys::kPadding;
    sort_lanes(keys_, n_);
    if (request_.find_threshold) {
      walk_sorted<true>();
    } else if constexpr (std::is_same_v<Keys, ShortKeys>) {
      sum_ranks();
    } else {
      walk_sorted<false>();
    }
    n_ranked_ += n_waiting_;
    n_waiting_ = 0;
  }

  [[nodiscard]] bool mostly_in_doubt() const { return 2 * n_doubts_ > n_ranked_ + kCount; }

 private:
  // With short keys the only sure tie is at zero, where the controls come first. So the AUC needs
  // only a sum of ranks, and there is a doubt if any other neighbours are close.
  void sum_ranks() {
    const Ints* keys = keys_;
    Ints previous = Ints{} + ShortKeys::kBelowAll;
    Ints cases{};
    Ints sum_of_cases{};
    Ints n_close{};
    Ints n_tied{};
    Ints tied_controls{};
#pragma GCC unroll 2
    for (int64_t i = 0, n = n_; i < n; ++i) {
      const Ints steps = keys[i] >> 1;
      cases += keys[i] & 1;
      sum_of_cases += cases;
      n_close -= steps - previous <= ShortKeys::kTooClose;
      n_tied -= steps == 0;
      tied_controls -= keys[i] == 0;
      previous = steps;
    }
    const auto [metric, fr_penalty, n_controls, n_cases] = request_.objective;
    const Ints losses = sum_of_cases - n_cases * (n_cases + 1) / 2;
    const Ints figures[] = {
        2 * (n_controls * n_cases - losses) - tied_controls * (n_tied - tied_controls),
        n_close > larger(n_tied - 1, Ints{})};
    for (int lane = 0; lane < n_waiting_; ++lane) {
      const bool in_doubt = figures[1][lane] != 0;
      out_[waiting_[lane]].auc =
          in_doubt ? -1 : auc_of<double>(request_.objective, figures[0][lane]);
      n_doubts_ += in_doubt ? 1 : 0;
    }
  }

  // Objectives need doubles, so then short keys are walked in two parts of half the lanes each.
  template <class Part>
  BC_INLINE static Part part_of(Vector counts, int part) {
    if constexpr (std::is_same_v<Part, Vector>) {
      return counts;
    } else {
      const WideDoubles wide = __builtin_convertvector(counts, WideDoubles);
      return load<Doubles>(reinterpret_cast<const Doubles*>(&wide) + part);
    }
  }

  template <bool kFindThreshold>
  void walk_sorted() {
    using Part = std::conditional_t<kFindThreshold, Doubles, Vector>;
    using Walk = RocWalk<Part, Part, kFindThreshold>;
    Walk low(request_.objective);
    Walk high(request_.objective);
    const auto pass = [&](Vector controls, Vector cases) {
      low.pass(part_of<Part>(controls, 0), part_of<Part>(cases, 0));
      if constexpr (kLanes<Part> < kCount)
        high.pass(part_of<Part>(controls, 1), part_of<Part>(cases, 1));
    };
    const Vector* keys = keys_;
    Keys groups(keys[0]);
    Vector seen = Vector{} + 1;
    Vector cases = Keys::is_case(keys[0]);
    Vector controls_passed{};
    Vector cases_passed{};
    for (int64_t i = 1, n = n_; i < n; ++i) {
      const auto starts = groups.starts_group(keys[i]);
      controls_passed = starts ? seen - cases : controls_passed;
      cases_passed = starts ? cases : cases_passed;
      pass(controls_passed, cases_passed);
      seen += 1;
      cases += Keys::is_case(keys[i]);
    }
    pass(seen - cases, cases);
    // Copies, because indexing lanes would keep the originals out of registers.
    const Walk finished[] = {low, high};
    const Keys seen_groups = groups;
    for (int lane = 0; lane < n_waiting_; ++lane) {
      Ranking& ranking = out_[waiting_[lane]];
      ranking = finished[lane / kLanes<Part>].ranking(lane % kLanes<Part>);
      if (seen_groups.in_doubt(lane)) {
        ranking.auc = -1;
        ++n_doubts_;
      }
      if constexpr (std::is_same_v<Keys, ExactKeys>) {
        if (thresholds_ != nullptr) thresholds_[waiting_[lane]] = threshold(ranking, lane);
      }
    }
  }

  // The lowest score that is called a case, or one above the highest.
  [[nodiscard]] double threshold(const Ranking& ranking, int lane) const {
    const int64_t below = ranking.true_negatives + ranking.false_negatives;
    double score = Keys::decode(keys_[smaller(below, n_ - 1)])[lane];
    if (__builtin_fabs(score) == Keys::kSmallest) score = 0;
    return below < n_ ? score : above_highest(score);
  }

  const RankingRequest& request_;
  int64_t n_;
  int64_t n_blocks_;
  Ranking* out_;
  double* thresholds_;
  Vector* keys_ = nullptr;
  int32_t* is_case_ = nullptr;
  int32_t waiting_[kCount] = {};
  int n_waiting_ = 0;
  int64_t n_ranked_ = 0;
  int64_t n_doubts_ = 0;
};

// Ranks the models for which `wanted(model, ranker)` holds.
template <class Keys, class Wanted>
void rank_with(const RankingRequest& request, const ContinuousColumns& columns, Scratch scratch,
               Ranking* out, double* thresholds, Wanted wanted) {
  PartialSums sums(request, columns);
  LaneRanker<Keys> ranker(request, out, thresholds);
  Arena::place(scratch, [&](Arena& arena) {
    sums.lay_out(arena);
    ranker.lay_out(arena);
  });
  sums.start();
  ranker.start();
  for_each_model(
      request.models, [&](int32_t depth, int32_t feature) { sums.change(depth, feature); },
      [&](int32_t model, int32_t last) {
        if (!wanted(model, ranker)) return;
        sums.with_scores(last, [&](auto scores_at) { ranker.add(model, scores_at); });
      });
  ranker.flush();
}

}  // namespace

void rank_continuous(const RankingRequest& request, const ContinuousColumns& columns,
                     Scratch scratch, Ranking* out, double* thresholds) {
  const int64_t n = request.objective.n_controls + request.objective.n_cases;
  const bool try_short_keys = thresholds == nullptr && n <= ShortKeys::kMaxSamples;
  if (try_short_keys) {
    rank_with<ShortKeys>(request, columns, scratch, out, nullptr,
                         [out](int32_t model, const LaneRanker<ShortKeys>& ranker) {
                           out[model].auc = -1;
                           return !ranker.mostly_in_doubt();
                         });
  }
  rank_with<ExactKeys>(request, columns, scratch, out, thresholds,
                       [=](int32_t model, const LaneRanker<ExactKeys>& /*ranker*/) {
                         return !try_short_keys || out[model].auc < 0;
                       });
}

}  // namespace bc::BC_TARGET
