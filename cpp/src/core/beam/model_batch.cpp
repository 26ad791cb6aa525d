#include "core/beam/model_batch.hpp"

#include <algorithm>
#include <utility>

namespace bc {

void ModelBatch::reset(int32_t k, int64_t most_models) {
  const auto make_room = [](auto& array, std::size_t size) {
    array.resize(std::max(array.size(), size));
  };
  k_ = k;
  size_ = 0;
  n_runs_ = 0;
  n_changes_ = 0;
  prefix_.assign(k, -1);
  make_room(changes_, most_models * k);
  make_room(lasts_, most_models);
  make_room(runs_, most_models);
  make_room(ids_, most_models);
}

inline void ModelBatch::end_run(const int32_t* prefix, int32_t n_alike) {
  const int32_t length = k_ - 1;
  int32_t* known = prefix_.data();
  while (n_alike < length && known[n_alike] == prefix[n_alike]) ++n_alike;
  runs_[n_runs_++] = {n_alike, size_};
  int32_t* change = changes_.data() + n_changes_;
  n_changes_ += length - n_alike;
  for (int32_t i = n_alike; i < length; ++i) *change++ = known[i] = prefix[i];
}

void ModelBatch::add(const int32_t* ascending_features, int64_t id) {
  lasts_[size_] = ascending_features[k_ - 1];
  ids_[size_++] = id;
  end_run(ascending_features, 0);
}

// Adds the valid ones of `count` sets from `first_set` on, which take the pool's features from
// `first_place` on.
inline void ModelBatch::add_valid(const Segment& segment, const int32_t* prefix, int64_t first_set,
                                  int32_t first_place, int32_t count,
                                  const std::vector<int8_t>& signs) {
  const SetIndex& sets = segment.sets;
  bool takes_positive = true;
  bool takes_negative = true;
  if (segment.mixes != kAnySigns) {
    const int32_t n_positive = count_positive(prefix, sets.k - 1, signs.data());
    takes_positive = (segment.mixes & sign_mix(n_positive + 1, sets.k)) != 0;
    takes_negative = (segment.mixes & sign_mix(n_positive, sets.k)) != 0;
  }
  const bool takes_all = takes_positive && takes_negative && sets.parents == nullptr;
  const int32_t* pool = sets.pool + first_place;
  const int64_t first_id = segment.first_id + first_set;
  int32_t* lasts = lasts_.data();
  int64_t* ids = ids_.data();
  int32_t size = size_;
  for (int32_t i = 0; i < count; ++i) {
    lasts[size] = pool[i];
    ids[size] = first_id + i;
    size += takes_all ? 1
                      : static_cast<int32_t>(signs[pool[i]] > 0 ? takes_positive : takes_negative) &
                            static_cast<int32_t>(!sets.is_skipped(first_set + i));
  }
  size_ = size;
}

void ModelBatch::assign_range(const Segment& segment, int64_t begin, int64_t end,
                              const std::vector<int8_t>& signs) {
  const SetIndex sets = segment.sets;
  const int32_t k = sets.k;
  reset(k, end - begin);
  int32_t n_alike = 0;
  const auto add_rest_of_run = [&](const int32_t* prefix, int32_t first_place) {
    const auto count =
        static_cast<int32_t>(std::min<int64_t>(sets.pool_size - first_place, end - begin));
    const int32_t size_before = size_;
    add_valid(segment, prefix, begin, first_place, count, signs);
    begin += count;
    if (size_ > size_before) end_run(prefix, std::exchange(n_alike, k - 1));
  };
  if (sets.parents != nullptr) {
    while (begin < end) {
      n_alike = 0;
      add_rest_of_run(sets.parents + begin / sets.pool_size * (k - 1),
                      static_cast<int32_t>(begin % sets.pool_size));
    }
    return;
  }
  Features places(k);
  Features prefix(k);
  sets.subset_places(begin, places.data());
  for (int32_t changed = 0;; changed = sets.next_prefix(places.data())) {
    n_alike = std::min(n_alike, changed);
    for (int32_t i = changed; i < k - 1; ++i) prefix[i] = sets.pool[places[i]];
    add_rest_of_run(prefix.data(), places[k - 1]);
    if (begin == end) return;
  }
}

ModelRuns ModelBatch::runs() const {
  return {k_, n_runs_, runs_.data(), changes_.data(), lasts_.data()};
}

}  // namespace bc
