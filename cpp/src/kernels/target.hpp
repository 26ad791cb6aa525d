// What one CPU target's objects share. The build defines BC_TARGET as the target's name.
#pragma once

#include <utility>

#include "kernels/kernels.hpp"

namespace bc::BC_TARGET {

void rank_continuous(const RankingRequest& request, const ContinuousColumns& columns,
                     Scratch scratch, Ranking* out, double* thresholds);
void rank_prevalence(const RankingRequest& request, const PresenceColumns& columns, Scratch scratch,
                     Ranking* out);
void resample_thresholds(const SortedScores& sorted, const Resamples& resamples, double* out);
void score_removals(const RemovalRequest& request, const PlsBasis<double>& basis, Scratch scratch,
                    RemovalScore* out);
void screen_removals(const RemovalRequest& request, const PlsBasis<float>& basis, Scratch scratch,
                     RemovalScore* out);

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif

using Doubles = double __attribute__((vector_size(kVectorBytes)));
using Bits = uint64_t __attribute__((vector_size(kVectorBytes)));
using Ints = int32_t __attribute__((vector_size(kVectorBytes)));
using Floats = float __attribute__((vector_size(kVectorBytes)));
using WideDoubles = double __attribute__((vector_size(2 * kVectorBytes)));  // as many lanes as Ints

template <class Real>
using LanesOf = std::conditional_t<std::is_same_v<Real, float>, Floats, Doubles>;

template <class Vector>
constexpr int kLanes = sizeof(Vector) / sizeof(Vector{}[0]);

template <class T>
BC_INLINE T smaller(T a, T b) {
  return a < b ? a : b;
}

template <class T>
BC_INLINE T larger(T a, T b) {
  return a > b ? a : b;
}

template <class Vector, class T>
BC_INLINE Vector load(const T* from) {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class To, class From>
BC_INLINE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  return load<To>(&from);
}

// A threshold that calls nobody a case.
template <class Real>
BC_INLINE Real above_highest(Real score) {
  return score + larger(Real{} + 1, larger(score, -score) * kTieTolerance);
}

// Cuts scratch memory into aligned arrays. `lay_out(arena)` runs twice: to measure, then to place.
class Arena {
 public:
  template <class LayOut>
  BC_INLINE static void place(Scratch scratch, LayOut lay_out) {
    Arena measure(nullptr);
    lay_out(measure);
    Arena memory(static_cast<char*>(scratch.take(scratch.owner, measure.used_)));
    lay_out(memory);
  }

  template <class T>
  BC_INLINE T* take(int64_t count) {
    T* array = memory_ != nullptr ? reinterpret_cast<T*>(memory_ + used_) : nullptr;
    const int64_t bytes = count * static_cast<int64_t>(sizeof(T));
    used_ += (bytes + kMaxVectorBytes - 1) / kMaxVectorBytes * kMaxVectorBytes;
    return array;
  }

 private:
  BC_INLINE explicit Arena(char* memory) : memory_(memory) {}
  char* memory_;
  int64_t used_ = 0;
};

// Calls `extend(depth, feature)` for each feature of a prefix that has changed, and then
// `visit(model, last)` for the run's models.
template <class Extend, class Visit>
BC_INLINE void for_each_model(const ModelRuns& models, Extend extend, Visit visit) {
  const int32_t* change = models.changes;
  int32_t model = 0;
  for (const Run* run = models.runs; run < models.runs + models.n_runs; ++run) {
    for (int32_t depth = run->n_unchanged; depth < models.k - 1; ++depth) extend(depth, *change++);
    for (const int32_t end = run->end; model < end; ++model) visit(model, models.lasts[model]);
  }
}

}  // namespace bc::BC_TARGET
