#include "core/common/random.hpp"

#include <algorithm>

namespace bc {
namespace {

// R fills the Mersenne Twister's state from a linear congruential generator.
struct SeedSequence {
  using result_type = uint32_t;
  uint32_t state;

  template <class Iterator>
  void generate(Iterator first, Iterator last) {
    constexpr int kDiscarded = 51;
    const auto next = [this] { return state = 69069 * state + 1; };
    for (int i = 0; i < kDiscarded; ++i) next();
    std::generate(first, last, next);
  }
};

}  // namespace

Random::Random(uint64_t seed, Purpose purpose) {
  std::seed_seq sequence{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32U),
                         static_cast<uint32_t>(purpose)};
  engine_.seed(sequence);
}

Random Random::like_r(int32_t seed) {
  SeedSequence sequence{static_cast<uint32_t>(seed)};
  Random random;
  random.engine_.seed(sequence);
  return random;
}

// Rejection sampling, on 16 bits of each output.
uint64_t Random::below(uint64_t limit) {
  unsigned bits = 0;
  while ((uint64_t{1} << bits) < limit) ++bits;
  while (true) {
    uint64_t value = 0;
    for (unsigned taken = 0; taken <= bits; taken += 16) value = value << 16U | engine_() >> 16U;
    value &= (uint64_t{1} << bits) - 1;
    if (value < limit) return value;
  }
}

std::vector<int64_t> Random::shuffled(std::vector<int64_t> items) {
  std::vector<int64_t> drawn;
  for (; !items.empty(); items.pop_back()) {
    int64_t& chosen = items[below(items.size())];
    drawn.push_back(chosen);
    chosen = items.back();
  }
  return drawn;
}

}  // namespace bc
