// A "GPU" that runs the device code one thread at a time, so that machines with none can test it.
// EMULATED_GPU_BYTES limits each allocation, and EMULATED_GPU_SWEEPS the launches before it fails.
#include <cstdlib>
#include <limits>
#include <variant>

#include "core/common/error.hpp"
#include "cuda/device.hpp"
#include "emulated_memory.hpp"

namespace bc::gpu {
namespace {

int64_t limit(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::strtoll(value, nullptr, 10) : std::numeric_limits<int64_t>::max();
}

using Pointers = std::vector<const void*>;

Pointers pointers_in(const Sweep& sweep) {
  const SetIndex& sets = sweep.sets;
  return {sets.pool, sets.binomials, sets.parents, sets.skipped, sweep.signs};
}
Pointers pointers_in(const ContinuousCeiling& ceiling) { return {ceiling.values, ceiling.signs}; }
Pointers pointers_in(const PresenceWords& ceiling) {
  return {ceiling.words, ceiling.signs, ceiling.ratio_places};
}

class EmulatedDevice : public Device {
 public:
  std::shared_ptr<const void> upload(const void* data, std::size_t bytes) override {
    if (static_cast<int64_t>(bytes) > limit("EMULATED_GPU_BYTES")) {
      throw Error(BC_DEVICE_ERROR, "The emulated GPU is out of memory.");
    }
    return memory_.upload(data, bytes);
  }

  bool sweep(const Sweep& given, const Ceiling& ceiling, int64_t most,
             std::vector<Scored>& passing) override {
    if (++n_sweeps_ > limit("EMULATED_GPU_SWEEPS")) {
      throw Error(BC_DEVICE_ERROR, "The emulated GPU failed.");
    }
    Sweep sweep = given;
    sweep.n_turns += static_cast<int32_t>(n_sweeps_ % 5);  // as only huge launches would
    passing.clear();
    memory_.open_to(
        [&] { std::visit([&](const auto& method) { run(sweep, method, passing); }, ceiling); });
    return static_cast<int64_t>(passing.size()) <= most;
  }

 private:
  template <class Method>
  void run(const Sweep& sweep, const Method& ceiling, std::vector<Scored>& passing) const {
    for (const void* pointer : pointers_in(sweep)) memory_.require_uploaded(pointer);
    for (const void* pointer : pointers_in(ceiling)) memory_.require_uploaded(pointer);
    std::vector<uint32_t> counts(ceiling.n_buckets());
    const auto emit = [&](Scored model) { passing.push_back(model); };
    for (int64_t thread = sweep.n_threads() - 1; thread >= 0; --thread) {
      if (Method::needs_threshold(sweep.rule)) {
        sweep.run_thread<true>(ceiling, thread, {counts.data(), 1}, emit);
      } else {
        sweep.run_thread<false>(ceiling, thread, {counts.data(), 1}, emit);
      }
    }
  }

  EmulatedMemory memory_;
  int64_t n_sweeps_ = 0;
};

}  // namespace

std::string device_name() { return "emulated"; }

std::unique_ptr<Device> open_device() { return std::make_unique<EmulatedDevice>(); }

}  // namespace bc::gpu
