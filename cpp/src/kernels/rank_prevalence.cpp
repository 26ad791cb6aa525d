// Ranks samples by prevalence scores. Such a score is a small count, or a ratio of two, so the
// samples that reach each count are a bit set, and a ROC curve is a few population counts.
#include "kernels/target.hpp"

namespace bc::BC_TARGET {
namespace {

// Word counts that are known when compiling let the inner loops unroll. Zero means any count.
template <int kWordsPerClass>
class Words {
 public:
  explicit Words(const PresenceColumns& columns)
      : controls_(columns.control_words), cases_(columns.case_words) {}
  [[nodiscard]] int64_t controls() const { return kWordsPerClass > 0 ? kWordsPerClass : controls_; }
  [[nodiscard]] int64_t all() const {
    return kWordsPerClass > 0 ? int64_t{2} * kWordsPerClass : controls_ + cases_;
  }

 private:
  int64_t controls_;
  int64_t cases_;
};

struct ClassCounts {
  int64_t controls;
  int64_t cases;
};

template <class Width, class WordAt>
BC_INLINE ClassCounts count_bits(Width words, WordAt word_at) {
  ClassCounts counts{0, 0};
  for (int64_t w = 0; w < words.controls(); ++w)
    counts.controls += __builtin_popcountll(word_at(w));
  for (int64_t w = words.controls(); w < words.all(); ++w) {
    counts.cases += __builtin_popcountll(word_at(w));
  }
  return counts;
}

// For the first d features of a model, and each count c up to d + 1: the samples that reach c.
template <class Width>
class CountStack {
 public:
  CountStack(Width words, int64_t k) : words_(words), k_(k) {}

  void lay_out(Arena& arena) { sets_ = arena.take<uint64_t>(offset(k_ + 1)); }

  void start(const Objective& objective) {
    for (int64_t depth = 0; depth <= k_; ++depth) {
      uint64_t* everyone = sets_ + offset(depth);
      uint64_t* nobody = everyone + (depth + 1) * words_.all();
      for (int64_t w = 0; w < words_.all(); ++w) {
        const int64_t left = w < words_.controls()
                                 ? objective.n_controls - 64 * w
                                 : objective.n_cases - 64 * (w - words_.controls());
        everyone[w] = left >= 64 ? ~uint64_t{0} : (uint64_t{1} << larger(left, int64_t{0})) - 1;
        nobody[w] = 0;
      }
    }
  }

  [[nodiscard]] const uint64_t* reaching(int64_t depth, int64_t count) const {
    return sets_ + offset(depth) + count * words_.all();
  }

  // Makes depth + 1 from `depth` and one more feature.
  BC_INLINE void push(int64_t depth, const uint64_t* __restrict feature) {
    const int64_t width = words_.all();
    const uint64_t* __restrict from = sets_ + offset(depth);
    uint64_t* __restrict to = sets_ + offset(depth + 1);
    for (int64_t count = 0; count <= depth; ++count, from += width) {
      to += width;
      for (int64_t w = 0; w < width; ++w) to[w] = from[width + w] | (from[w] & feature[w]);
    }
  }

 private:
  [[nodiscard]] int64_t offset(int64_t depth) const {
    return depth * (depth + 3) / 2 * words_.all();
  }

