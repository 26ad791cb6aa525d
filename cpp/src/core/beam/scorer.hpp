#pragma once

#include "core/beam/leaders.hpp"
#include "core/beam/level.hpp"

namespace bc {

// Where candidates are scored. Every scorer leaves `leaders` with the same models and fits.
class Scorer {
 public:
  virtual ~Scorer() = default;
  // Offers every model of the level that may still be kept. Returns the device that did the work.
  virtual bc_device score(const Level& level, Leaders& leaders) = 0;
};

}  // namespace bc
