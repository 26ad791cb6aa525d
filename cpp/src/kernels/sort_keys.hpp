// Sort keys of continuous scores. Each carries its sample's class in its lowest bit.
//
// `stage` gives a vector of one model's samples, and `encode` makes keys of any staged vector.
#pragma once

#include "kernels/target.hpp"

namespace bc::BC_TARGET {
namespace {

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

 private:
  Doubles lowest_;
};

// The distance from the score of an all-absent sample, in steps of two units of float32 precision.
// They are counted from kFloor, below which they would be finer than the tie tolerance. A distance
// of zero is the one common tie in sparse data. Any other two keys within kTooClose could be tied
// or not, which is a doubt.
struct ShortKeys {
  using Vector = Ints;
  static constexpr int32_t kPadding = INT32_MAX;
  static constexpr float kFloor = 0x1p-29F;
  static constexpr int32_t kTooClose = 3;

  template <class ScoresAt>
  BC_INLINE static void stage(ScoresAt scores_at, int64_t block, double absent, Vector* out) {
    using Half = float __attribute__((vector_size(kVectorBytes / 2)));
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      const Half distance = __builtin_convertvector(scores_at(2 * block + half) - absent, Half);
      __builtin_memcpy(reinterpret_cast<Half*>(out) + half, &distance, sizeof distance);
    }
  }

  BC_INLINE static Ints size_of(Ints staged) { return staged & (INT32_MAX - 1); }

  BC_INLINE static Ints encode(Ints staged, int32_t is_case) {
    const Ints floor = Ints{} + same_bits<int32_t>(kFloor);
    const Ints size = larger(size_of(staged), floor);
    return (staged < 0 ? floor - size : size - floor) + is_case;
  }

  static Ints is_case(Ints key) { return key & 1; }

  explicit ShortKeys(Ints first) : previous_(first >> 1) {}

  // For keys without a doubt.
  Ints starts_group(Ints key) {
    const Ints steps = key >> 1;
    const Ints starts = (steps | previous_) != 0;
    previous_ = steps;
    return starts;
  }

 private:
  Ints previous_;
};

}  // namespace
}  // namespace bc::BC_TARGET
