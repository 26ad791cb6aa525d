#include "core/beam/device_data.hpp"

#include <algorithm>
#include <cmath>

namespace bc {
namespace {

// A block's buckets must fit in the 48 kB of shared memory that every GPU gives it.
constexpr int32_t kMostRatioPlaces = 96;

int32_t words_for(int32_t n_samples) { return (n_samples + 31) / 32; }

// Fits the buckets to the scores of a few of the segment's models, most from its promising start.
gpu::BucketScale fit_buckets(const gpu::ContinuousCeiling& on_host, const SetIndex& sets,
                             int64_t n_samples) {
  constexpr int kModels = 48;
  constexpr int64_t kMostSamples = 256;
  std::vector<double> distances;
  Features features(sets.k);
  for (int model = 1; model <= kModels; ++model) {
    const double share = std::pow(static_cast<double>(model) / (kModels + 1), 3);
    sets.features_of(static_cast<int64_t>(share * static_cast<double>(sets.size)), features.data());
    double absent = 0;
    on_host.score<1>(features.data(), sets.k, n_samples, &absent);
    for (int64_t sample = 0; sample < n_samples; sample += n_samples / kMostSamples + 1) {
      double score = 0;
      on_host.score<1>(features.data(), sets.k, sample, &score);
      if (score != absent) distances.push_back(score - absent);
    }
  }
  gpu::BucketScale scale{1, 1, gpu::kScoreBuckets / 2};
  if (distances.empty()) return scale;
  const auto quantile = [&](double share) {
    const auto place =
        distances.begin() + static_cast<int64_t>(share * static_cast<double>(distances.size()));
    std::nth_element(distances.begin(), place, distances.end());
    return *place;
  };
  const double lowest = std::min(quantile(0.01), 0.0);
  const double highest = std::max(quantile(0.99), 0.0);
  for (double& distance : distances) distance = std::abs(distance);
  scale.offset = quantile(0.15);

  // The zero bucket needs a neighbour on each side.
  constexpr int kToShare = gpu::kScoreBuckets - 3;
  const double below = scale.units(lowest);
  const double all = std::max(below + scale.units(highest), 2.0 * kToShare);
  scale.steps_per_unit = static_cast<uint32_t>(0x1p32 * kToShare / all);
  scale.zero_bucket = 1 + static_cast<int32_t>(kToShare * below / all);
  return scale;
}

}  // namespace

DeviceData::DeviceData(gpu::Device& device, const TrainingSet& data)
    : device_(device),
      data_(data),
      signs_(device.upload(data.signs().data(), data.signs().size())) {}

template <class T>
const T* DeviceData::upload_table(const T* table, int64_t count) {
  tables_.push_back(device_.upload(table, count * sizeof(T)));
  return static_cast<const T*>(tables_.back().get());
}

SetIndex DeviceData::sets_of(const Segment& segment) {
  tables_.clear();
  SetIndex sets = segment.sets;
  sets.pool = upload_table(sets.pool, sets.pool_size);
  if (sets.parents == nullptr) {
    sets.binomials = upload_table(sets.binomials,
                                  int64_t{sets.k - sets.n_forced} * (sets.pool_size - sets.k + 1));
  } else {
    sets.parents = upload_table(sets.parents, sets.size / sets.pool_size * (sets.k - 1));
    sets.skipped = upload_table(sets.skipped, (sets.size + 63) / 64);
  }
  return sets;
}

gpu::Ceiling DeviceData::ceiling_of(const Segment& segment) {
  const int32_t k = segment.sets.k;
  if (segment.data_type != BC_PREV) return continuous_ceiling(segment);
  if (!segment.ratio) {
    if (k < 8) return gpu::PrevalenceCeiling<false, 3>{presence_words(nullptr, k)};
    return gpu::PrevalenceCeiling<false, 6>{presence_words(nullptr, k)};
  }
  const RatioPlaces places(k, data_.continuous(BC_PREV).epsilon);
  if (k >= 16 || places.n_places > kMostRatioPlaces) return continuous_ceiling(segment);
  return gpu::PrevalenceCeiling<true, 4>{presence_words(&places, k)};
}

// A warp reads one sample of neighbouring features at a time, so the columns are transposed.
gpu::ContinuousCeiling DeviceData::continuous_ceiling(const Segment& segment) {
  const ContinuousColumns columns = data_.continuous(segment.data_type);
  const int64_t n_features = data_.n_features();
  Memory& values = values_[segment.data_type];
  if (!values) {
    std::vector<double> by_sample(columns.stride * n_features);
    for (int64_t feature = 0; feature < n_features; ++feature) {
      for (int64_t i = 0; i < columns.stride; ++i) {
        by_sample[i * n_features + feature] = columns.values[feature * columns.stride + i];
      }
    }
    values = device_.upload(by_sample.data(), by_sample.size() * sizeof(double));
  }
  const gpu::ContinuousCeiling on_host{
      columns.values, 1, columns.stride, data_.signs().data(), columns.epsilon, segment.ratio, {}};
  return {static_cast<const double*>(values.get()),
          n_features,
          1,
          signs(),
          columns.epsilon,
          segment.ratio,
          fit_buckets(on_host, segment.sets, data_.n_samples())};
}

gpu::PresenceWords DeviceData::presence_words(const RatioPlaces* places, int32_t k) {
  const PresenceColumns columns = data_.presence(places);
  const int32_t control_words = words_for(data_.objective().n_controls);
  const int32_t case_words = words_for(data_.objective().n_cases);
  Memory& words = words_[places != nullptr];
  if (!words) {
    std::vector<uint32_t> by_word;
    for (int64_t w = 0; w < control_words + case_words; ++w) {
      const int64_t half = w < control_words ? w : w - control_words;
      const int64_t word = half / 2 * 2 + (w < control_words ? 0 : 1);
      for (int64_t feature = 0; feature < data_.n_features(); ++feature) {
        const uint64_t whole = columns.words[feature * columns.n_blocks * kBlockWords + word];
        by_word.push_back(static_cast<uint32_t>(whole >> (half % 2 * 32)));
      }
    }
    words = device_.upload(by_word.data(), by_word.size() * sizeof(uint32_t));
  }
  gpu::PresenceWords result{static_cast<const uint32_t*>(words.get()),
                            data_.n_features(),
                            control_words,
                            case_words,
                            signs(),
                            nullptr,
                            k + 1};
  if (places != nullptr) {
    result.ratio_places =
        upload_table(places->places.data(), static_cast<int64_t>(places->places.size()));
    result.n_places = places->n_places;
  }
  return result;
}

}  // namespace bc
