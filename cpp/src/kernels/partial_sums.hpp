// Continuous scores, summed exactly along the samples.
#pragma once

#include "kernels/target.hpp"

namespace bc::BC_TARGET {
namespace {

// The score of a sample in which every feature is absent, which follows the n labelled ones.
template <class ScoresAt>
BC_INLINE double absent_score(ScoresAt scores_at, int64_t n) {
  const Doubles around[] = {scores_at(n / kLanes<Doubles>)};
  return around[0][n % kLanes<Doubles>];
}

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

}  // namespace
}  // namespace bc::BC_TARGET
