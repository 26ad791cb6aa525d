// Stands in for the back end in a build without CUDA.
#include "core/common/error.hpp"
#include "cuda/cuda_scorer.hpp"

namespace bc {
namespace {

Error not_built() {
  return {
      BC_DEVICE_ERROR,
      "This beamcore was built without CUDA. Use the CPU, or rebuild it with BEAMCORE_CUDA=ON."};
}

}  // namespace

std::string cuda_device_name() { throw not_built(); }

std::unique_ptr<Scorer> make_cuda_scorer(const TrainingSet& /*data*/,
                                         const bc_beam_options& /*options*/, CpuScorer& /*cpu*/,
                                         Execution& /*execution*/) {
  throw not_built();
}

}  // namespace bc
