// Ranks samples by continuous scores, one model per SIMD lane.
//
// Short keys fill twice the lanes, and are tried first: they either prove the exact order or report
// a doubt, and only then are exact keys sorted.
#include "kernels/lane_sort.hpp"
#include "kernels/partial_sums.hpp"
#include "kernels/sort_keys.hpp"
#include "kernels/target.hpp"

namespace bc::BC_TARGET {
namespace {

// With more samples than this, most models have a doubt.
constexpr int64_t kMostForShortKeys = 2048;

// What a sample with the score of an all-absent one adds to a count of both classes.
constexpr int32_t kAbsentControl = 1;
constexpr int32_t kAbsentCase = 1 << 16;

struct RankSums {
  Ints twice_wins;
  Ints n_doubts;  // neighbours that are close, other than those tied at zero
};

// Of sorted short keys. Their only sure tie is at zero, where the controls come first.
RankSums sum_ranks(const Ints* keys, Ints absent, const Objective& objective) {
  const auto [metric, fr_penalty, n_controls, n_cases] = objective;
  Ints cases = keys[0] & 1;
  Ints sum_of_cases = cases;
  Ints n_close = Ints{} + (n_controls + n_cases - 1);
#pragma GCC unroll 2
  for (int64_t i = 1; i < n_controls + n_cases; ++i) {
    cases += keys[i] & 1;
    sum_of_cases += cases;
    // True is -1. A gap so wide that it wraps round stays a doubt, which is safe.
    const Unsigneds gap = same_bits<Unsigneds>(keys[i]) - same_bits<Unsigneds>(keys[i - 1]);
    n_close += same_bits<Ints>(gap) > ShortKeys::kTooClose;
  }
  const Ints losses = sum_of_cases - n_cases * (n_cases + 1) / 2;
  const Ints tied_controls = absent % kAbsentCase;
  const Ints tied_cases = absent / kAbsentCase;
  return {2 * (n_controls * n_cases - losses) - tied_controls * tied_cases,
          n_close - larger(tied_controls + tied_cases - 1, Ints{})};
}

// Collects models until the lanes are full, then ranks them together.
template <class Keys>
class LaneRanker {
  using Vector = typename Keys::Vector;
  static constexpr int kCount = kLanes<Vector>;
  static constexpr bool kIsShort = std::is_same_v<Keys, ShortKeys>;

 public:
  LaneRanker(const RankingRequest& request, PartialSums& sums, Ranking* out, double* thresholds)
      : request_(request),
        sums_(sums),
        n_(request.objective.n_controls + request.objective.n_cases),
        n_blocks_((n_ + kCount - 1) / kCount),
        out_(out),
        thresholds_(thresholds) {}

  void lay_out(Arena& arena) {
    keys_ = arena.take<Vector>(sort_capacity(n_));
    roles_ = arena.take<Role>(n_blocks_ * kCount);
  }

  void start() {
    for (int64_t i = 0; i < sort_capacity(n_); ++i) keys_[i] = Vector{} + Keys::kPadding;
    for (int64_t i = 0; i < n_blocks_ * kCount; ++i)
      roles_[i] = i < request_.objective.n_controls ? Role{0, kAbsentControl}
                                                    : Role{1, i < n_ ? kAbsentCase : 0};
  }

  BC_INLINE void add(int32_t model, int32_t last) {
    sums_.with_scores(last, [this](auto scores_at) { this->stage(scores_at); });
    waiting_[n_waiting_++] = model;
    if (n_waiting_ == kCount) flush();
  }

  // A model in doubt gets a negative AUC.
  void flush() {
    if (n_waiting_ == 0) return;
    Ints absent{};
    transpose_blocks(keys_, n_, [&, roles = roles_](Vector staged, int64_t sample) {
      if constexpr (kIsShort) absent += (Keys::size_of(staged) == 0) & roles[sample].if_absent;
      return Keys::encode(staged, roles[sample].is_case);
    });
    for (int64_t i = n_; i < n_blocks_ * kCount; ++i) keys_[i] = Vector{} + Keys::kPadding;
    sort_lanes(keys_, n_);
    if constexpr (kIsShort) {
      rank_by_short_keys(absent);
    } else if (request_.find_threshold) {
      walk_sorted<true>();
    } else {
      walk_sorted<false>();
    }
    n_ranked_ += n_waiting_;
    n_waiting_ = 0;
  }

