// Keeps the best models of a level while its candidates stream past.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "core/beam/level.hpp"
#include "core/beam/scored.hpp"

namespace bc {

// Fits are compared to six decimals, so that those equal but for rounding are tied.
constexpr double kGradesPerUnit = 1e6;
constexpr double kFitResolution = 1 / kGradesPerUnit;
inline double grade(double fit) { return (fit * kGradesPerUnit + 0x1.8p52) - 0x1.8p52; }

// Rearranges the first `among` of `models` so that the best `count` of those come first.
void bring_forward(std::vector<Scored>& models, int64_t count, int64_t among, const Level& level);
void sort_best_first(std::vector<Scored>& models, const Level& level);

// From the best fit to the fit that the Family of Best Models lies above. It never falls.
using FamilyBound = std::function<double(double)>;

// What is kept does not depend on the order of the offers. Thread-safe.
class Leaders {
 public:
  // Keeps the `n_best` models, and the Family of Best Models unless `family_bound` is empty.
  Leaders(const Level& level, int64_t n_best, FamilyBound family_bound);

  // A model with a lower fit than this can no longer be kept.
  [[nodiscard]] double floor() const { return floor_.load(std::memory_order_relaxed); }
  void offer(const std::vector<Scored>& models);
  // Raises the floor sooner than offers do, if enough has come in to be worth a pass.
  void tighten();
  [[nodiscard]] int64_t n_best() const { return n_best_; }
  // In no order.
  std::vector<Scored> take();

 private:
  bool drop_most_trailing();
  void drop_trailing();
  [[nodiscard]] int64_t capacity() const;

  const Level& level_;
  int64_t n_best_;
  FamilyBound family_bound_;
  std::atomic<double> floor_;
  std::timed_mutex mutex_;  // covers the two below
  std::vector<Scored> models_;
  int64_t n_kept_;  // by the last pass
};

}  // namespace bc
