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
  [[nodiscard]] int64_t id(int32_t model) const { return ids_[model]; }

 private:
  // Ends the run of the models that were added since the last, which have this prefix. Its first
  // `n_alike` features are known to be those of the last run's.
  void end_run(const int32_t* prefix, int32_t n_alike);
  void add_valid(const Segment& segment, const int32_t* prefix, int64_t first_set,
                 int32_t first_place, int32_t count, const std::vector<int8_t>& signs);

  int32_t k_ = 0;
  int32_t size_ = 0;
  int32_t n_runs_ = 0;
  int64_t n_changes_ = 0;
  Features prefix_;  // of the last run
  Features changes_;
  Features lasts_;
  std::vector<Run> runs_;
  std::vector<int64_t> ids_;
};

}  // namespace bc
