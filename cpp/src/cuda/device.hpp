// All that the search needs from a GPU. Failures throw BC_DEVICE_ERROR.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "cuda/sweep.hpp"

namespace bc::gpu {

class Device {
 public:
  virtual ~Device() = default;

  // A copy in the device's memory, which lasts as long as the pointer's owners.
  virtual std::shared_ptr<const void> upload(const void* data, std::size_t bytes) = 0;

  // Fills `passing`, in no order. Returns false instead if over `most` models pass.
  virtual bool sweep(const Sweep& sweep, const Ceiling& ceiling, int64_t most,
                     std::vector<Scored>& passing) = 0;
};

// These are defined by the back end that the build chose. Opening is the slow part.
std::string device_name();
std::unique_ptr<Device> open_device();

}  // namespace bc::gpu
