// Sorts many short arrays at once, one per SIMD lane, with a bitonic network (Batcher 1968).
// A network has no data-dependent branch, and each pass here does up to four of its stages on
// sixteen vectors held in registers, because stores are what limits it.
#pragma once

#include "kernels/target.hpp"
#include "kernels/transpose.hpp"

namespace bc::BC_TARGET {
namespace lane_sort {

template <class Vector>
BC_INLINE void order(Vector& low, Vector& high) {
  const Vector least = smaller(low, high);
  if constexpr (kVectorBytes == 64 && std::is_same_v<Vector, Ints>) {
    high ^= low ^ least;  // one instruction, which unlike a maximum can run beside the minimum
  } else {
    high = larger(low, high);
  }
  low = least;
}

template <class Vector>
BC_INLINE void sort_eight(Vector* v) {
  constexpr int kPairs[19][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3}, {4, 6},
                                 {5, 7}, {1, 2}, {5, 6}, {0, 4}, {1, 5}, {2, 6}, {3, 7},
                                 {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6}};
#pragma GCC unroll 19
  for (const auto& pair : kPairs) order(v[pair[0]], v[pair[1]]);
}

// Two sorted halves, and then Batcher's odd-even merge.
template <class Vector>
BC_INLINE void sort_sixteen(Vector* keys) {
  constexpr int kPairs[25][2] = {{0, 8},  {4, 12},  {4, 8},   {2, 10},  {6, 14}, {6, 10}, {2, 4},
                                 {6, 8},  {10, 12}, {1, 9},   {5, 13},  {5, 9},  {3, 11}, {7, 15},
                                 {7, 11}, {3, 5},   {7, 9},   {11, 13}, {1, 2},  {3, 4},  {5, 6},
                                 {7, 8},  {9, 10},  {11, 12}, {13, 14}};
  Vector v[16];
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) v[i] = keys[i];
  sort_eight(v);
  sort_eight(v + 8);
#pragma GCC unroll 25
  for (const auto& pair : kPairs) order(v[pair[0]], v[pair[1]]);
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) keys[i] = v[i];
}

// All the stages of a merge among 2^kStages vectors. A merge of two sorted halves begins by
// comparing mirrored positions; later stages compare halves in step.
template <int kStages, bool kMirrored, class Vector>
BC_INLINE void merge_in_registers(Vector* v) {
  constexpr int kHalf = 1 << (kStages - 1);
#pragma GCC unroll 8
  for (int i = 0; i < kHalf; ++i) order(v[i], v[kMirrored ? 2 * kHalf - 1 - i : i + kHalf]);
  if constexpr (kStages > 1) {
    merge_in_registers<kStages - 1, false>(v);
    merge_in_registers<kStages - 1, false>(v + kHalf);
  }
}

// Merges the vectors *at(0), *at(1) and so on. Sixteen go by columns and then by rows of four, so
// that they are all in registers only for a moment.
template <int kStages, bool kMirrored, class Vector, class At>
BC_INLINE void merge_at(At at) {
  constexpr int kRowStages = kStages / 2;
  constexpr int kColumns = 1 << kRowStages;
  constexpr int kRows = 1 << (kStages - kRowStages);
  Vector v[kRows][kColumns];
#pragma GCC unroll 4
  for (int c = 0; c < kColumns; ++c) {
    const auto column_in = [c](int row) {
      return kMirrored && 2 * row >= kRows ? kColumns - 1 - c : c;
    };
    Vector column[kRows];
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) column[row] = *at(row * kColumns + column_in(row));
    merge_in_registers<kStages - kRowStages, kMirrored>(column);
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) v[row][column_in(row)] = column[row];
  }
#pragma GCC unroll 4
  for (int row = 0; row < kRows; ++row) {
    if constexpr (kRowStages > 0) merge_in_registers<kRowStages, false>(v[row]);
#pragma GCC unroll 4
    for (int c = 0; c < kColumns; ++c) *at(row * kColumns + c) = v[row][c];
  }
}

