// Steps of the standard library that can be long, with checkpoints in them.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <mutex>

#include "core/common/execution.hpp"

namespace bc::interruptible {

template <class Precedes>
auto counted(Precedes precedes, uint16_t& n_calls) {
  return [precedes, &n_calls](const auto& a, const auto& b) {
    if (++n_calls == 0) checkpoint();
    return precedes(a, b);
  };
}

// After either of these is cancelled, some items may be lost.
template <class Iterator, class Precedes>
void sort(Iterator first, Iterator last, Precedes precedes) {
  uint16_t n_calls = 0;
  std::sort(first, last, counted(precedes, n_calls));
}

template <class Iterator, class Precedes>
void nth_element(Iterator first, Iterator nth, Iterator last, Precedes precedes) {
  uint16_t n_calls = 0;
  std::nth_element(first, nth, last, counted(precedes, n_calls));
}

inline std::unique_lock<std::timed_mutex> lock(std::timed_mutex& mutex) {
  std::unique_lock held(mutex, std::try_to_lock);
  while (!held && !held.try_lock_for(std::chrono::milliseconds(10))) checkpoint();
  return held;
}

}  // namespace bc::interruptible
