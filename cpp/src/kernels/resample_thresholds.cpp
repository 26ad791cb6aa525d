// Finds one model's best threshold in each of many resamples, one resample per SIMD lane.
// A resample only weights the samples, so they are sorted once for all.
#include "kernels/target.hpp"

namespace bc::BC_TARGET {

void resample_thresholds(const SortedScores& sorted, const Resamples& resamples, double* out) {
  const int32_t n_controls = sorted.n_controls;
  for (int64_t first = 0; first < resamples.count; first += kLanes<Doubles>) {
    const double* block = resamples.weights + first / kResampleBlock * kResampleBlock * sorted.n +
                          first % kResampleBlock;
    const auto weights_of = [&](int64_t place) {
      return load<Doubles>(block + sorted.samples[place] * kResampleBlock);
    };
    RocWalk<Doubles, Doubles, true> walk(resamples.objective);
    Doubles controls{};
    Doubles cases{};
    for (int64_t group = 0, place = 0; group < sorted.n_groups; ++group) {
      for (; place < sorted.group_ends[group]; ++place) {
        const bool is_control = sorted.samples[place] < n_controls;
        controls += is_control ? weights_of(place) : Doubles{};
        cases += is_control ? Doubles{} : weights_of(place);
      }
      walk.pass(controls, cases);
    }

    // The threshold is the lowest score that the resample has above its best cut.
    const Doubles below = walk.best_controls + walk.best_cases;
    Doubles seen{};
    Doubles threshold{};
    for (int64_t place = 0; place < sorted.n; ++place) {
      const Doubles weights = weights_of(place);
      const auto could_be_first = (seen <= below) & (weights > 0);
      threshold = could_be_first ? Doubles{} + sorted.scores[place] : threshold;
      seen += weights;
    }
    threshold = below < seen ? threshold : above_highest(threshold);
    __builtin_memcpy(out + first, &threshold, sizeof threshold);
  }
}

}  // namespace bc::BC_TARGET
