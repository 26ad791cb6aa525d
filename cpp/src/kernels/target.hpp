// What one CPU target's objects share. The build defines BC_TARGET as the target's name.
#pragma once

#include <utility>

#include "kernels/kernels.hpp"

namespace bc::BC_TARGET {

void rank_continuous(const RankingRequest& request, const ContinuousColumns& columns,
                     Scratch scratch, Ranking* out, double* thresholds);
void bound_continuous(const RankingRequest& request, const ContinuousColumns& columns,
                      Scratch scratch, Ranking* out);
void rank_prevalence(const RankingRequest& request, const PresenceColumns& columns, Scratch scratch,
                     Ranking* out);
void resample_thresholds(const SortedScores& sorted, const Resamples& resamples, double* out);
void score_removals(const RemovalRequest& request, const PlsBasis& basis, Scratch scratch,
                    RemovalScore* out, double* errors);
void screen_removals(const RemovalRequest& request, const PlsBasis& basis, Scratch scratch,
                     RemovalScore* out);

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32;
#elif defined(BC_WIDE_BASELINE)  // lets tests run the widest layout on any processor
constexpr int kVectorBytes = kMaxVectorBytes;
#else
constexpr int kVectorBytes = 16;
#endif

using Doubles = double __attribute__((vector_size(kVectorBytes)));
using Bits = uint64_t __attribute__((vector_size(kVectorBytes)));
using Ints = int32_t __attribute__((vector_size(kVectorBytes)));
using Unsigneds = uint32_t __attribute__((vector_size(kVectorBytes)));
using Floats = float __attribute__((vector_size(kVectorBytes)));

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

template <class Half, class Vector>
BC_INLINE Half half_of(Vector vector, int half) {
  return load<Half>(reinterpret_cast<const Half*>(&vector) + half);
}

// Lanes of `a`, and from its length on, of `b`.
template <int... kLane, class Vector>
BC_INLINE Vector shuffled(Vector a, Vector b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, kLane...);
#else
  return __builtin_shuffle(a, b, decltype(a < b){kLane...});
#endif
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
  int32_t model = 0;
  for (const Run *run = models.runs, *end = run + models.n_runs; run < end; ++run) {
    const auto [n_unchanged, n_models, changes, lasts] = *run;
    for (int32_t depth = n_unchanged; depth < models.k - 1; ++depth)
      extend(depth, changes[depth - n_unchanged]);
    for (int32_t i = 0; i < n_models; ++i) visit(model++, lasts[i]);
  }
}

}  // namespace bc::BC_TARGET
