#include "core/common/execution.hpp"

#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <thread>
#include <utility>

#include "core/common/error.hpp"

namespace bc {
namespace {

constexpr int kMaxThreads = 1024;
// More could only slow a search, and OpenMP ends the process if it cannot start one.
constexpr int kMostThreadsPerCore = 10;
// About a millisecond. On a busy machine, waking threads for less can take longer than it saves.
constexpr double kCostWorthThreads = 1e7;
constexpr std::chrono::milliseconds kReportInterval{50};
// While others finish tasks of this cost, the calling thread goes on reporting.
constexpr double kCostWorthWatching = 1e8;

thread_local Execution* started_here = nullptr;
thread_local const std::atomic<bool>* stop_of_helper = nullptr;

// A child forked while libgomp's pool exists hangs in its first parallel region. The pool is
// ended before each fork, and both processes start a new one when they need it.
void make_forks_safe() {
  static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  static_cast<void>(registered);
}

}  // namespace

const Kernels& select_kernels() {
  const char* forced = std::getenv("BEAMCORE_CPU_TARGET");
  if (forced == nullptr || *forced == '\0') return *find_kernels(nullptr);
  const Kernels* kernels = find_kernels(forced);
  if (kernels == nullptr) {
    refuse("BEAMCORE_CPU_TARGET is '", forced, "', which this processor cannot run. The targets ",
           "are baseline, avx2 and avx512, and the best here is ", find_kernels(nullptr)->target,
           ".");
  }
  return *kernels;
}

int default_threads() { return std::min(omp_get_max_threads(), kMaxThreads); }

void check_execution(const bc_execution& execution) {
  require_between("n_threads", execution.n_threads, 0, kMaxThreads);
}

void require_memory(double bytes, const std::string& work, const std::string& remedy) {
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (installed > 0 && bytes > installed) {
    throw Error(BC_OUT_OF_MEMORY,
                text(work, " could need ", std::ceil(bytes / 1e9), " GB, and this", " machine has ",
                     std::floor(installed / 1e9), " GB. ", remedy));
  }
}

Scratch ScratchBuffer::scratch() {
  const auto take = [](void* owner, int64_t bytes) {
    auto& self = *static_cast<ScratchBuffer*>(owner);
    if (bytes > self.bytes_) {
      self.memory_.reset(::operator new(bytes, std::align_val_t{kMaxVectorBytes}));
      self.bytes_ = bytes;
    }
    return self.memory_.get();
  };
  return {take, this};
}

Execution::Execution(const bc_execution& settings)
    : settings_(settings),
      kernels_(select_kernels()),
      n_threads_(std::min(settings.n_threads > 0 ? settings.n_threads : default_threads(),
                          kMostThreadsPerCore * omp_get_num_procs())),
      buffers_(n_threads_),
      outer_(std::exchange(started_here, this)) {}

Execution::~Execution() { started_here = outer_; }

void checkpoint() {
  if (stop_of_helper != nullptr && *stop_of_helper) throw Cancelled();
  if (started_here != nullptr && started_here->progress_.fraction < 1) started_here->report(0);
}

void Execution::start_stage(int32_t stage) {
  progress_.stage = stage;
  progress_.fraction = 0;
  set_span(0, 1);
}

void Execution::set_span(double from, double to) {
  span_from_ = from;
  span_to_ = to;
}

void Execution::report(double fraction) {
  if (settings_.on_progress == nullptr || Clock::now() - last_call_ < kReportInterval) return;
  const double of_stage = span_from_ + fraction * (span_to_ - span_from_);
  call_back(std::clamp(of_stage, progress_.fraction, std::nextafter(1.0, 0.0)));
}

void Execution::finish_stage() {
  if (settings_.on_progress != nullptr) call_back(1);
}

void Execution::call_back(double fraction) {
  progress_.fraction = fraction;
  if (settings_.on_progress(&progress_, settings_.user_data) != 0) throw Cancelled();
  last_call_ = Clock::now();
}

void Execution::for_each(int64_t count, double cost,
                         const std::function<void(int64_t, int)>& task) {
  std::atomic<int64_t> next{0};
  const auto work = [&](int thread) {
    for (int64_t index = next++; index < count; index = next++) {
      if (thread == 0) report(static_cast<double>(index) / static_cast<double>(count));
      task(index, thread);
    }
  };
  if (n_threads_ == 1 || count < 2 || cost < kCostWorthThreads) {
    work(0);
    return;
  }
  make_forks_safe();
  std::exception_ptr failure;
  std::atomic<int> n_finished{0};
  const bool is_watched = cost > kCostWorthWatching * static_cast<double>(count);
#pragma omp parallel num_threads(n_threads_)
  {
    const int thread = omp_get_thread_num();
    if (thread > 0) stop_of_helper = &stopping_;
    try {
      work(thread);
      while (thread == 0 && is_watched && n_finished + 1 < omp_get_num_threads()) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        checkpoint();
      }
    } catch (...) {
      next = count;
#pragma omp critical(bc_first_failure)
      if (!failure) failure = std::current_exception();
      stopping_ = true;
    }
    stop_of_helper = nullptr;
    ++n_finished;
  }
  stopping_ = false;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace bc
