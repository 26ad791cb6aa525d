#include "core/bve_selection.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

#include "core/bve/removal_scorer.hpp"
#include "core/common/error.hpp"

namespace bc {
namespace {

constexpr int kMaxBeamWidth = 10'000;
constexpr double kNoCandidate = std::numeric_limits<double>::quiet_NaN();

void check_options(const bc_bve_options& options) {
  check_pls_options(options.pls);
  require_between("choose_components", options.choose_components, 0, 1);
  require_at_least("n_steps", options.n_steps, 0);
  require_at_least("min_features", options.min_features, 0);
  const int32_t n_components = options.pls.n_components;
  if (options.min_features > 0 && options.min_features < n_components &&
      options.choose_components == 0) {
    refuse("min_features=", options.min_features,
           " would leave fewer columns than n_components=", n_components,
           ". Use min_features=", n_components, " or more, or fewer components.");
  }
  require_at_least("removals_per_step", options.removals_per_step, 1);
  require_between("beam_width", options.beam_width, 1, kMaxBeamWidth);
  check_execution(options.execution);
}

// The sets of columns that may leave, each as a whole, in the order of their first columns.
ColumnSets removable_groups(int64_t p, const bc_bve_options& options) {
  const auto label_of = [&](int64_t column) {
    return options.column_groups != nullptr ? options.column_groups[column] : column;
  };
  Indices kept = checked_indices(options.keep, p, "keep");
  std::transform(kept.begin(), kept.end(), kept.begin(), label_of);
  std::sort(kept.begin(), kept.end());
  ColumnSets groups{{0}, all_indices(p)};
  Indices& columns = groups.columns;
  std::stable_sort(columns.begin(), columns.end(),
                   [&](int64_t a, int64_t b) { return label_of(a) < label_of(b); });
  Indices removable;
  for (int64_t end = 1; end <= p; ++end) {
    const int64_t label = label_of(columns[end - 1]);
    if (end < p && label_of(columns[end]) == label) continue;
    if (!std::binary_search(kept.begin(), kept.end(), label)) removable.push_back(groups.size());
    groups.starts.push_back(end);
  }
  std::sort(removable.begin(), removable.end(), [&](int64_t a, int64_t b) {
    return columns[groups.starts[a]] < columns[groups.starts[b]];
  });
  return groups.only(removable);
}

// One subset of the beam.
struct Subset {
  Indices columns;
  Indices groups;  // those that may still leave
  double rmse = 0;
  int32_t n_components = 0;
  Vector fold_rmse;
};

// A subset, some of its groups, and its scores without each.
struct Moves {
  Subset from;
  Indices groups;
  RemovalScores scores;
};

class Search {
 public:
  Search(const RegressionData& data, const bc_bve_options& options, Execution& execution)
      : options_(options),
        n_columns_(data.x.values.cols()),
        unit_(1 / data.y.factors[0]),
        groups_(removable_groups(n_columns_, options)),
        scorer_(data, options, execution) {
    const int32_t for_components = options.choose_components != 0 ? 1 : options.pls.n_components;
    min_features_ = options.min_features > 0 ? options.min_features : for_components;
  }

  // How many steps there can be at most.
  [[nodiscard]] int32_t step_limit() const {
    const int64_t removals = std::clamp<int64_t>(n_columns_ - min_features_, 0, groups_.size());
    const int64_t per_step = options_.column_groups == nullptr ? options_.removals_per_step : 1;
    const auto most = static_cast<int32_t>((removals + per_step - 1) / per_step);
    return options_.n_steps > 0 ? std::min(options_.n_steps, most) : most;
  }

  BveStep start() {
    Subset all{all_indices(n_columns_), all_indices(groups_.size()), 0, 0, {}};
    const ColumnSets nothing{{0, 0}, {}};
    set_scores(all, scorer_.score(all.columns, nothing, 1, {all.columns, 1}), 0);
    beam_ = {all};
    return describe(all, all);
  }

  // Returns false if no subset has a group to spare.
  bool advance(std::vector<BveStep>& steps, int64_t n_steps_left) {
    Outlook outlook{{}, n_steps_left};
    for (const Subset& subset : beam_) {
      Indices wider;
      std::set_union(outlook.cover.begin(), outlook.cover.end(), subset.columns.begin(),
                     subset.columns.end(), std::back_inserter(wider));
      outlook.cover = std::move(wider);
    }
    std::vector<Moves> moves;
    Vector candidate_rmse;
    for (const Subset& subset : beam_) {
      moves.push_back(score_groups(subset, subset.groups, n_scores_needed(subset), outlook));
      if (moves.size() == 1 && options_.keep_candidate_scores != 0) {
        candidate_rmse = by_column(moves.front());
      }
      if (options_.removals_per_step > 1)
        moves.back() = after_early_removals(moves.back(), outlook);
    }
    std::vector<Subset> next = best_subsets(moves);
    if (next.empty()) return false;
    steps.push_back(describe(next.front(), beam_.front()));
    steps.back().candidate_rmse = std::move(candidate_rmse);
    beam_ = std::move(next);
    return true;
  }

