#pragma once

#include <cstdint>

namespace bc {

// A model's fit, and its number in its level.
struct Scored {
  double fit;
  int64_t id;
};

}  // namespace bc
