// Prints how many vector operations a second this processor does at best: of minimum and maximum
// on 32-bit integers, and of fused multiply-add on doubles. VECTOR_BYTES is the width.
#include <chrono>
#include <cstdint>
#include <cstdio>

namespace {

using Ints = int32_t __attribute__((vector_size(VECTOR_BYTES)));
using Doubles = double __attribute__((vector_size(VECTOR_BYTES)));

template <class Vector, class Step>
double operations_a_second(Step step) {
  constexpr int kChains = 12;
  constexpr int kTurns = 20'000'000;
  Vector chains[kChains] = {};
  Vector other{};
  const auto start = std::chrono::steady_clock::now();
  for (int turn = 0; turn < kTurns; ++turn) {
    asm volatile("" : "+v"(other));
#pragma GCC unroll 12
    for (Vector& chain : chains) {
      chain = step(chain, other);
      asm volatile("" : "+v"(chain));
    }
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return kChains * static_cast<double>(kTurns) / time.count();
}

}  // namespace

int main() {
  std::printf("%g %g\n", operations_a_second<Ints>([](Ints a, Ints b) { return a < b ? a : b; }),
              operations_a_second<Doubles>([](Doubles a, Doubles b) { return a + b * b; }));
}
