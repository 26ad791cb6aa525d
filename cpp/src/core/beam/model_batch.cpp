#include "core/beam/model_batch.hpp"

#include <algorithm>

namespace bc {

void ModelBatch::reset(int32_t k, int64_t most_models) {
  const auto make_room = [](auto& array, std::size_t size) {
    array.resize(std::max(array.size(), size));
  };
  k_ = k;
  size_ = 0;
  n_runs_ = 0;
  make_room(prefixes_, most_models * k);
  make_room(lasts_, most_models);
  make_room(run_ends_, most_models);
  make_room(ids_, most_models);
}

void ModelBatch::add(const int32_t* ascending_features, int64_t id) {
  std::copy_n(ascending_features, k_ - 1, &prefixes_[static_cast<std::size_t>(n_runs_) * (k_ - 1)]);
  lasts_[size_] = ascending_features[k_ - 1];
  ids_[size_] = id;
  run_ends_[n_runs_++] = ++size_;
}

// Adds the valid ones of `count` sets from `first_set` on, which take the pool's features from
// `first_place` on.
inline void ModelBatch::add_run(const Segment& segment, const int32_t* prefix, int64_t first_set,
                                int32_t first_place, int32_t count,
                                const std::vector<int8_t>& signs) {
  const SetIndex sets = segment.sets;
  bool takes_positive = true;
  bool takes_negative = true;
  if (segment.mixes != kAnySigns) {
    const int32_t n_positive = count_positive(prefix, sets.k - 1, signs.data());
    takes_positive = (segment.mixes & sign_mix(n_positive + 1, sets.k)) != 0;
    takes_negative = (segment.mixes & sign_mix(n_positive, sets.k)) != 0;
  }
  int32_t size = size_;
  const int64_t first_id = segment.first_id + first_set;
  for (int32_t i = 0; i < count; ++i) {
    const int32_t last = sets.pool[first_place + i];
    lasts_[size] = last;
    ids_[size] = first_id + i;
    const bool valid = signs[last] > 0 ? takes_positive : takes_negative;
    size += static_cast<int32_t>(valid) & static_cast<int32_t>(!sets.is_skipped(first_set + i));
  }
  if (size == size_) return;
  std::copy_n(prefix, sets.k - 1, &prefixes_[static_cast<std::size_t>(n_runs_) * (sets.k - 1)]);
  run_ends_[n_runs_++] = size_ = size;
}

void ModelBatch::assign_range(const Segment& segment, int64_t begin, int64_t end,
                              const std::vector<int8_t>& signs) {
  const SetIndex sets = segment.sets;
  const int32_t k = sets.k;
  reset(k, end - begin);
  const auto add_rest_of_run = [&](const int32_t* prefix, int32_t first_place) {
    const auto count =
        static_cast<int32_t>(std::min<int64_t>(sets.pool_size - first_place, end - begin));
    add_run(segment, prefix, begin, first_place, count, signs);
    begin += count;
  };
  if (sets.parents != nullptr) {
    while (begin < end) {
      add_rest_of_run(sets.parents + begin / sets.pool_size * (k - 1),
                      static_cast<int32_t>(begin % sets.pool_size));
    }
    return;
  }
  Features places(k);
  Features prefix(k);
  sets.subset_places(begin, places.data());
  for (int32_t changed = 0;; changed = sets.next_prefix(places.data())) {
    for (int32_t i = changed; i < k - 1; ++i) prefix[i] = sets.pool[places[i]];
    add_rest_of_run(prefix.data(), places[k - 1]);
    if (begin == end) return;
  }
}

ModelRuns ModelBatch::runs() const {
  return {k_, n_runs_, prefixes_.data(), run_ends_.data(), lasts_.data()};
}

}  // namespace bc
