// Ranks samples by prevalence scores. Such a score is a small count, or a ratio of two, so the
// samples that reach each count are a bit set, and a ROC curve is a few population counts.
// Four models are counted together, so that each can have a lane in the walk along its curve.
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "kernels/target.hpp"

namespace bc::BC_TARGET {
namespace {

constexpr int kTogether = 4;
// Even words are of controls, and odd ones of cases.
using Block = uint64_t __attribute__((vector_size(8 * kBlockWords)));
using Counts = int32_t __attribute__((vector_size(4 * kTogether)));
using Reals = double __attribute__((vector_size(8 * kTogether)));

BC_INLINE Block count_bits(Block bits) {
#ifdef __AVX2__
  const __m256i by_nibble =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const auto look_up = [by_nibble](Block nibbles) {
    return _mm256_shuffle_epi8(by_nibble, same_bits<__m256i>(nibbles & 0x0f0f0f0f0f0f0f0fU));
  };
  return same_bits<Block>(_mm256_sad_epu8(look_up(bits) + look_up(bits >> 4U), __m256i{}));
#else
  bits -= (bits >> 1U) & 0x5555555555555555U;
  bits = (bits & 0x3333333333333333U) + ((bits >> 2U) & 0x3333333333333333U);
  bits = (bits + (bits >> 4U)) & 0x0f0f0f0f0f0f0f0fU;
  for (unsigned shift = 8; shift < 64; shift *= 2) bits += bits >> shift;
  return bits & 0x7fU;
#endif
}

template <class Lanes>
BC_INLINE Lanes converted(Counts counts) {
  return __builtin_convertvector(counts, Lanes);
}

struct ClassCounts {
  Counts controls;
  Counts cases;
};

// Counts the bits of block_at(model, b) over `width` blocks, for each of the four models.
template <class BlockAt>
BC_INLINE ClassCounts count_together(int64_t width, BlockAt block_at) {
  using Halves = int32_t __attribute__((vector_size(sizeof(Block))));
  Block sums[kTogether] = {};
  for (int64_t b = 0; b < width; ++b) {
#pragma GCC unroll 4
    for (int model = 0; model < kTogether; ++model) sums[model] += count_bits(block_at(model, b));
  }
  const auto first = same_bits<Halves>(sums[0] | (sums[1] << 32U));
  const auto second = same_bits<Halves>(sums[2] | (sums[3] << 32U));
  const Halves totals = shuffled<0, 1, 2, 3, 8, 9, 10, 11>(first, second) +
                        shuffled<4, 5, 6, 7, 12, 13, 14, 15>(first, second);
  const Halves by_class = shuffled<0, 1, 4, 5, 2, 3, 6, 7>(totals, totals);
  return {half_of<Counts>(by_class, 0), half_of<Counts>(by_class, 1)};
}

// A row has, for each count c from 0, the samples that reach c. After d features only the counts
// up to d are reached, and the set for d + 1 is empty. kWidth is 0 for any number of blocks.
template <int kWidth>
class CountRows {
 public:
  CountRows(const PresenceColumns& columns, int64_t k) : columns_(columns), k_(k) {}

  void lay_out(Arena& arena, int64_t n_rows) { rows_ = arena.take<Block>(n_rows * row_size()); }

  // Makes row `index` ready to be the one after `depth` features.
  void start(int64_t index, int64_t depth) {
    Block* sets = row(index);
    for (int64_t b = 0; b < width(); ++b) {
      sets[b] = load<Block>(columns_.samples + b * kBlockWords);
      sets[(depth + 1) * width() + b] = Block{};
    }
  }

  [[nodiscard]] int64_t width() const { return kWidth > 0 ? kWidth : columns_.n_blocks; }
  [[nodiscard]] Block* row(int64_t index) const { return rows_ + index * row_size(); }
  [[nodiscard]] Block feature_block(int32_t feature, int64_t b) const {
    return load<Block>(columns_.words + (feature * width() + b) * kBlockWords);
  }

  // Makes `to` from one more feature and `from`, the row after `depth` of them.
  BC_INLINE void extend(const Block* __restrict from, int64_t depth, int32_t feature,
                        Block* __restrict to) const {
    const int64_t step = width();
    for (int64_t b = 0; b < step; ++b) {
      const Block present = feature_block(feature, b);
      for (int64_t i = b; i <= depth * step + b; i += step)
        to[i + step] = from[i + step] | (from[i] & present);
    }
  }

 private:
  [[nodiscard]] int64_t row_size() const { return (k_ + 2) * width(); }

