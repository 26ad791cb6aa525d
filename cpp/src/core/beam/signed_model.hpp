// Scoring and judging given models.
#pragma once

#include <optional>
#include <vector>

#include "core/beam/values.hpp"

namespace bc {

using ModelList = std::vector<bc_signed_model>;

// A zscore term may have the scale 0, for not known yet, only if `may_be_unscaled`.
void check_model(const bc_signed_model& model, bool may_be_unscaled);

// Reads checked models' values from a table. A result has one for each row, and then one for a
// sample in which every feature is absent.
class TermReader {
 public:
  TermReader(const ModelList& models, const MatrixView& x, bool may_be_unscaled);

  // The term with the table's mean and deviation, if it needs them and has none.
  [[nodiscard]] bc_term standardized(const bc_signed_model& model, bc_term term) const;
  // Multiplied by the coefficient.
  [[nodiscard]] std::vector<double> values(const bc_signed_model& model, const bc_term& term) const;
  // On the training samples, a found model gets the very scores that the search ranked.
  [[nodiscard]] std::vector<double> scores(const bc_signed_model& model) const;

 private:
  [[nodiscard]] std::vector<double> column(const bc_signed_model& model, const bc_term& term) const;

  int64_t n_rows_;
  std::vector<std::optional<Abundances>> by_normalization_;
};

// See bc_models_score.
void score_models(const ModelList& models, const MatrixView& x, double* scores);

// See bc_evaluate.
bc_metrics evaluate(const double* scores, const bc_label* calls, const bc_label* labels, int64_t n);

}  // namespace bc