// The first kStages stages of merging each block of `size` that starts before `end`.
template <int kStages, bool kMirrored, class Vector>
BC_INLINE void merge_pass(Vector* keys, int64_t end, int64_t size) {
  constexpr int kCount = 1 << kStages;
  const int64_t stride = size / kCount;
  for (Vector* block = keys; block < keys + end; block += size) {
    Vector* upper = block + size / 2 + (kMirrored ? stride - 1 : 0);
    for (Vector* lower = block; lower < block + stride; ++lower, upper += kMirrored ? -1 : 1) {
      const auto at = [&](int i) {
        return i < kCount / 2 ? lower + i * stride : upper + (i - kCount / 2) * stride;
      };
      merge_at<kStages, kMirrored, Vector>(at);
    }
  }
}

// Work on this many vectors is finished before the next are touched, so that it stays in cache.
constexpr int64_t kChunk = 256;

// Merges each block of 2^order vectors that starts before `end`.
template <bool kMirrored, class Vector>
static void merge(Vector* keys, int64_t end, int order) {
  const int64_t size = int64_t{1} << order;
  // Sixteen vectors that lie far apart would evict each other from one set of the cache.
  const int stages = size > kChunk ? smaller(order - 8, 3) : (order - 1) % 4 + 1;
  if (stages == 1) merge_pass<1, kMirrored>(keys, end, size);
  if (stages == 2) merge_pass<2, kMirrored>(keys, end, size);
  if (stages == 3) merge_pass<3, kMirrored>(keys, end, size);
  if (stages == 4) merge_pass<4, kMirrored>(keys, end, size);
  const int64_t part = size >> stages;
  if (part == 16) {
    merge_pass<4, false>(keys, end, 16);
    return;
  }
  for (int64_t first = 0; first < end; first += part)
    merge<false>(keys + first, smaller(part, end - first), order - stages);
}

// Given sorted blocks of 2^(first_order - 1) vectors.
template <class Vector>
BC_INLINE void merge_from(int first_order, Vector* keys, int64_t n) {
  for (int order = first_order; (int64_t{1} << (order - 1)) < n; ++order) {
    const int64_t size = int64_t{1} << order;
    // A last block whose upper half is all padding is already sorted.
    merge<true>(keys, (n - 1) % size < size / 2 ? (n - 1) / size * size : n, order);
  }
}

}  // namespace lane_sort

// The vectors that sort_lanes needs for n keys: a power of two.
BC_INLINE int64_t sort_capacity(int64_t n) {
  int64_t capacity = kColumnPadding;
  while (capacity < n) capacity *= 2;
  return capacity;
}

// Turns each square block of keys[0 ... n) from a vector per array into a lane per array, and
// then replaces vector i by finish(vector, i).
template <class Vector, class Finish>
BC_INLINE void transpose_blocks(Vector* keys, int64_t n, Finish finish) {
  constexpr int kCount = kLanes<Vector>;
  for (Vector* block = keys; block < keys + n; block += kCount) {
    Vector rows[kCount];
#pragma GCC unroll 16
    for (int row = 0; row < kCount; ++row) rows[row] = block[row];
    transpose<kCount / 2>(rows);
#pragma GCC unroll 16
    for (int row = 0; row < kCount; ++row) block[row] = finish(rows[row], block - keys + row);
  }
}

// Sorts each lane of keys[0 ... n). From n to sort_capacity(n), keys must exceed all of those.
template <class Vector>
BC_INLINE void sort_lanes(Vector* keys, int64_t n) {
  for (int64_t first = 0; first < n; first += lane_sort::kChunk) {
    const int64_t count = smaller(lane_sort::kChunk, n - first);
    for (int64_t i = 0; i < count; i += 16) lane_sort::sort_sixteen(keys + first + i);
    lane_sort::merge_from(5, keys + first, count);
  }
  lane_sort::merge_from(9, keys, n);
}

}  // namespace bc::BC_TARGET
