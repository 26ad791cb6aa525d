#include "core/beam/gpu_scorer.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <variant>

#include "core/beam/options.hpp"
#include "core/common/error.hpp"

namespace bc {
namespace {

// About a tenth of a second for each CPU thread. A smaller level would not repay starting a GPU.
constexpr double kCostWorthGpu = 2e9;

// Launches start small, while the floor is low, and grow as long as they stay quick, so that
// Ctrl-C is noticed, and as long as what passes fits in the buffer.
constexpr int64_t kMostPassing = int64_t{1} << 21U;
constexpr int64_t kFirstLaunch = 1024;
constexpr int64_t kSmallestFullLaunch = int64_t{1} << 16U;
constexpr int64_t kLargestLaunch = int64_t{1} << 34U;
constexpr std::chrono::milliseconds kQuickLaunch{30};

}  // namespace

template <class Use>
void GpuScorer::attempt(Use use) {
  try {
    use();
  } catch (const Error& error) {
    if (error.status() != BC_DEVICE_ERROR || options_.device == BC_CUDA) throw;
    failure_ = error.what();
  }
}

GpuScorer::GpuScorer(const TrainingSet& data, const bc_beam_options& options, CpuScorer& cpu,
                     Execution& execution)
    : data_(data), options_(options), cpu_(cpu), execution_(execution) {
  attempt(gpu::device_name);
}

bool GpuScorer::suits(const Level& level) const {
  if (options_.overfit_penalty > 0) return false;  // no ceiling holds
  const Objective& objective = data_.objective();
  if (level.k() > gpu::kMaxK ||
      std::max(objective.n_controls, objective.n_cases) > gpu::kMaxClassSize) {
    return false;
  }
  if (const char* fewest = std::getenv("BEAMCORE_GPU_MIN_MODELS");
      fewest != nullptr && *fewest != '\0') {
    return level.n_models() >= std::strtoll(fewest, nullptr, 10);
  }
  double cost = 0;
  for (const Segment& segment : level.segments()) {
    cost += static_cast<double>(segment.sets.size) * cost_per_model(segment, data_.n_samples());
  }
  return cost >= kCostWorthGpu * execution_.n_threads();
}

bc_device GpuScorer::score(const Level& level, Leaders& leaders) {
  if (!failure_.empty() || !suits(level)) return cpu_.score(level, leaders);
  for (const Segment& segment : level.segments()) {
    int64_t done = 0;
    if (failure_.empty()) attempt([&] { sweep_segment(level, segment, leaders, done); });
    if (done < segment.sets.size) cpu_.score_from(level, segment, done, leaders);
  }
  return failure_.empty() ? BC_CUDA : BC_CPU;
}

void GpuScorer::sweep_segment(const Level& level, const Segment& segment, Leaders& leaders,
                              int64_t& done) {
  if (!device_) device_ = gpu::open_device();
  DeviceData& on_device = on_device_ ? *on_device_ : on_device_.emplace(*device_, data_);
  const SetIndex sets = on_device.sets_of(segment);
  const gpu::Ceiling ceiling = on_device.ceiling_of(segment);
  const bool is_exact = !penalizes_features(options_) && !resamples(options_) &&
                        std::visit([](const auto& method) { return method.kIsExact; }, ceiling);
  const FitRule rule = FitRule::for_screening(data_.objective(), options_, sets.k);
  const int64_t most_passing = std::min(kMostPassing, sets.size);

  std::vector<Scored> passing;
  for (int64_t size = kFirstLaunch; done < sets.size;) {
    const int64_t end = std::min(sets.size, done + size);
    execution_.set_span(level.share_before(segment.first_id + done),
                        level.share_before(segment.first_id + end));
    execution_.report(0);
    const auto start = std::chrono::steady_clock::now();
    const gpu::Sweep sweep{sets,
                           on_device.signs(),
                           segment.mixes,
                           segment.first_id,
                           rule,
                           done,
                           end,
                           leaders.floor(),
                           gpu::turns_for(end - done)};
    if (!device_->sweep(sweep, ceiling, most_passing, passing)) {
      size = std::max(size / 4, most_passing);
      continue;
    }
    const bool was_quick = std::chrono::steady_clock::now() - start < kQuickLaunch;
    if (is_exact) {
      leaders.offer(passing);
    } else {
      cpu_.rescore(segment, passing, leaders);
    }
    leaders.tighten();
    done = end;
    // Until it fills the GPU, a launch of twice the size takes no longer.
    if (size < kSmallestFullLaunch ||
        (was_quick && static_cast<int64_t>(passing.size()) < kMostPassing / 3)) {
      size = std::min(2 * size, kLargestLaunch);
    }
  }
}

}  // namespace bc
