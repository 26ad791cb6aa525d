#include "core/beam/level.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "core/beam/options.hpp"
#include "core/beam/training_set.hpp"
#include "core/common/interruptible.hpp"

namespace bc {
namespace {

// The best-ranked features of each sign, up to the given counts.
Features first_of_each_sign(const Features& pool, int64_t n_negative, int64_t n_positive,
                            const std::vector<int8_t>& signs) {
  Features taken;
  for (const int32_t feature : pool) {
    if ((signs[feature] > 0 ? n_positive : n_negative)-- > 0) taken.push_back(feature);
  }
  return taken;
}

// Half of `size` from each sign, the spare slot to the positive one. If one sign has less than
// its half, or the spare slot is needed to reach `least`, the other makes it up.
Features sign_balanced(const Features& pool, int64_t size, int64_t least,
                       const std::vector<int8_t>& signs) {
  const auto n = static_cast<int64_t>(pool.size());
  const int64_t positives = count_positive(pool.data(), n, signs.data());
  const int64_t half = size / 2;
  const bool lacks_positives = positives < half || half + positives < least;
  const int64_t n_negative = lacks_positives ? size - positives : std::min(half, n - positives);
  return first_of_each_sign(pool, n_negative, size - n_negative, signs);
}

// Sorted, so that neighbours share a prefix, and without repeats.
Features distinct_sets(const Features& sets, int64_t length) {
  std::vector<const int32_t*> starts;
  for (std::size_t i = 0; i < sets.size(); i += length) starts.push_back(&sets[i]);
  interruptible::sort(starts.begin(), starts.end(), [length](const int32_t* a, const int32_t* b) {
    return std::lexicographical_compare(a, a + length, b, b + length);
  });
  Features distinct;
  for (const int32_t* set : starts) {
    if (distinct.empty() || !std::equal(set, set + length, distinct.end() - length)) {
      distinct.insert(distinct.end(), set, set + length);
    }
  }
  return distinct;
}

}  // namespace

Level::Level(int32_t k, const std::vector<int8_t>& signs, const bc_beam_options& options)
    : k_(k), signs_(&signs), languages_(options.language), data_types_(options.data_type) {}

void Level::add(const std::shared_ptr<const SetFamily>& family, int32_t mixes_left_out) {
  const bool ratios = (languages_ & BC_RATIO) != 0;
  // One feature makes no ratio, so it is taken as a sum.
  const bool any_sum = (languages_ & BC_TER) != 0 || (ratios && k_ == 1);
  int32_t sum_mixes = (languages_ & BC_BIN) != 0 ? kAllPositive : 0;
  if (any_sum) sum_mixes = kAnySigns;

  for (const bool ratio : {false, true}) {
    if (ratio && !ratios) continue;
    const int32_t mixes = (ratio ? kMixed : sum_mixes) & ~mixes_left_out;
    const int64_t count = mixes == 0 ? 0 : family->count(mixes, *signs_);
    if (count == 0) continue;
    for (const bc_data_type data_type : each_flag(data_types_)) {
      segments_.push_back({family, family->index(), mixes, ratio, data_type, n_ids_});
      n_ids_ += family->index().size;
      n_models_ += count;
    }
  }
}

Level Level::exhaustive(int32_t k, const Features& pool, const std::vector<int8_t>& signs,
                        const bc_beam_options& options) {
  Level level(k, signs, options);
  // Features that must be in every model are the first of all, and pruning is among the others.
  const auto n_forced = static_cast<int32_t>(options.include_features.size);
  const Features free(pool.begin() + n_forced, pool.end());
  const int32_t n_chosen = k - n_forced;
  const auto subsets_of = [&](Features features) {
    features.insert(features.begin(), pool.begin(), pool.begin() + n_forced);
    return std::make_shared<const SetFamily>(k, n_forced, std::move(features));
  };
  auto size = static_cast<int64_t>(free.size());
  const int64_t cap = options.max_nb_of_models;
  const bool pruned = cap > 0 && count_subsets(size, n_chosen) > cap;
  if (pruned) {
    size = n_chosen;
    while (count_subsets(size + 1, n_chosen) <= cap) ++size;
  }
  const Features positives = first_of_each_sign(free, 0, size, signs);
  if (options.language == BC_BIN) {
    level.add(subsets_of(positives), 0);
    return level;
  }
  // Beside another language, bin has a list of its own that reaches further down the positives.
  const bool bin_list = pruned && (options.language & BC_BIN) != 0 &&
                        static_cast<int64_t>(positives.size()) > n_chosen;
  level.add(subsets_of(pruned ? sign_balanced(free, size, n_chosen, signs) : free),
            bin_list ? kAllPositive : 0);
  if (bin_list) level.add(subsets_of(positives), kMixed | kAllNegative);
  return level;
}

Level Level::forward(int32_t k, const Features& pool, const Features& parents,
                     const std::vector<int8_t>& signs, const bc_beam_options& options) {
  Level level(k, signs, options);
  level.add(std::make_shared<const SetFamily>(k, pool, distinct_sets(parents, k - 1)), 0);
  return level;
}

const Segment& Level::segment_of(int64_t id) const {
  auto segment = segments_.end() - 1;
  while (segment->first_id > id) --segment;
  return *segment;
}

void Level::features_of(int64_t id, int32_t* features) const {
  const Segment& segment = segment_of(id);
  segment.sets.features_of(id - segment.first_id, features);
}

Features Level::features_used() const {
  Features used;
  for (const Segment& segment : segments_) {
    const SetIndex& sets = segment.sets;
    used.insert(used.end(), sets.pool, sets.pool + sets.pool_size);
    if (sets.parents != nullptr)
      used.insert(used.end(), sets.parents, sets.parents + sets.size / sets.pool_size * (k_ - 1));
  }
  return used;
}

Model Level::model(int64_t id) const {
  const Segment& segment = segment_of(id);
  Features features(k_);
  features_of(id, features.data());
  const bool all_positive = count_positive(features.data(), k_, signs_->data()) == k_;
  const bc_language sum = all_positive ? BC_BIN : BC_TER;
  return {std::move(features), segment.ratio ? BC_RATIO : sum, segment.data_type};
}

bool Level::precedes(int64_t a, int64_t b) const {
  const Segment& first = segment_of(a);
  const Segment& second = segment_of(b);
  const int64_t set_a = a - first.first_id;
  const int64_t set_b = b - second.first_id;
  if (first.sets.parents != nullptr) {
    const SetIndex::Child of_a = first.sets.child(set_a);
    const SetIndex::Child of_b = second.sets.child(set_b);
    // Parents ascend as the pool does, and what two sets share has no say in their order.
    const bool share_a_part = of_a.parent == of_b.parent || of_a.added == of_b.added;
    if (share_a_part && set_a != set_b) return set_a < set_b;
    const int32_t least_added = std::min(of_a.added, of_b.added);
    int32_t i = 0;
    while (i < k_ - 1 && of_a.parent[i] == of_b.parent[i] && of_a.parent[i] < least_added) ++i;
    for (; i < k_; ++i) {
      if (of_a[i] != of_b[i]) return of_a[i] < of_b[i];
    }
  } else if (first.family == second.family) {
    if (set_a != set_b) return set_a < set_b;
  } else {
    std::array<int32_t, kMaxModelSize> of_a;
    std::array<int32_t, kMaxModelSize> of_b;
    features_of(a, of_a.data());
    features_of(b, of_b.data());
    const auto [in_a, in_b] = std::mismatch(of_a.begin(), of_a.begin() + k_, of_b.begin());
    if (in_a != of_a.begin() + k_) return *in_a < *in_b;
  }
  return std::tie(first.ratio, first.data_type) < std::tie(second.ratio, second.data_type);
}

}  // namespace bc
