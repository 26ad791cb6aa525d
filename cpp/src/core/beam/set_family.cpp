#include "core/beam/set_family.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>
#include <utility>

#include "core/common/error.hpp"
#include "core/common/execution.hpp"

namespace bc {
namespace {

// SplitMix64's finaliser. A set's hash is the sum of these, so a member can be taken out again.
uint64_t feature_hash(int32_t feature) {
  uint64_t x = (static_cast<uint64_t>(feature) + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

// A stem is a parent without one of its features, and is known by that feature's position in
// the array of parents. Each is linked to the last equal stem before it.
class Stems {
 public:
  static constexpr int64_t kNone = -1;

  Stems(const Features& parents, int64_t length) : parents_(parents), length_(length) {
    std::size_t capacity = 2;
    while (2 * capacity < 3 * parents.size()) capacity *= 2;
    slots_.reserve(capacity);
    while (slots_.size() < capacity) {
      checkpoint();
      slots_.resize(std::min(capacity, slots_.size() + (1U << 22U)), {0, 0, kNone});
    }
    earlier_.resize(parents.size());
  }

  void prefetch(uint64_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

  // Of the parent that begins at `start`, less its feature number `gap`.
  void add(int64_t start, int32_t gap, uint64_t hash) {
    const std::size_t mask = slots_.size() - 1;
    const Slot added{static_cast<uint32_t>(hash >> 32U), gap, start + gap};
    std::size_t slot = hash & mask;
    while (slots_[slot].stem != kNone && !equal(slots_[slot], added)) slot = (slot + 1) & mask;
    earlier_[added.stem] = slots_[slot].stem;
    slots_[slot] = added;
  }

  [[nodiscard]] int64_t earlier(int64_t stem) const { return earlier_[stem]; }

 private:
  struct Slot {
    uint32_t tag;
    int32_t gap;
    int64_t stem;
  };

  // Stems with one tag are equal but for a small chance, which must still be ruled out.
  [[nodiscard]] bool equal(const Slot& a, const Slot& b) const {
    if (a.tag != b.tag) return false;
    const int32_t* first = &parents_[a.stem - a.gap];
    const int32_t* second = &parents_[b.stem - b.gap];
    int32_t n_different = 0;
    for (int32_t i = 0, n = static_cast<int32_t>(length_) - 1; i < n; ++i) {
      const int32_t pair[] = {first[i], first[i + 1], second[i], second[i + 1]};
      n_different += (i < a.gap ? pair[0] : pair[1]) != (i < b.gap ? pair[2] : pair[3]) ? 1 : 0;
    }
    return n_different == 0;
  }

  const Features& parents_;
  int64_t length_;
  std::vector<Slot> slots_;
  std::vector<int64_t> earlier_;
};

int64_t count_of(const Features& features) { return static_cast<int64_t>(features.size()); }

}  // namespace

int64_t count_subsets(int64_t n, int64_t k) {
  if (k > n) return 0;
  k = std::min(k, n - k);
  int64_t count = 1;
  for (int64_t i = 1; i <= k; ++i) {
    const int64_t common = std::gcd(count, i);
    const int64_t factor = (n - k + i) / (i / common);
    if (count / common > kMaxSets / factor) return kMaxSets + 1;
    count = count / common * factor;
  }
  return count;
}

SetFamily::SetFamily(int32_t k, int32_t n_forced, Features pool)
    : k_(k),
      n_forced_(n_forced),
      pool_(std::move(pool)),
      size_(count_subsets(count_of(pool_) - n_forced, k - n_forced)) {
  if (size_ > kMaxSets) {
    refuse("Level ", k, " would hold over ", static_cast<double>(kMaxSets), " sets of ",
           pool_.size(), " features. Set max_nb_of_models, to 100000 for example.");
  }
  if (size_ == 0 || k == n_forced) return;
  const int64_t width = count_of(pool_) - k + 1;
  binomials_.resize((k - n_forced) * width);
  std::iota(binomials_.begin(), binomials_.begin() + width, 0);
  for (auto row = binomials_.begin() + width; row != binomials_.end(); row += width) {
    std::partial_sum(row - width, row, row);
  }
}

SetFamily::SetFamily(int32_t k, Features pool, Features parents)
    : k_(k),
      pool_(std::move(pool)),
      parents_(std::move(parents)),
      size_(count_of(parents_) / (k - 1) * count_of(pool_)),
      skipped_((size_ + 63) / 64) {
  if (size_ > 0) skip_repeats();
}

// Two parents with one stem, S + a and S + b, both lead to S + a + b. The later one skips it.
void SetFamily::skip_repeats() {
  constexpr int64_t kOutside = -1;
  const int32_t highest =
      std::max(pool_.back(), *std::max_element(parents_.begin(), parents_.end()));
  std::vector<int64_t> place(highest + 1, kOutside);
  for (int64_t i = 0; i < count_of(pool_); ++i) place[pool_[i]] = i;

  std::vector<uint64_t> hashes(highest + 1);
  for (int32_t feature = 0; feature <= highest; ++feature) hashes[feature] = feature_hash(feature);

  const int64_t length = k_ - 1;
  Stems stems(parents_, length);
  for (int64_t start = 0, first_set = 0; start < count_of(parents_);
       start += length, first_set += count_of(pool_)) {
    checkpoint_at(start / length);
    const auto skip = [&](int32_t feature) {
      if (place[feature] == kOutside) return;
      const int64_t set = first_set + place[feature];
      skipped_[set / 64] |= uint64_t{1} << (set % 64);
    };
    uint64_t hash = 0;
    for (int64_t stem = start; stem < start + length; ++stem) hash += hashes[parents_[stem]];
    for (int64_t stem = start; stem < start + length; ++stem)
      stems.prefetch(hash - hashes[parents_[stem]]);
    for (int64_t stem = start; stem < start + length; ++stem) {
      const int32_t own = parents_[stem];
      skip(own);
      stems.add(start, static_cast<int32_t>(stem - start), hash - hashes[own]);
      if (place[own] == kOutside) continue;  // no other parent can gain it
      for (int64_t other = stems.earlier(stem); other != Stems::kNone;
           other = stems.earlier(other)) {
        skip(parents_[other]);
      }
    }
  }
}

SetIndex SetFamily::index() const {
  return {k_,
          n_forced_,
          static_cast<int32_t>(pool_.size()),
          size_,
          pool_.data(),
          binomials_.data(),
          parents_.empty() ? nullptr : parents_.data(),
          skipped_.data()};
}

int64_t SetFamily::count(int32_t mixes, const std::vector<int8_t>& signs) const {
  const auto if_wanted = [mixes](SignMix mix, int64_t n) { return (mixes & mix) != 0 ? n : 0; };
  const int64_t m = count_of(pool_);
  if (parents_.empty()) {
    const int64_t forced_positive = count_positive(pool_.data(), n_forced_, signs.data());
    const int64_t free_positive = count_positive(pool_.data(), m, signs.data()) - forced_positive;
    const int64_t free_negative = m - n_forced_ - free_positive;
    const int64_t all_positive =
        forced_positive == n_forced_ ? count_subsets(free_positive, k_ - n_forced_) : 0;
    const int64_t all_negative =
        forced_positive == 0 ? count_subsets(free_negative, k_ - n_forced_) : 0;
    return size_ == 0
               ? 0
               : if_wanted(kAllPositive, all_positive) + if_wanted(kAllNegative, all_negative) +
                     if_wanted(kMixed, size_ - all_positive - all_negative);
  }
  int64_t total = 0;
  if (mixes == kAnySigns) {
    for (const uint64_t bits : skipped_)
      total += static_cast<int64_t>(std::bitset<64>(bits).count());
    return size_ - total;
  }
  const SetIndex sets = index();
  for (int64_t first_set = 0; first_set < size_; first_set += m) {
    const int32_t in_parent =
        count_positive(&parents_[first_set / m * (k_ - 1)], k_ - 1, signs.data());
    int64_t n_new = 0;
    int64_t n_new_positive = 0;
    for (int64_t i = 0; i < m; ++i) {
      const int64_t is_new = sets.is_skipped(first_set + i) ? 0 : 1;
      n_new += is_new;
      n_new_positive += is_new & (signs[pool_[i]] > 0 ? 1 : 0);
    }
    total += if_wanted(sign_mix(in_parent + 1, k_), n_new_positive) +
             if_wanted(sign_mix(in_parent, k_), n_new - n_new_positive);
  }
  return total;
}

}  // namespace bc
