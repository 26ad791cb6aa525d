// Transposes a square matrix that is held as a SIMD vector for each row.
#pragma once

#include "kernels/target.hpp"

namespace bc::BC_TARGET {

// Exchanges the off-diagonal blocks of width kWidth between two rows of a square matrix.
template <int kWidth, class Vector, int... kLane>
BC_INLINE void swap_blocks(Vector& a, Vector& b, std::integer_sequence<int, kLane...> /*lanes*/) {
  constexpr int kCount = sizeof...(kLane);
  const Vector first = shuffled<((kLane & kWidth) != 0 ? kCount + kLane - kWidth : kLane)...>(a, b);
  b = shuffled<((kLane & kWidth) != 0 ? kCount + kLane : kLane + kWidth)...>(a, b);
  a = first;
}

// kWidth is half the lanes.
template <int kWidth, class Vector>
BC_INLINE void transpose(Vector* rows) {
#pragma GCC unroll 16
  for (int row = 0; row < kLanes<Vector>; ++row) {
    if ((row & kWidth) == 0) {
      swap_blocks<kWidth>(rows[row], rows[row + kWidth],
                          std::make_integer_sequence<int, kLanes<Vector>>{});
    }
  }
  if constexpr (kWidth > 1) transpose<kWidth / 2>(rows);
}

}  // namespace bc::BC_TARGET
