// Makes one allocation of a call fail, on the calling thread or inside a parallel region.
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <thread>

#include "calls.hpp"

namespace {

std::atomic<int64_t> until_failure{-1};
std::atomic<bool> on_helpers_only{false};
std::thread::id caller;

void* allocate(std::size_t bytes, std::size_t alignment) {
  const bool counts = !on_helpers_only || std::this_thread::get_id() != caller;
  void* memory = nullptr;
  if ((counts && until_failure-- == 0) || posix_memalign(&memory, alignment, bytes) != 0)
    throw std::bad_alloc();
  return memory;
}

// Returns how many runs ended in the error.
int64_t fail_in_turn(const Call& call, int64_t rows, int64_t cols) {
  for (int64_t place = 0, n_errors = 0;; place += 1 + place / 8, ++n_errors) {
    Arguments arguments(rows, cols);
    arguments.bve.execution.n_threads = arguments.vip.execution.n_threads =
        arguments.beam.execution.n_threads = 3;
    until_failure = place;
    const bc_status status = call.run(arguments);
    const bool has_failed = until_failure.exchange(-1) < 0;
    record(status == (has_failed ? BC_OUT_OF_MEMORY : BC_OK), call.name, __LINE__);
    if (!has_failed) return n_errors;
  }
}

}  // namespace

void* operator new(std::size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }

int main() {
  caller = std::this_thread::get_id();
  for (const Call& call : all_calls()) {
    on_helpers_only = false;
    const int64_t n_errors = fail_in_turn(call, kRows, kCols);
    record(n_errors > 0 || !call.takes("x"), call.name, __LINE__);
    const std::string_view name = call.name;
    if (name != "bc_bve_run" && name != "bc_beam_run") continue;
    on_helpers_only = true;
    int64_t n_in_regions = 0;
    // A helper that starts late may get no task.
    for (int attempt = 0; attempt < 20 && n_in_regions == 0; ++attempt)
      n_in_regions = fail_in_turn(call, call.takes("labels") ? 900 : 150, 150);
    record(n_in_regions > 0, call.name, __LINE__);
  }
  return n_failures > 0 ? 1 : 0;
}