  PresenceColumns columns_;
  int64_t k_;
  Block* rows_ = nullptr;
};

template <bool kFindThreshold, int kWidth>
void rank_sums(const RankingRequest& request, const PresenceColumns& columns, Scratch scratch,
               Ranking* out) {
  const int64_t k = request.models.k;
  const Objective objective = request.objective;
  // A row for each depth of a prefix. Whole prefixes take turns in the last four, since the models
  // that are counted together may each have their own.
  CountRows<kWidth> rows(columns, k);
  Arena::place(scratch, [&](Arena& arena) { rows.lay_out(arena, k - 1 + kTogether); });
  for (int64_t index = 0; index < k - 1 + kTogether; ++index)
    rows.start(index, smaller(index, k - 1));

  // Whole numbers are quicker, and hold the pairs of one block.
  using Lanes = std::conditional_t<kWidth == 1 && !kFindThreshold, Counts, Reals>;
  const int64_t width = rows.width();
  const Counts n_controls = Counts{} + objective.n_controls;
  const Counts n_cases = Counts{} + objective.n_cases;
  const Block* current = rows.row(k - 1);
  // Spare lanes of the last group repeat whatever they held.
  const Block* prefixes[kTogether] = {current, current, current, current};
  int32_t lasts[kTogether] = {};
  const auto rank_together = [&](int32_t first, int32_t count) __attribute__((always_inline)) {
    RocWalk<Lanes, Reals, kFindThreshold> walk(objective);
    for (int64_t lower = 0; lower < k * width; lower += width) {
      const ClassCounts above = count_together(width, [&](int model, int64_t b) {
        const Block* sets = prefixes[model] + lower + b;
        return sets[width] | (sets[0] & rows.feature_block(lasts[model], b));
      });
      walk.pass(converted<Lanes>(n_controls - above.controls),
                converted<Lanes>(n_cases - above.cases));
    }
    walk.pass(converted<Lanes>(n_controls), converted<Lanes>(n_cases));
    walk.write_lanes(count, out + first);
  };
  uint32_t n_prefixes = 0;
  int32_t n_models = 0;
  for_each_model(
      request.models,
      [&](int64_t depth, int32_t feature) {
        const bool is_whole = depth == k - 2;
        n_prefixes += is_whole ? 1 : 0;
        Block* row = rows.row(depth + 1 + (is_whole ? n_prefixes % kTogether : 0));
        rows.extend(rows.row(depth), depth, feature, row);
        current = row;
      },
      [&](int32_t model, int32_t last) {
        lasts[model & (kTogether - 1)] = last;
        prefixes[model & (kTogether - 1)] = current;
        n_models = model + 1;
        if ((n_models & (kTogether - 1)) == 0) rank_together(n_models - kTogether, kTogether);
      });
  if (const int32_t rest = n_models % kTogether; rest > 0) rank_together(n_models - rest, rest);
}

// A ratio's samples fall in cells, by their counts above and below the line. Here the four that are
// counted together are cells of one model.
template <bool kFindThreshold, int kWidth>
void rank_ratios(const RankingRequest& request, const PresenceColumns& columns, Scratch scratch,
                 Ranking* out) {
  struct Tally {
    double controls;
    double cases;
  };
  const int64_t k = request.models.k;
  CountRows<kWidth> above(columns, k + kTogether);
  CountRows<kWidth> below(columns, k + kTogether);
  Tally* at_place = nullptr;
  int64_t* n_above = nullptr;
  Arena::place(scratch, [&](Arena& arena) {
    above.lay_out(arena, k + 1);
    below.lay_out(arena, k + 1);
    n_above = arena.take<int64_t>(k + 1);
    at_place = arena.take<Tally>(columns.n_ratio_places);
  });
  for (int64_t depth = 0; depth <= k; ++depth) {
    above.start(depth, depth);
    for (int64_t spare = 0; spare < kTogether; ++spare) below.start(depth, depth + spare);
  }
  for (int32_t place = 0; place < columns.n_ratio_places; ++place) at_place[place] = {0, 0};

  // Gives how many of the first depth + 1 features are above the line.
  const auto add = [&](int64_t depth, int32_t feature) {
    const bool positive = request.signs[feature] > 0;
    const int64_t own = positive ? n_above[depth] : depth - n_above[depth];
    const CountRows<kWidth>& rows = positive ? above : below;
    rows.extend(rows.row(own), own, feature, rows.row(own + 1));
    return n_above[depth + 1] = n_above[depth] + (positive ? 1 : 0);
  };
  n_above[0] = 0;
  const int64_t width = above.width();
  for_each_model(request.models, add, [&](int32_t model, int32_t last) {
    const int64_t most_above = add(k - 1, last);
    const int64_t most_below = k - most_above;
    for (int64_t p = 0; p <= most_above; ++p) {
      const Block* top = above.row(most_above) + p * width;
      for (int64_t first = 0; first <= most_below; first += kTogether) {
        const ClassCounts cells = count_together(width, [&](int q, int64_t b) {
          const Block* bottom = below.row(most_below) + (first + q) * width;
          return (top[b] ^ top[width + b]) & (bottom[b] ^ bottom[width + b]);
        });
        for (int64_t q = first; q <= smaller(first + kTogether - 1, most_below); ++q) {
          Tally& total = at_place[columns.ratio_places[p * (k + 1) + q]];
          total = {total.controls + cells.controls[q - first],
                   total.cases + cells.cases[q - first]};
        }
      }
    }
    RocWalk<double, double, kFindThreshold> walk(request.objective);
    for (int32_t place = 0; place < columns.n_ratio_places; ++place) {
      walk.pass(walk.controls + at_place[place].controls, walk.cases + at_place[place].cases);
      at_place[place] = {0, 0};
    }
    out[model] = walk.ranking();
  });
}

template <int kWidth>
auto ranker_for(const RankingRequest& request) {
  if (request.ratio)
    return request.find_threshold ? rank_ratios<true, kWidth> : rank_ratios<false, kWidth>;
  return request.find_threshold ? rank_sums<true, kWidth> : rank_sums<false, kWidth>;
}

}  // namespace

void rank_prevalence(const RankingRequest& request, const PresenceColumns& columns, Scratch scratch,
                     Ranking* out) {
  const auto rank = columns.n_blocks == 1 ? ranker_for<1>(request) : ranker_for<0>(request);
  rank(request, columns, scratch, out);
}

}  // namespace bc::BC_TARGET
