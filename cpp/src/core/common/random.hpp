#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace bc {

// A seeded stream that is the same on every platform.
class Random {
 public:
  // Each use of one seed has a stream of its own.
  enum class Purpose : uint32_t { kFolds, kResamples, kPermutations };
  Random(uint64_t seed, Purpose purpose);

  // The stream of R's default generator (since R 3.6) after set.seed.
  static Random like_r(int32_t seed);

  uint64_t below(uint64_t limit);
  // The same as R's sample().
  std::vector<int64_t> shuffled(std::vector<int64_t> items);

 private:
  Random() = default;
  std::mt19937 engine_;
};

}  // namespace bc