  [[nodiscard]] int64_t best_of(const std::vector<BveStep>& steps) const {
    std::vector<double> scores;
    scores.reserve(steps.size());
    for (const BveStep& step : steps) scores.push_back(step.rmse / unit_);
    int64_t best = -1;
    visit_best_first(scores, [&](int64_t step) {
      best = step;
      return false;
    });
    return best;
  }

  [[nodiscard]] bool is_better(const BveStep& a, const BveStep& b) const {
    return !scorer_.is_tied(b.rmse / unit_, a.rmse / unit_);
  }

 private:
  [[nodiscard]] bool can_spare(const Subset& subset, int64_t group) const {
    return count_of(subset.columns) - groups_.size_of(group) >= min_features_;
  }

  // Of the best, in order. Near the floor, a step's later removals may have to pass over groups
  // that are too large, and then any score can matter.
  [[nodiscard]] int64_t n_scores_needed(const Subset& subset) const {
    const int64_t per_step = options_.removals_per_step;
    int64_t largest = 1;
    for (const int64_t group : subset.groups) largest = std::max(largest, groups_.size_of(group));
    const bool may_pass_over = per_step > 1 && largest > 1 &&
                               count_of(subset.columns) - per_step * largest < min_features_;
    return may_pass_over ? count_of(subset.groups) : options_.beam_width + per_step - 1;
  }

  [[nodiscard]] Subset without_group(const Subset& subset, int64_t group) const {
    return {without(subset.columns, groups_.at(group)), without(subset.groups, {group}), 0, 0, {}};
  }

  static void set_scores(Subset& subset, const RemovalScores& scores, int64_t candidate) {
    subset.rmse = scores.rmse[candidate];
    subset.n_components = scores.n_components[candidate];
    subset.fold_rmse = scores.fold_rmse.col(candidate);
  }

  Moves score_groups(Subset subset, const Indices& groups, int64_t n_exact,
                     const Outlook& outlook) {
    Indices spare;
    std::copy_if(groups.begin(), groups.end(), std::back_inserter(spare),
                 [&](int64_t group) { return can_spare(subset, group); });
    Moves moves{std::move(subset), {}, {}};
    if (spare.empty()) return moves;
    moves.scores = scorer_.score(moves.from.columns, groups_.only(spare), n_exact, outlook);
    for (const int64_t candidate : moves.scores.candidates)
      moves.groups.push_back(spare[candidate]);
    return moves;
  }

  // Calls `visit` with indices from the lowest score up, the lowest index first among ties, for as
  // long as it returns true.
  template <class Scores, class Visit>
  void visit_best_first(Scores scores, Visit visit) const {
    const auto begin = scores.data();
    const auto end = begin + scores.size();
    for (auto left = end - begin; left > 0; --left) {
      const double best = *std::min_element(begin, end);
      const auto chosen =
          std::find_if(begin, end, [&](double s) { return scorer_.is_tied(s, best); });
      *chosen = std::numeric_limits<double>::infinity();
      if (!visit(chosen - begin)) return;
    }
  }

  // With several removals a step, all but the last go by their scores alone. The runners-up are
  // then scored again for the last place, so that the step's score is that of its subset.
  Moves after_early_removals(const Moves& single, const Outlook& outlook) {
    Indices leaving;
    Indices runners_up;
    int64_t n_left = count_of(single.from.columns);
    visit_best_first(single.scores.rmse, [&](int64_t candidate) {
      const int64_t group = single.groups[candidate];
      const int64_t size = groups_.size_of(group);
      if (count_of(leaving) == options_.removals_per_step) {
        runners_up.push_back(group);
      } else if (n_left - size >= min_features_) {
        leaving.push_back(group);
        n_left -= size;
      }
      const bool more_can_leave =
          count_of(leaving) < options_.removals_per_step && n_left > min_features_;
      return more_can_leave || count_of(runners_up) + 1 < options_.beam_width;
    });
    if (count_of(leaving) < 2) return single;
    runners_up.push_back(leaving.back());
    leaving.pop_back();
    std::sort(runners_up.begin(), runners_up.end());
    Subset rest = single.from;
    for (const int64_t group : leaving) rest = without_group(rest, group);
    return score_groups(std::move(rest), runners_up, options_.beam_width, outlook);
  }

