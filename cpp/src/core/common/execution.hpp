// Threads, progress and cancellation, and the kernels that a search runs with.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "beamcore/types.h"
#include "kernels/kernels.hpp"

namespace bc {

// The best kernels for this processor, or those that BEAMCORE_CPU_TARGET names.
const Kernels& select_kernels();

int default_threads();

void check_execution(const bc_execution& execution);

// Refuses work that needs more than the machine's memory. `remedy` ends the message.
void require_memory(double bytes, const std::string& work, const std::string& remedy);

// Throws Cancelled if the search that this thread works for is to stop. Long loops call it. Outside
// a search it does nothing.
void checkpoint();
// For a loop whose turns may each be too short to be worth one.
inline void checkpoint_at(int64_t turn) {
  if (turn % 64 == 63) checkpoint();
}

class ScratchBuffer {
 public:
  Scratch scratch();

 private:
  struct Release {
    void operator()(void* memory) const {
      ::operator delete(memory, std::align_val_t{kMaxVectorBytes});
    }
  };
  std::unique_ptr<void, Release> memory_;
  int64_t bytes_ = 0;
};

// One search's means of running. Only the thread that made it may call it, scratch() aside.
class Execution {
 public:
  explicit Execution(const bc_execution& settings);
  ~Execution();
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  [[nodiscard]] const Kernels& kernels() const { return kernels_; }
  [[nodiscard]] int n_threads() const { return n_threads_; }
  Scratch scratch(int thread) { return buffers_[thread].scratch(); }

  void set_last_stage(int32_t stage) { progress_.last_stage = stage; }
  void start_stage(int32_t stage);
  // The next tasks take this stage's progress from `from` to `to`.
  void set_span(double from, double to);
  // Both throw Cancelled if the callback asks. report() calls it only now and then.
  void report(double fraction);
  void finish_stage();
  // For the work that turns finished stages into a result, which must not be cancelled.
  void stop_reporting() { settings_.on_progress = nullptr; }

  // Runs task(index, thread) for every index below `count`, in no fixed order. `cost` is the
  // tasks' rough total in arithmetic operations: small jobs stay on the calling thread. After an
  // exception or a cancellation no more tasks start, and it is thrown from here.
  void for_each(int64_t count, double cost, const std::function<void(int64_t, int)>& task);

 private:
  friend void checkpoint();
  using Clock = std::chrono::steady_clock;
  void call_back(double fraction);

  bc_execution settings_;
  const Kernels& kernels_;
  int n_threads_;
  std::vector<ScratchBuffer> buffers_;
  Execution* outer_;  // a callback may start a search of its own
  std::atomic<bool> stopping_{false};
  bc_progress progress_{};
  double span_from_ = 0;
  double span_to_ = 1;
  Clock::time_point last_call_ = Clock::now();
};

}  // namespace bc
