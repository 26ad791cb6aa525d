#include "core/beam/threshold_interval.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/common/error.hpp"
#include "core/common/execution.hpp"
#include "core/common/random.hpp"

namespace bc {
namespace {

// Of tied scores.
struct Group {
  int32_t end = 0;
  bool has_control = false;
  bool has_case = false;
};

// Passing cases alone never raises an objective, and passing controls alone always does, so the
// best cut has a control just below it and a case just above. NPV can stay at 1 over controls.
std::vector<int32_t> possible_cuts(const std::vector<Group>& groups, bc_metric metric) {
  std::vector<int32_t> cuts;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const bool stops_rising = i + 1 == groups.size() || groups[i + 1].has_case || metric == BC_NPV;
    if (groups[i].has_control && stops_rising) cuts.push_back(groups[i].end);
  }
  return cuts;
}

}  // namespace

ThresholdBootstrap::ThresholdBootstrap(const Objective& objective, const bc_beam_options& options)
    : n_controls_(objective.n_controls),
      n_(objective.n_controls + objective.n_cases),
      count_(options.threshold_ci_n_bootstrap),
      alpha_(options.threshold_ci_alpha),
      with_replacement_(options.threshold_ci_frac_bootstrap == 1),
      of_resample_(objective) {
  for (int32_t* size : {&of_resample_.n_controls, &of_resample_.n_cases}) {
    *size = static_cast<int32_t>(std::ceil(*size * options.threshold_ci_frac_bootstrap));
  }
  const int64_t n_weights = (count_ + kResampleBlock - 1) / kResampleBlock * kResampleBlock * n_;
  require_memory(8.0 * static_cast<double>(n_weights),
                 text(count_, " resamples of ", n_, " samples"), "Lower threshold_ci_n_bootstrap.");
  weights_.resize(n_weights);
  Random random(options.seed, Random::Purpose::kResamples);
  for (int64_t resample = 0; resample < count_; ++resample) {
    double* weights =
        &weights_[resample / kResampleBlock * kResampleBlock * n_ + resample % kResampleBlock];
    const auto draw = [&](int64_t first, int64_t size, int64_t n_drawn) {
      std::vector<int64_t> samples(size);
      std::iota(samples.begin(), samples.end(), first);
      if (!with_replacement_) samples = random.shuffled(std::move(samples));
      for (int64_t i = 0; i < n_drawn; ++i) {
        weights[samples[with_replacement_ ? random.below(size) : i] * kResampleBlock] += 1;
      }
    };
    draw(0, objective.n_controls, of_resample_.n_controls);
    draw(objective.n_controls, objective.n_cases, of_resample_.n_cases);
  }
}

Interval ThresholdBootstrap::interval(const double* scores, double threshold,
                                      const Kernels& kernels) const {
  std::vector<int32_t> samples(n_);
  std::iota(samples.begin(), samples.end(), 0);
  std::sort(samples.begin(), samples.end(),
            [scores](int32_t a, int32_t b) { return scores[a] < scores[b]; });
  std::vector<double> merged(n_);
  std::vector<Group> groups;
  for (int32_t place = 0; place < n_; ++place) {
    const double score = scores[samples[place]];
    const bool is_tied = place > 0 && score - merged[place - 1] < kTieTolerance;
    merged[place] = is_tied ? merged[place - 1] : score;
    if (!is_tied) groups.emplace_back();
    groups.back().end = place + 1;
    (samples[place] < n_controls_ ? groups.back().has_control : groups.back().has_case) = true;
  }
  const std::vector<int32_t> cuts = possible_cuts(groups, of_resample_.metric);
  std::vector<double> thresholds(count_);
  kernels.resample_thresholds({n_, n_controls_, samples.data(), merged.data(),
                               static_cast<int64_t>(cuts.size()), cuts.data()},
                              {of_resample_, count_, weights_.data()}, thresholds.data());

  const auto at = [&](double place) {
    const auto chosen = thresholds.begin() + static_cast<int64_t>(place);
    std::nth_element(thresholds.begin(), chosen, thresholds.end());
    return *chosen;
  };
  const auto last = static_cast<double>(count_ - 1);
  // With very few resamples the two places can cross.
  const auto [low, high] =
      std::minmax({at(std::ceil(alpha_ / 2 * last)), at(std::floor((1 - alpha_ / 2) * last))});
  if (with_replacement_) return {low, high};
  const double shrink =
      std::sqrt((of_resample_.n_controls + of_resample_.n_cases) / static_cast<double>(n_));
  return {threshold - (high - threshold) * shrink, threshold - (low - threshold) * shrink};
}

}  // namespace bc
