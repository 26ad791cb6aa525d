// The only code that talks to CUDA: memory, one kernel, and its launch.
#include <cuda_runtime.h>

#include <variant>

#include "core/common/error.hpp"
#include "cuda/device.hpp"

namespace bc::gpu {
namespace {

constexpr int kBlockSize = 128;
using Counter = unsigned long long;  // what atomicAdd takes

void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a later call would report it again
  throw Error(BC_DEVICE_ERROR, text(what, ": ", cudaGetErrorString(status), "."));
}

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes),
        text("The GPU could not provide ", bytes / 1'000'000 + 1, " MB for the search").c_str());
  return {memory, cudaFree};
}

template <bool kFindThreshold, class Method>
__global__ void __launch_bounds__(kBlockSize)
    sweep_kernel(const Sweep sweep, const Method ceiling, Scored* passing, Counter most,
                 Counter* count) {
  extern __shared__ uint32_t shared[];
  const Buckets buckets{shared + threadIdx.x, kBlockSize};
  for (int32_t bucket = 0; bucket < ceiling.n_buckets(); ++bucket) buckets[bucket] = 0;
  const int64_t thread = int64_t{blockIdx.x} * kBlockSize + threadIdx.x;
  sweep.run_thread<kFindThreshold>(ceiling, thread, buckets, [&](Scored model) {
    const Counter slot = atomicAdd(count, 1);
    if (slot < most) passing[slot] = model;
  });
}

// Works on the calling thread's own stream, so that searches in other threads do not wait for it.
class CudaDevice : public Device {
 public:
  std::shared_ptr<const void> upload(const void* data, std::size_t bytes) override {
    std::shared_ptr<void> memory = allocate(bytes);
    copy(memory.get(), data, bytes, cudaMemcpyHostToDevice);
    return memory;
  }

  bool sweep(const Sweep& sweep, const Ceiling& ceiling, int64_t most,
             std::vector<Scored>& passing) override {
    if (most > capacity_) {
      passing_ = allocate(most * sizeof(Scored));
      capacity_ = most;
    }
    check(cudaMemsetAsync(count_.get(), 0, sizeof(Counter), cudaStreamPerThread), "The GPU failed");
    std::visit([&](const auto& method) { launch(sweep, method, most); }, ceiling);
    check(cudaGetLastError(), "The GPU could not start the search");
    Counter count = 0;
    copy(&count, count_.get(), sizeof count, cudaMemcpyDeviceToHost);
    if (count > static_cast<Counter>(most)) return false;
    passing.resize(count);
    copy(passing.data(), passing_.get(), count * sizeof(Scored), cudaMemcpyDeviceToHost);
    return true;
  }

 private:
  static void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(to, from, bytes, kind, cudaStreamPerThread), "The GPU failed");
    check(cudaStreamSynchronize(cudaStreamPerThread), "The GPU failed");
  }

  template <class Method>
  void launch(const Sweep& sweep, const Method& ceiling, int64_t most) {
    const auto kernel = Method::needs_threshold(sweep.rule) ? sweep_kernel<true, Method>
                                                            : sweep_kernel<false, Method>;
    const auto n_blocks = static_cast<unsigned>((sweep.n_threads() + kBlockSize - 1) / kBlockSize);
    const std::size_t shared_bytes = sizeof(uint32_t) * kBlockSize * ceiling.n_buckets();
    kernel<<<n_blocks, kBlockSize, shared_bytes, cudaStreamPerThread>>>(
        sweep, ceiling, static_cast<Scored*>(passing_.get()), most,
        static_cast<Counter*>(count_.get()));
  }

  std::shared_ptr<void> count_ = allocate(sizeof(Counter));
  std::shared_ptr<void> passing_;
  int64_t capacity_ = 0;
};

}  // namespace

std::string device_name() {
  constexpr const char* kNone = "No usable NVIDIA GPU was found";
  int device = 0;
  check(cudaGetDevice(&device), kNone);
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), kNone);
  return properties.name;
}

std::unique_ptr<Device> open_device() { return std::make_unique<CudaDevice>(); }

}  // namespace bc::gpu
