#pragma once

#include <cstdint>
#include <vector>

#include "core/beam/set_index.hpp"

namespace bc {

using Features = std::vector<int32_t>;

// A level holds at most this many sets, which would take months to score.
constexpr int64_t kMaxSets = 1'000'000'000'000'000;

// C(n, k), or kMaxSets + 1 if it is larger than kMaxSets.
int64_t count_subsets(int64_t n, int64_t k);

// Distinct feature sets of one size: the tables behind a SetIndex.
class SetFamily {
 public:
  // Every k-subset of an ascending pool that holds its first `n_forced` features.
  SetFamily(int32_t k, int32_t n_forced, Features pool);
  // Every parent with one more feature from the pool. Parents are distinct, and laid end to end.
  SetFamily(int32_t k, Features pool, Features parents);

  [[nodiscard]] SetIndex index() const;
  // How many sets have one of the `mixes` of signs.
  [[nodiscard]] int64_t count(int32_t mixes, const std::vector<int8_t>& signs) const;

 private:
  void skip_repeats();

  int32_t k_;
  int32_t n_forced_ = 0;
  Features pool_;
  Features parents_;
  int64_t size_;
  std::vector<int64_t> binomials_;
  std::vector<uint64_t> skipped_;
};

}  // namespace bc