  [[nodiscard]] bool mostly_in_doubt() const { return 2 * n_doubts_ > n_ranked_ + kCount; }

 private:
  struct Role {
    int32_t is_case;
    int32_t if_absent;
  };

  template <class ScoresAt>
  BC_INLINE void stage(ScoresAt scores_at) {
    const double absent = absent_score(scores_at, n_);
    if (kIsShort && absent == 0) {  // as it mostly is, and then nothing is subtracted
      stage(scores_at, 0);
    } else {
      stage(scores_at, absent);
    }
  }

  template <class ScoresAt>
  BC_INLINE void stage(ScoresAt scores_at, double absent) {
    Vector* keys = keys_ + n_waiting_;
#pragma GCC unroll 2
    for (int64_t block = 0, n_blocks = n_blocks_; block < n_blocks; ++block) {
      Keys::stage(scores_at, block, absent, keys + block * kCount);
    }
  }

  void rank_by_short_keys(Ints absent) {
    const RankSums sums = sum_ranks(keys_, absent, request_.objective);
    if (request_.find_threshold) walk_sorted<true>();
    for (int lane = 0; lane < n_waiting_; ++lane) {
      double& auc = out_[waiting_[lane]].auc;
      if (!request_.find_threshold) auc = auc_of<double>(request_.objective, sums.twice_wins[lane]);
      if (sums.n_doubts[lane] == 0) continue;
      auc = -1;
      ++n_doubts_;
    }
  }

  // Objectives need doubles, so then short keys are walked in two parts of half the lanes each.
  template <class Part>
  BC_INLINE static Part part_of(Vector counts, int part) {
    if constexpr (std::is_same_v<Part, Vector>) {
      return counts;
    } else {
      using Half = int32_t __attribute__((vector_size(kVectorBytes / 2)));
      return __builtin_convertvector(half_of<Half>(counts, part), Doubles);
    }
  }

  template <bool kFindThreshold>
  void walk_sorted() {
    using Part = std::conditional_t<kFindThreshold, Doubles, Vector>;
    using Walk = RocWalk<Part, Part, kFindThreshold>;
    Walk low(request_.objective);
    Walk high(request_.objective);
    const auto pass = [&](Vector controls, Vector cases) __attribute__((always_inline)) {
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
    for (int lane = 0; lane < n_waiting_; ++lane) {
      Ranking& ranking = out_[waiting_[lane]];
      ranking = finished[lane / kLanes<Part>].ranking(lane % kLanes<Part>);
      if constexpr (!kIsShort) {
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
  PartialSums& sums_;
  int64_t n_;
  int64_t n_blocks_;
  Ranking* out_;
  double* thresholds_;
  Vector* keys_ = nullptr;
  Role* roles_ = nullptr;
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
  LaneRanker<Keys> ranker(request, sums, out, thresholds);
  Arena::place(scratch, [&](Arena& arena) {
    sums.lay_out(arena);
    ranker.lay_out(arena);
  });
  sums.start();
  ranker.start();
  for_each_model(
      request.models, [&](int32_t depth, int32_t feature) { sums.change(depth, feature); },
      [&](int32_t model, int32_t last) {
        if (wanted(model, ranker)) ranker.add(model, last);
      });
  ranker.flush();
}

}  // namespace

void rank_continuous(const RankingRequest& request, const ContinuousColumns& columns,
                     Scratch scratch, Ranking* out, double* thresholds) {
  const int64_t n = request.objective.n_controls + request.objective.n_cases;
  const bool try_short_keys = thresholds == nullptr && n <= kMostForShortKeys;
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
