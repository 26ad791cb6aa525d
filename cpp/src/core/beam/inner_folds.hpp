// The fit under an overfit penalty, from rankings inside and outside each of a few folds.
#pragma once

#include <functional>
#include <vector>

#include "core/beam/values.hpp"

namespace bc {

class InnerFolds {
 public:
  // Some of the labelled samples, as places in a column of scores.
  struct Part {
    Objective objective;
    Indices places;  // the controls, the cases, then the absent sample
  };
  // Ranks some models on the part with that number. The flag asks for thresholds.
  using Ranker = std::function<std::vector<Ranking>(std::size_t, bool)>;

  // With no overfit penalty there are none.
  InnerFolds(const Classes& classes, const bc_beam_options& options);

  // Each fold's training part, then its validation part.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  // What stands for each model's metric, before its other penalties.
  [[nodiscard]] std::vector<double> raw_fits(int32_t n_models, const Ranker& rank) const;

 private:
  const bc_beam_options& options_;
  std::vector<Part> parts_;
};

}  // namespace bc
