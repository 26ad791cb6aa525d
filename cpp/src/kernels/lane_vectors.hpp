// Linear algebra on many problems at once. A vector is an array of n SIMD vectors, n even, and each
// lane belongs to another problem.
#pragma once

#include "kernels/target.hpp"

namespace bc::BC_TARGET {

// Up to four vectors go through a loop together, so that they share its loads and stores, and
// so that their sums hide each other's latency.
constexpr int kTogether = 4;

template <int kCount, class Lanes>
BC_INLINE void dot_together(const Lanes* vectors, const Lanes* v, int64_t n, Lanes* out) {
  Lanes even[kCount] = {};
  Lanes odd[kCount] = {};
  for (int64_t i = 0; i < n; i += 2) {
#pragma GCC unroll 4
    for (int j = 0; j < kCount; ++j) {
      even[j] += vectors[j * n + i] * v[i];
      odd[j] += vectors[j * n + i + 1] * v[i + 1];
    }
  }
#pragma GCC unroll 4
  for (int j = 0; j < kCount; ++j) out[j] = even[j] + odd[j];
}

template <int kCount, class Lanes>
BC_INLINE void subtract_together(const Lanes* vectors, const Lanes* weights, int64_t n,
                                 const Lanes* from, Lanes* out) {
  Lanes weight[kCount];
#pragma GCC unroll 4
  for (int j = 0; j < kCount; ++j) weight[j] = weights[j];
#pragma GCC unroll 2
  for (int64_t i = 0; i < n; ++i) {
    Lanes value = from[i];
#pragma GCC unroll 4
    for (int j = 0; j < kCount; ++j) value -= weight[j] * vectors[j * n + i];
    out[i] = value;
  }
}

// out[j] = vectors[j]'v for `count` consecutive vectors of even length n.
template <class Lanes>
static inline void dots(const Lanes* vectors, int64_t count, const Lanes* v, int64_t n,
                        Lanes* out) {
  for (; count >= kTogether; count -= kTogether, vectors += kTogether * n, out += kTogether) {
    dot_together<kTogether>(vectors, v, n, out);
  }
  if (count == 3) dot_together<3>(vectors, v, n, out);
  if (count == 2) dot_together<2>(vectors, v, n, out);
  if (count == 1) dot_together<1>(vectors, v, n, out);
}

// v -= sum of weights[j] * vectors[j].
template <class Lanes>
static inline void subtract(const Lanes* vectors, int64_t count, const Lanes* weights, int64_t n,
                            Lanes* v) {
  for (; count >= kTogether; count -= kTogether, vectors += kTogether * n, weights += kTogether) {
    subtract_together<kTogether>(vectors, weights, n, v, v);
  }
  if (count == 3) subtract_together<3>(vectors, weights, n, v, v);
  if (count == 2) subtract_together<2>(vectors, weights, n, v, v);
  if (count == 1) subtract_together<1>(vectors, weights, n, v, v);
}

template <class Lanes>
BC_INLINE Lanes dot(const Lanes* a, const Lanes* b, int64_t n) {
  Lanes result;
  dot_together<1>(a, b, n, &result);
  return result;
}

// Writes the leading eigenvector of the positive semi-definite q by q `matrix` to `out`, and
// returns about the inverse of its relative eigenvalue gap. Repeated squaring needs no pivots, so
// all lanes take one path. `matrix` and `spare`, of the same size, are overwritten.
template <class Lanes>
static inline Lanes leading_eigenvector(Lanes* matrix, Lanes* spare, int64_t q, Lanes* out) {
  constexpr int kMostSquarings = 60;
  const auto trace_of = [q](const Lanes* m) {
    Lanes trace{};
    for (int64_t i = 0; i < q; ++i) trace += m[i * q + i];
    return trace;
  };
  Lanes power = Lanes{} + 1;
  for (int squaring = 0; squaring < kMostSquarings; ++squaring) {
    const Lanes scale = quotient_or_zero(Lanes{} + 1, trace_of(matrix));
    for (int64_t i = 0; i < q * q; ++i) spare[i] = matrix[i] * scale;
    for (int64_t i = 0; i < q; ++i) {
      for (int64_t j = 0; j <= i; ++j) {
        Lanes sum{};
        for (int64_t l = 0; l < q; ++l) sum += spare[i * q + l] * spare[j * q + l];
        matrix[i * q + j] = matrix[j * q + i] = sum;
      }
    }
    // If the other eigenvalues were under 1e-9 of the first, squaring left nothing of them.
    const Lanes trace = trace_of(matrix);
    const auto mixed = (1 - trace > Lanes{} + 1e-9F) & (trace > 0);
    power = mixed ? 2 * power : power;
    bool any_mixed = false;
    for (int lane = 0; lane < kLanes<Lanes>; ++lane) any_mixed |= mixed[lane] != 0;
    if (!any_mixed) break;
  }
  Lanes largest{};
  for (int64_t j = 0; j < q; ++j) out[j] = Lanes{};
  for (int64_t i = 0; i < q; ++i) {
    const auto better = matrix[i * q + i] > largest;
    largest = better ? matrix[i * q + i] : largest;
    for (int64_t j = 0; j < q; ++j) out[j] = better ? matrix[i * q + j] : out[j];
  }
  return 1 + power / 20;
}

}  // namespace bc::BC_TARGET
