// Stands in for cuda_device.cu in a build without CUDA.
#include "core/common/error.hpp"
#include "cuda/device.hpp"

namespace bc::gpu {
namespace {

Error not_built() {
  return {BC_DEVICE_ERROR, "This beamcore was built without CUDA (the option BEAMCORE_CUDA=ON)."};
}

}  // namespace

std::string device_name() { throw not_built(); }

std::unique_ptr<Device> open_device() { throw not_built(); }

}  // namespace bc::gpu
