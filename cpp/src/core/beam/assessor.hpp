// The whole of a model's fit, from its scores: the penalties that need resampling included.
#pragma once

#include <optional>
#include <vector>

#include "core/beam/fit.hpp"
#include "core/beam/inner_folds.hpp"
#include "core/beam/threshold_interval.hpp"
#include "core/beam/values.hpp"
#include "kernels/kernels.hpp"

namespace bc {

// Some models' scores, each a column in the layout of ContinuousColumns.
class ScoreBatch {
 public:
  explicit ScoreBatch(int64_t stride) : stride_(stride) {}

  // Returns the model's column, zeroed, for the caller to fill. It is valid until the next call.
  double* add(int32_t k, double feature_penalty);

  [[nodiscard]] int32_t size() const { return static_cast<int32_t>(sizes_.size()); }
  [[nodiscard]] const double* scores(int32_t model) const { return &scores_[model * stride_]; }
  [[nodiscard]] int32_t k(int32_t model) const { return sizes_[model]; }
  [[nodiscard]] double feature_penalty(int32_t model) const { return feature_penalties_[model]; }

  // The same models on some of the samples.
  [[nodiscard]] ScoreBatch only(const Indices& places) const;

  // `thresholds` may be null.
  std::vector<Ranking> rank(const Objective& objective, bool find_threshold, const Kernels& kernels,
                            Scratch scratch, double* thresholds) const;

 private:
  int64_t stride_;
  std::vector<double> scores_;
  std::vector<int32_t> sizes_;
  std::vector<double> feature_penalties_;
};

class Assessor {
 public:
  // Scores come in the order of `layout`.
  Assessor(const Classes& classes, const ScoreLayout& layout, const bc_beam_options& options);

  // With `fit_only`, the other figures may be left unset. `model` always is.
  std::vector<bc_found_model> assess(const ScoreBatch& batch, bool fit_only, const Kernels& kernels,
                                     Scratch scratch) const;

  // Rough arithmetic operations for one model.
  [[nodiscard]] double cost_per_model() const;
  [[nodiscard]] const InnerFolds& inner_folds() const { return inner_folds_; }

 private:
  void apply_interval(const double* scores, const Kernels& kernels, bc_found_model& found) const;

  const bc_beam_options& options_;
  Objective objective_;
  int64_t n_unknown_;
  InnerFolds inner_folds_;
  std::optional<ThresholdBootstrap> bootstrap_;
};

double cost_of_sorting(int64_t n_samples, int32_t k);

// The mean penalty of a model's features, by the size of their coefficients, times its weight.
double feature_penalty(const bc_term* terms, int32_t n_terms, const bc_beam_options& options);

}  // namespace bc
