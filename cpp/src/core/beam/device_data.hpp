// The training set and a segment's tables, in a GPU's memory and in the layout that it reads.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/beam/level.hpp"
#include "core/beam/training_set.hpp"
#include "cuda/device.hpp"

namespace bc {

// Columns are uploaded when first needed, and stay for the whole search.
class DeviceData {
 public:
  DeviceData(gpu::Device& device, const TrainingSet& data);

  // The pointers in both results are valid until the next call of sets_of.
  SetIndex sets_of(const Segment& segment);
  gpu::Ceiling ceiling_of(const Segment& segment);

  [[nodiscard]] const int8_t* signs() const { return static_cast<const int8_t*>(signs_.get()); }

 private:
  using Memory = std::shared_ptr<const void>;

  template <class T>
  const T* upload_table(const T* table, int64_t count);
  gpu::ContinuousCeiling continuous_ceiling(const Segment& segment);
  gpu::PresenceWords presence_words(const RatioPlaces* places, int32_t k);

  gpu::Device& device_;
  const TrainingSet& data_;
  Memory signs_;
  std::map<bc_data_type, Memory> values_;
  std::map<bool, Memory> words_;  // by whether they are for ratios
  std::vector<Memory> tables_;
};

}  // namespace bc