  [[nodiscard]] std::vector<Subset> best_subsets(const std::vector<Moves>& all_moves) const {
    std::vector<double> scores;
    std::vector<std::pair<const Moves*, int64_t>> sources;
    for (const Moves& moves : all_moves) {
      for (int64_t candidate = 0; candidate < count_of(moves.groups); ++candidate) {
        scores.push_back(moves.scores.rmse[candidate]);
        sources.emplace_back(&moves, candidate);
      }
    }
    std::vector<Subset> best;
    visit_best_first(std::move(scores), [&](int64_t index) {
      const auto [moves, candidate] = sources[index];
      Subset subset = without_group(moves->from, moves->groups[candidate]);
      const auto is_same = [&](const Subset& other) { return other.groups == subset.groups; };
      if (std::none_of(best.begin(), best.end(), is_same)) {
        set_scores(subset, moves->scores, candidate);
        best.push_back(std::move(subset));
      }
      return static_cast<int64_t>(best.size()) < options_.beam_width;
    });
    return best;
  }

  [[nodiscard]] Vector by_column(const Moves& moves) const {
    Vector scores = Vector::Constant(n_columns_, kNoCandidate);
    for (int64_t candidate = 0; candidate < count_of(moves.groups); ++candidate) {
      scores(groups_.at(moves.groups[candidate])).setConstant(moves.scores.rmse[candidate] * unit_);
    }
    return scores;
  }

  [[nodiscard]] BveStep describe(const Subset& subset, const Subset& before) const {
    const auto k = static_cast<double>(subset.fold_rmse.size());
    const double variance =
        (subset.fold_rmse.array() - subset.fold_rmse.mean()).square().sum() / (k - 1);
    return {without(before.columns, subset.columns),
            without(subset.columns, before.columns),
            count_of(subset.columns),
            subset.n_components,
            subset.rmse * unit_,
            k > 1 ? std::sqrt(variance / k) * unit_ : 0,
            subset.fold_rmse * unit_,
            {}};
  }

  const bc_bve_options& options_;
  int64_t n_columns_;
  double unit_;  // from the scorer's units to y's own
  ColumnSets groups_;
  RemovalScorer scorer_;
  int64_t min_features_;
  std::vector<Subset> beam_;  // best first
};

Indices columns_after(const std::vector<BveStep>& steps, int64_t last_step, int64_t n_columns) {
  std::vector<bool> kept(n_columns, true);
  for (int64_t step = 0; step <= last_step; ++step) {
    for (const int64_t column : steps[step].removed) kept[column] = false;
    for (const int64_t column : steps[step].restored) kept[column] = true;
  }
  Indices columns;
  for (int64_t column = 0; column < n_columns; ++column) {
    if (kept[column]) columns.push_back(column);
  }
  return columns;
}

}  // namespace

bc_bve_options default_bve_options() {
  bc_bve_options options{};
  options.pls = {2, BC_SIMPLS, 1, 0, 1, 0};
  options.n_steps = 10;
  options.removals_per_step = 1;
  options.beam_width = 1;
  options.n_folds = 3;
  return options;
}

BveOutcome eliminate(const MatrixView& x, const MatrixView& y, const bc_bve_options& options) {
  check_options(options);
  Execution execution(options.execution);
  const RegressionData data(x, y, options.pls);
  require_varying_targets(data.y.values);
  const SingleThreadedBlas one_thread;
  Search search(data, options, execution);
  const int32_t n_steps = search.step_limit();
  execution.set_last_stage(n_steps);

  BveOutcome outcome{};
  outcome.baseline = search.start();
  try {
    for (int32_t step = 1; step <= n_steps; ++step) {
      execution.start_stage(step);
      if (!search.advance(outcome.steps, n_steps - step + 1)) break;
      execution.finish_stage();
    }
  } catch (const Cancelled&) {
    if (outcome.steps.empty()) throw;
    outcome.cancelled = true;
  }
  outcome.best_step = search.best_of(outcome.steps);
  outcome.full_set_is_best =
      outcome.steps.empty() || search.is_better(outcome.baseline, outcome.steps[outcome.best_step]);
  outcome.selected = columns_after(outcome.steps, outcome.best_step, x.cols());
  return outcome;
}

}  // namespace bc
