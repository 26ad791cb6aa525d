#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace bc {

// The stream of R's default generator (since R 3.6) after set.seed.
class RRandom {
 public:
  explicit RRandom(int32_t seed);

  // What R's sample() makes of `items`.
  std::vector<int64_t> shuffled(std::vector<int64_t> items);

 private:
  uint64_t below(uint64_t limit);

  std::mt19937 engine_;
};

}  // namespace bc
