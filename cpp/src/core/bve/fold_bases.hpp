// Keeps a basis for each fold, renews them when that pays, and runs the kernel on them.
#pragma once

#include <vector>

#include "core/bve/column_sets.hpp"
#include "core/bve/fold_basis.hpp"

namespace bc {

// The kernel's results, by fold, candidate and count of components.
class Estimates {
 public:
  Estimates(int64_t n_folds, int64_t n_candidates, int64_t n_counts)
      : n_candidates_(n_candidates),
        n_counts_(n_counts),
        scores_(n_folds * n_candidates * n_counts) {}

  [[nodiscard]] int64_t n_candidates() const { return n_candidates_; }
  RemovalScore* at(int64_t fold, int64_t c) { return &scores_[place(fold, c)]; }
  [[nodiscard]] const RemovalScore* at(int64_t fold, int64_t c) const {
    return &scores_[place(fold, c)];
  }

 private:
  [[nodiscard]] int64_t place(int64_t fold, int64_t c) const {
    return (fold * n_candidates_ + c) * n_counts_;
  }
  int64_t n_candidates_;
  int64_t n_counts_;
  std::vector<RemovalScore> scores_;
};

// Of components, at which each candidate is scored.
inline int32_t n_counts_of(const bc_bve_options& options) {
  return options.choose_components != 0 ? options.pls.n_components : 1;
}

// What the search will ask next, so that one decomposition may serve it all.
struct Outlook {
  Indices cover;    // ascending; it contains the subsets of this step
  int64_t n_steps;  // at most, with this one
};

class FoldBases {
 public:
  FoldBases(const std::vector<Fold>& folds, const bc_bve_options& options, Execution& execution);

  // Makes them serve `subset`, and if that costs little, the subsets to come.
  void serve(const Indices& subset, int64_t n_candidates, const Outlook& outlook);
  // Returns false if they are of exactly this subset already.
  bool renew(const Indices& subset);
  // Otherwise they take too much memory, and each estimate builds them again.
  [[nodiscard]] bool are_kept() const { return folds_at_once() == count_of_folds(); }

  // kFloors gives squared errors that the true ones do not fall below, at less cost. They are close
  // where a removal changes the fit little. It needs one target.
  enum class Want : char { kScores, kFloors };
  Estimates estimate(const Indices& subset, const ColumnSets& candidates, Want want);
  [[nodiscard]] bool floors_cost_less() const;

 private:
  [[nodiscard]] int64_t count_of_folds() const { return static_cast<int64_t>(folds_.size()); }
  [[nodiscard]] int64_t folds_at_once() const;
  [[nodiscard]] bool has_screening_kernel(const Fold& fold) const;
  [[nodiscard]] int64_t most_removals(int64_t n_columns, int64_t n_candidates,
                                      int64_t n_steps) const;

  const std::vector<Fold>& folds_;
  const bc_bve_options& options_;
  Execution& execution_;
  Indices columns_;
  bool are_built_ = false;
  std::vector<FoldBasis> bases_;
};

}  // namespace bc
