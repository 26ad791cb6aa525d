// A few thousand models of one segment, spelled out for a kernel.
#pragma once

#include <vector>

#include "core/beam/level.hpp"
#include "kernels/kernels.hpp"

namespace bc {

class ModelBatch {
 public:
  // Empties it, with room for `most_models` of k features.
  void reset(int32_t k, int64_t most_models);
  void add(const int32_t* ascending_features, int64_t id);

  // The valid models among the segment's sets [begin, end).
  void assign_range(const Segment& segment, int64_t begin, int64_t end,
                    const std::vector<int8_t>& signs);

  [[nodiscard]] ModelRuns runs() const;
  [[nodiscard]] int32_t size() const { return size_; }
  [[nodiscard]] const int64_t* ids() const { return ids_.data(); }

 private:
  // Makes a run of the models from `first` on, which have this prefix.
  void end_run(const int32_t* prefix, int32_t first);
  void assign_subsets(const Segment& segment, int64_t begin, int64_t end);
  void add_valid(const Segment& segment, const int32_t* prefix, int64_t first_set,
                 int32_t first_place, int32_t count, const std::vector<int8_t>& signs);

  int32_t k_ = 0;
  int32_t size_ = 0;
  int32_t n_runs_ = 0;
  Features prefixes_;  // k - 1 for each run
  Features lasts_;
  std::vector<Run> runs_;
  std::vector<int64_t> ids_;
};

}  // namespace bc
