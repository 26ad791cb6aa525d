// Finds one model's best threshold in each of many resamples, one resample per SIMD lane.
// A resample only weights the samples, so they are sorted once for all.
#include "kernels/target.hpp"

namespace bc::BC_TARGET {

void resample_thresholds(const SortedScores& sorted, const Resamples& resamples, double* out) {
  for (int64_t first = 0; first < resamples.count; first += kLanes<Doubles>) {
    const double* block = resamples.weights + first / kResampleBlock * kResampleBlock * sorted.n +
                          first % kResampleBlock;
    const auto weights_at = [&](int64_t place) {
      return block + sorted.samples[place] * kResampleBlock;
    };
    RocWalk<Doubles, Doubles, true> walk(resamples.objective);
    Doubles seen{};
    Doubles controls{};
    Doubles best_cut{};
    for (int64_t cut = 0, place = 0; cut < sorted.n_cuts; ++cut) {
      for (; place < sorted.cuts[cut]; ++place) {
        const auto weights = load<Doubles>(weights_at(place));
        const uint64_t if_control = sorted.samples[place] < sorted.n_controls ? ~uint64_t{0} : 0;
        seen += weights;
        controls += same_bits<Doubles>(same_bits<Bits>(weights) & if_control);
      }
      const Doubles best_before = walk.best;
      walk.pass(controls, seen - controls);
      best_cut = walk.best > best_before ? Doubles{} + static_cast<double>(place) : best_cut;
    }

    // The threshold is the lowest score that the resample has above its best cut.
    const Doubles cuts = best_cut;
    for (int lane = 0; lane < smaller<int64_t>(kLanes<Doubles>, resamples.count - first); ++lane) {
      auto place = static_cast<int64_t>(cuts[lane]);
      while (place < sorted.n && weights_at(place)[lane] == 0) ++place;
      const bool calls_nobody = place == sorted.n;
      while (place == sorted.n || weights_at(place)[lane] == 0) --place;
      out[first + lane] = calls_nobody ? above_highest(sorted.scores[place]) : sorted.scores[place];
    }
  }
}

}  // namespace bc::BC_TARGET
