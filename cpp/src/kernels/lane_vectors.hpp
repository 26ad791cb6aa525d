// Linear algebra on many problems at once. A vector is an array of n SIMD vectors, and each lane
// belongs to another problem. n is a multiple of kBlock.
#pragma once

#include "kernels/target.hpp"

namespace bc::BC_TARGET {

using Lanes = Doubles;
constexpr int kBlock = 8;

BC_INLINE int64_t padded(int64_t n) { return (n + kBlock - 1) / kBlock * kBlock; }

// Elements [first, first + kSize) of a vector, held in registers. A loop over blocks can do many
// operations for one load and one store. Its `vectors` are `count` consecutive ones of length n.
template <int kSize>
struct BlockOf {
  int64_t first;
  int64_t n;
  Lanes at[kSize];

  template <class ElementAt>
  BC_INLINE static BlockOf of(int64_t first, int64_t n, ElementAt element_at) {
    BlockOf block;
    block.first = first;
    block.n = n;
#pragma GCC unroll 12
    for (int i = 0; i < kSize; ++i) block.at[i] = element_at(first + i);
    return block;
  }

  BC_INLINE static BlockOf read(int64_t first, int64_t n, const Lanes* vector) {
    return of(first, n, [vector](int64_t i) { return vector[i]; });
  }

  BC_INLINE void write(Lanes* vector) const {
#pragma GCC unroll 12
    for (int i = 0; i < kSize; ++i) vector[first + i] = at[i];
  }

  BC_INLINE void multiply(Lanes factor) {
#pragma GCC unroll 12
    for (int i = 0; i < kSize; ++i) at[i] *= factor;
  }

  // Takes off the sum of weights[j] * vectors[j]. `vectors` may be of scalars, for all lanes alike.
  template <class Element>
  BC_INLINE void subtract(const Element* vectors, int64_t count, const Lanes* weights) {
    const Element* part = vectors + first;
    for (const Lanes* end = weights + count; weights < end; ++weights, part += n) {
      const Lanes weight = *weights;
#pragma GCC unroll 12
      for (int i = 0; i < kSize; ++i) at[i] -= part[i] * weight;
    }
  }

  // Adds its share of vectors[j]'v to out[j].
  template <class Element>
  BC_INLINE void add_dots(const Element* vectors, int64_t count, Lanes* out) const {
    const Element* part = vectors + first;
    for (const Lanes* end = out + count; out < end; ++out, part += n) *out += dot(part);
  }

  [[nodiscard]] BC_INLINE Lanes squared_norm() const { return dot(at); }

 private:
  template <class Element>
  BC_INLINE Lanes dot(const Element* part) const {
    constexpr int kSums = kSize < 2 ? 1 : 2;  // so that they hide each other's latency
    Lanes sums[kSums];
#pragma GCC unroll 12
    for (int i = 0; i < kSize; ++i)
      sums[i % kSums] = i < kSums ? at[i] * part[i] : sums[i % kSums] + at[i] * part[i];
    return kSums == 1 ? sums[0] : sums[0] + sums[kSums - 1];
  }
};
using Block = BlockOf<kBlock>;

BC_INLINE void clear(Lanes* values, int64_t count) {
  for (int64_t i = 0; i < count; ++i) values[i] = Lanes{};
}

// Fills the n elements of `out` with `count` values, and then zeros.
BC_INLINE void copy_padded(const double* values, int64_t count, double* out, int64_t n) {
  for (int64_t i = 0; i < count; ++i) out[i] = values[i];
  for (int64_t i = count; i < n; ++i) out[i] = 0;
}

// out[j] = vectors[j]'v.
static inline void dots(const Lanes* vectors, int64_t count, const Lanes* v, int64_t n,
                        Lanes* out) {
  clear(out, count);
  for (int64_t i = 0; i < n; i += kBlock) Block::read(i, n, v).add_dots(vectors, count, out);
}

// out = v - sum of weights[j] * vectors[j].
static inline void subtract(const Lanes* v, const Lanes* vectors, int64_t count,
                            const Lanes* weights, int64_t n, Lanes* out) {
  for (int64_t i = 0; i < n; i += kBlock) {
    auto block = Block::read(i, n, v);
    block.subtract(vectors, count, weights);
    block.write(out);
  }
}

BC_INLINE Lanes dot(const Lanes* a, const Lanes* b, int64_t n) {
  Lanes result;
  dots(a, 1, b, n, &result);
  return result;
}

// Of any length n.
BC_INLINE Lanes weighted_sum(const double* weights, const Lanes* v, int64_t n) {
  Lanes sums[4] = {};
  int64_t i = 0;
  for (; i + 4 <= n; i += 4) {
#pragma GCC unroll 4
    for (int j = 0; j < 4; ++j) sums[j] += weights[i + j] * v[i + j];
  }
  for (; i < n; ++i) sums[0] += weights[i] * v[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Writes the leading eigenvector of the positive semi-definite q by q `matrix` to `out`, and
// returns about the inverse of its relative eigenvalue gap. Repeated squaring needs no pivots, so
// all lanes take one path. `matrix` and `spare`, of the same size, are overwritten.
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
    const auto mixed = (1 - trace > Lanes{} + 1e-9) & (trace > 0);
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