  Width words_;
  int64_t k_;
  uint64_t* sets_ = nullptr;
};

template <bool kFindThreshold, class Width>
void rank_sums(const RankingRequest& request, const PresenceColumns& columns, Width words,
               Scratch scratch, Ranking* out) {
  const int64_t k = request.models.k;
  const Objective objective = request.objective;
  const uint64_t* features = columns.words;
  CountStack<Width> stack(words, k);
  Arena::place(scratch, [&](Arena& arena) { stack.lay_out(arena); });
  stack.start(objective);
  for_each_model(
      request.models,
      [&](const int32_t* prefix, int32_t unchanged) {
        for (int64_t depth = unchanged; depth < k - 1; ++depth) {
          stack.push(depth, features + prefix[depth] * words.all());
        }
      },
      [&](int32_t model, int32_t last) {
        const uint64_t* feature = features + last * words.all();
        const uint64_t* lower = stack.reaching(k - 1, 0);
        RocWalk<int64_t, double, kFindThreshold> walk(objective);
        for (int64_t count = 0; count < k; ++count, lower += words.all()) {
          const ClassCounts above = count_bits(
              words, [&](int64_t w) { return lower[words.all() + w] | (lower[w] & feature[w]); });
          walk.pass(objective.n_controls - above.controls, objective.n_cases - above.cases);
        }
        walk.pass(objective.n_controls, objective.n_cases);
        out[model] = walk.ranking();
      });
}

template <bool kFindThreshold, class Width>
void rank_ratios(const RankingRequest& request, const PresenceColumns& columns, Width words,
                 Scratch scratch, Ranking* out) {
  const int64_t k = request.models.k;
  CountStack<Width> above(words, k);
  CountStack<Width> below(words, k);
  ClassCounts* at_place = nullptr;
  Arena::place(scratch, [&](Arena& arena) {
    above.lay_out(arena);
    below.lay_out(arena);
    at_place = arena.take<ClassCounts>(columns.n_ratio_places);
  });
  above.start(request.objective);
  below.start(request.objective);
  for (int32_t place = 0; place < columns.n_ratio_places; ++place) at_place[place] = {0, 0};

  struct Depths {
    int64_t above;
    int64_t below;
  };
  const auto add = [&](Depths& depths, int32_t feature, bool is_new) {
    const bool positive = request.signs[feature] > 0;
    int64_t& depth = positive ? depths.above : depths.below;
    if (is_new) (positive ? above : below).push(depth, columns.words + feature * words.all());
    ++depth;
  };
  Depths of_prefix{0, 0};
  for_each_model(
      request.models,
      [&](const int32_t* prefix, int32_t unchanged) {
        of_prefix = {0, 0};
        for (int64_t i = 0; i < k - 1; ++i) add(of_prefix, prefix[i], i >= unchanged);
      },
      [&](int32_t model, int32_t last) {
        Depths depths = of_prefix;
        add(depths, last, true);
        for (int64_t p = 0; p <= depths.above; ++p) {
          const uint64_t* top = above.reaching(depths.above, p);
          for (int64_t q = 0; q <= depths.below; ++q) {
            const uint64_t* bottom = below.reaching(depths.below, q);
            const ClassCounts cell = count_bits(words, [&](int64_t w) {
              return (top[w] ^ top[words.all() + w]) & (bottom[w] ^ bottom[words.all() + w]);
            });
            ClassCounts& total = at_place[columns.ratio_places[p * (k + 1) + q]];
            total = {total.controls + cell.controls, total.cases + cell.cases};
          }
        }
        RocWalk<int64_t, double, kFindThreshold> walk(request.objective);
        for (int32_t place = 0; place < columns.n_ratio_places; ++place) {
          walk.pass(walk.controls + at_place[place].controls, walk.cases + at_place[place].cases);
          at_place[place] = {0, 0};
        }
        out[model] = walk.ranking();
      });
}

template <int kWordsPerClass>
void rank_with(const RankingRequest& request, const PresenceColumns& columns, Scratch scratch,
               Ranking* out) {
  if constexpr (kWordsPerClass > 0) {
    if (columns.control_words != kWordsPerClass || columns.case_words != kWordsPerClass) {
      rank_with<kWordsPerClass - 1>(request, columns, scratch, out);
      return;
    }
  }
  using Width = Words<kWordsPerClass>;
  const auto rank =
      request.ratio
          ? (request.find_threshold ? rank_ratios<true, Width> : rank_ratios<false, Width>)
          : (request.find_threshold ? rank_sums<true, Width> : rank_sums<false, Width>);
  rank(request, columns, Width(columns), scratch, out);
}

}  // namespace

void rank_prevalence(const RankingRequest& request, const PresenceColumns& columns, Scratch scratch,
                     Ranking* out) {
  rank_with<kUnrolledWords>(request, columns, scratch, out);
}

}  // namespace bc::BC_TARGET
