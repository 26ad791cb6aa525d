// From one level's best models to the next level.
#pragma once

#include <vector>

#include "core/beam/leaders.hpp"
#include "core/beam/level.hpp"
#include "core/beam/training_set.hpp"
#include "core/common/execution.hpp"

namespace bc {

// Leaders for a level: its survivors, unless it is the last, and the models that may be returned.
// Refuses a level whose survivors cannot fit in memory.
Leaders leaders_for(const Level& level, const TrainingSet& data, const bc_beam_options& options);

// How many of `kept`, from leaders_for, survive. `best_fit` is that of the first in order.
int64_t count_survivors(const Level& level, const std::vector<Scored>& kept, double best_fit,
                        const TrainingSet& data, const bc_beam_options& options);

// The survivors of a level, as the rules for the next one see them.
class Survivors {
 public:
  virtual ~Survivors() = default;
  [[nodiscard]] virtual int64_t size() const = 0;
  // How many of the best `count` hold each feature. Counting may stop at `enough`.
  virtual std::vector<int64_t> count_features(int64_t count, std::size_t n_features,
                                              int64_t enough) = 0;
  // The ascending features of each of the best `count`, laid end to end in any order.
  virtual Features sets(int64_t count) = 0;
};

class ScoredSurvivors : public Survivors {
 public:
  ScoredSurvivors(const Level& level, std::vector<Scored> kept, int64_t n_survivors,
                  Execution& execution);
  [[nodiscard]] int64_t size() const override { return static_cast<int64_t>(models_.size()); }
  std::vector<int64_t> count_features(int64_t count, std::size_t n_features,
                                      int64_t enough) override;
  Features sets(int64_t count) override;

 private:
  // Calls visit(place, features, thread) for each model from `begin` to `end`.
  template <class Visit>
  void visit_each(int64_t begin, int64_t end, Visit visit);

  const Level& level_;
  std::vector<Scored> models_;
  Execution& execution_;
};

// The features that models of size k may use.
Features next_pool(int32_t k, Survivors& survivors, const std::vector<int8_t>& signs,
                   const bc_beam_options& options);

Level next_level(int32_t k, Survivors& survivors, const std::vector<int8_t>& signs,
                 const bc_beam_options& options);

}  // namespace bc
