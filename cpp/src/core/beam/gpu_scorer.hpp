#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/beam/cpu_scorer.hpp"
#include "core/beam/device_data.hpp"

namespace bc {

// Lets a GPU discard the models that cannot be kept. Where it only bounds a fit, the CPU scores
// the few that pass. Small levels are left to the CPU.
class GpuScorer : public Scorer {
 public:
  // Without a usable GPU, BC_CUDA throws and BC_AUTO carries on with the CPU. So does score().
  GpuScorer(const TrainingSet& data, const bc_beam_options& options, CpuScorer& cpu,
            Execution& execution);

  bc_device score(const Level& level, Leaders& leaders) override;

  // Why the GPU was given up, or "".
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  [[nodiscard]] bool suits(const Level& level) const;
  // Moves `done` up to the segment's size, unless it throws.
  void sweep_segment(const Level& level, const Segment& segment, Leaders& leaders, int64_t& done);
  // Runs `use`. A failure of the GPU is thrown again, or noted where the CPU may take over.
  template <class Use>
  void attempt(Use use);

  const TrainingSet& data_;
  const bc_beam_options& options_;
  CpuScorer& cpu_;
  Execution& execution_;
  std::string failure_;
  std::unique_ptr<gpu::Device> device_;
  std::optional<DeviceData> on_device_;
};

}  // namespace bc
