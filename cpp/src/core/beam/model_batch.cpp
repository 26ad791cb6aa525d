#include "core/beam/model_batch.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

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
  make_room(runs_, most_models);
  make_room(ids_, most_models);
}

inline void ModelBatch::end_run(const int32_t* prefix, int32_t first) {
  const int32_t length = k_ - 1;
  int32_t* copy = prefixes_.data() + static_cast<int64_t>(n_runs_) * length;
  std::copy_n(prefix, length, copy);
  const int32_t* change =
      n_runs_ == 0 ? copy : std::mismatch(copy, copy + length, copy - length).first;
  runs_[n_runs_++] = {static_cast<int32_t>(change - copy), size_ - first, change, &lasts_[first]};
}

void ModelBatch::add(const int32_t* ascending_features, int64_t id) {
  lasts_[size_] = ascending_features[k_ - 1];
  ids_[size_++] = id;
  end_run(ascending_features, size_ - 1);
}

// Adds the valid ones of `count` sets from `first_set` on, which take the pool's features from
// `first_place` on.
inline void ModelBatch::add_valid(const Segment& segment, const int32_t* prefix, int64_t first_set,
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
  if (size > size_) end_run(prefix, std::exchange(size_, size));
}

// Where every subset is valid, what changes from one prefix to the next is a stretch of the pool,
// and so are the last features. The runs point into it.
void ModelBatch::assign_subsets(const Segment& segment, int64_t begin, int64_t end) {
  const SetIndex sets = segment.sets;
  const int32_t k = sets.k;
  size_ = static_cast<int32_t>(end - begin);
  std::iota(ids_.begin(), ids_.begin() + size_, segment.first_id + begin);
  Features places(k);
  sets.subset_places(begin, places.data());
  for (int32_t i = 0; i < k - 1; ++i) prefixes_[i] = sets.pool[places[i]];
  Run run{0, 0, prefixes_.data(), nullptr};
  for (int32_t left = size_;; run.changes = sets.pool + places[run.n_unchanged]) {
    run.n_models = std::min(left, sets.pool_size - places[k - 1]);
    run.lasts = sets.pool + places[k - 1];
    runs_[n_runs_++] = run;
    left -= run.n_models;
    if (left == 0) return;
    run.n_unchanged = sets.next_prefix(places.data());
  }
}

void ModelBatch::assign_range(const Segment& segment, int64_t begin, int64_t end,
                              const std::vector<int8_t>& signs) {
  const SetIndex sets = segment.sets;
  const int32_t k = sets.k;
  reset(k, end - begin);
  const auto add_rest_of_run = [&](const int32_t* prefix, int32_t first_place) {
    const auto count =
        static_cast<int32_t>(std::min<int64_t>(sets.pool_size - first_place, end - begin));
    add_valid(segment, prefix, begin, first_place, count, signs);
    begin += count;
  };
  if (sets.parents != nullptr) {
    while (begin < end) {
      add_rest_of_run(sets.parents + begin / sets.pool_size * (k - 1),
                      static_cast<int32_t>(begin % sets.pool_size));
    }
    return;
  }
  if (segment.mixes == kAnySigns) {
    assign_subsets(segment, begin, end);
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

ModelRuns ModelBatch::runs() const { return {k_, n_runs_, runs_.data()}; }

}  // namespace bc
