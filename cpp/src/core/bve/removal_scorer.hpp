// Cross-validates a subset of columns without each of many candidate sets.
#pragma once

#include <vector>

#include "core/bve/fold_basis.hpp"
#include "core/bve/pls.hpp"

namespace bc {

// Candidate c is columns[starts[c] ... starts[c + 1]). It may be empty.
struct Candidates {
  Indices starts{0};
  Indices columns;
  void add(const Indices& set) {
    columns.insert(columns.end(), set.begin(), set.end());
    starts.push_back(static_cast<int64_t>(columns.size()));
  }
  [[nodiscard]] int64_t size() const { return static_cast<int64_t>(starts.size()) - 1; }
};

// In the units of RegressionData::y.
struct RemovalScores {
  Vector rmse;                        // per candidate
  std::vector<int32_t> n_components;  // per candidate
  Matrix fold_rmse;                   // folds by candidates
};

class RemovalScorer {
 public:
  RemovalScorer(const RegressionData& data, const bc_bve_options& options, Execution& execution);

  // The best `n_exact` scores, and all that could be among or tied with them, are right to about
  // 1e-10. The rest are right to 1e-7 if the options keep them, and otherwise certainly worse.
  // `cover` contains `subset` and the subsets of the next calls, so that one decomposition may
  // serve them all. Both ascend.
  RemovalScores score(const Indices& subset, const Candidates& candidates, int64_t n_exact,
                      const Indices& cover);

  // Whether `score` is the same as the lower score `best`.
  [[nodiscard]] bool is_tied(double score, double best) const {
    return score <= best * (1 + kScoreTie) + rounding_floor_;
  }
  [[nodiscard]] int64_t n_folds() const { return static_cast<int64_t>(folds_.size()); }

 private:
  [[nodiscard]] int64_t most_removals_per_basis(int64_t n_columns, int64_t n_candidates) const;
  void estimate(const Indices& subset, const Candidates& candidates);
  [[nodiscard]] Indices in_doubt(int64_t n_candidates, int64_t n_exact) const;
  void refit(const Indices& subset, const Candidates& candidates, const Indices& chosen);
  [[nodiscard]] RemovalScores pooled(int64_t n_candidates) const;

  [[nodiscard]] std::size_t slot(int64_t fold, int64_t candidate, int64_t n_candidates) const {
    return (fold * n_candidates + candidate) * n_counts_;
  }

  const bc_bve_options& options_;
  Execution& execution_;
  std::vector<Fold> folds_;
  Index n_targets_;
  int64_t n_counts_;  // of components, at which each candidate is scored
  double n_held_out_ = 0;
  double rounding_floor_;

  Indices basis_columns_;
  bool bases_are_built_ = false;
  std::vector<FoldBasis> bases_;
  std::vector<RemovalScore> estimates_;  // see slot()
};

}  // namespace bc
