// Cross-validates a subset of columns without each of many candidate sets.
#pragma once

#include <vector>

#include "core/bve/fold_bases.hpp"
#include "core/pls/pls.hpp"

namespace bc {

// In the units of RegressionData::y.
struct RemovalScores {
  Indices candidates;  // ascending: those that were scored. The rest is of these.
  Vector rmse;
  std::vector<int32_t> n_components;
  Matrix fold_rmse;  // folds by candidates
};

class RemovalScorer {
 public:
  RemovalScorer(const RegressionData& data, const bc_bve_options& options, Execution& execution);

  // The best `n_exact` scores, and all that could be among or tied with them, are right to about
  // 1e-10. The rest are right to 1e-7 if the options keep them, and otherwise certainly worse,
  // or left out. `subset` ascends.
  RemovalScores score(const Indices& subset, const ColumnSets& candidates, int64_t n_exact,
                      const Outlook& outlook);

  // Whether `score` is the same as the lower score `best`.
  [[nodiscard]] bool is_tied(double score, double best) const {
    return score <= best * (1 + kScoreTie) + rounding_floor_;
  }
  [[nodiscard]] int64_t n_folds() const { return static_cast<int64_t>(folds_.size()); }

 private:
  // What each candidate's true score lies between.
  struct Ranges {
    Vector lowest;
    Vector highest;
  };
  // Some of the candidates, and an estimate for each of those.
  struct Contenders {
    Indices candidates;
    Estimates estimates;
  };

  Contenders estimate(const Indices& subset, const ColumnSets& candidates, int64_t n_exact);
  Contenders screen(const Indices& subset, const ColumnSets& candidates, int64_t n_exact);
  [[nodiscard]] Ranges ranges_of(const Estimates& estimates) const;
  [[nodiscard]] Indices in_doubt(const Estimates& estimates, int64_t n_exact) const;
  // `chosen` are places among the contenders.
  void refit(const Indices& subset, const ColumnSets& candidates, const Indices& chosen,
             Contenders& contenders);
  [[nodiscard]] RemovalScores pooled(const Contenders& contenders) const;

  const bc_bve_options& options_;
  Execution& execution_;
  std::vector<Fold> folds_;
  FoldBases bases_;
  Index n_targets_;
  int64_t n_counts_;
  double n_held_out_ = 0;
  double rounding_floor_;
  int64_t calls_until_screening_ = 0;
  int64_t n_refits_ = 0;
};

}  // namespace bc
