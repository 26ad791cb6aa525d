#include "core/beam/preselection.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "core/beam/feature_tests.hpp"
#include "core/common/error.hpp"

namespace bc {
namespace {

constexpr int64_t kFewestSearched = 10;
constexpr int64_t kColumnsPerTask = 64;

// The Bayesian Fisher test looks at presence, and so do its filters.
double count_present(const std::vector<double>& values, const bc_beam_options& options) {
  const auto count = [&](auto is_present) {
    return static_cast<double>(std::count_if(values.begin(), values.end(), is_present));
  };
  return options.feature_selection_method == BC_BAYESIAN_FISHER
             ? count([](double x) { return x > 0; })
             : count([](double x) { return x != 0; });
}

bool is_prevalent(const std::vector<double>& values, const bc_beam_options& options) {
  return count_present(values, options) * 100 >=
         options.feature_minimal_prevalence_pct * static_cast<double>(values.size());
}

bool is_high_enough(const std::vector<double>& values, const bc_beam_options& options) {
  if (std::isinf(options.feature_minimal_feature_value))
    return options.feature_minimal_feature_value < 0;
  const bool present_only = options.feature_selection_method == BC_BAYESIAN_FISHER;
  AccurateSum sum;
  for (const double x : values) sum.add(present_only ? std::max(x, 0.0) : x);
  const double n = present_only ? std::max(count_present(values, options), 1.0)
                                : static_cast<double>(values.size());
  return sum.value() / n >= options.feature_minimal_feature_value;
}

bool passes_filters(const TwoSamples& values, const bc_beam_options& options) {
  if (!is_prevalent(values.controls, options) && !is_prevalent(values.cases, options)) return false;
  return is_high_enough(values.controls, options) || is_high_enough(values.cases, options);
}

bool varies(const TwoSamples& values) {
  const auto differs = [first = values.controls.front()](double x) { return x != first; };
  return std::any_of(values.controls.begin(), values.controls.end(), differs) ||
         std::any_of(values.cases.begin(), values.cases.end(), differs);
}

enum class Wish : char { kNone, kIncluded, kExcluded };

std::vector<Wish> wishes_of(const MatrixView& x, const bc_beam_options& options) {
  std::vector<Wish> wishes(x.cols(), Wish::kNone);
  for (const int64_t col : checked_indices(options.exclude_features, x.cols(), "exclude_features"))
    wishes[col] = Wish::kExcluded;
  for (const int64_t col :
       checked_indices(options.include_features, x.cols(), "include_features")) {
    if (wishes[col] == Wish::kExcluded)
      refuse("include_features and exclude_features both hold ", x.column_name(col), ".");
    wishes[col] = Wish::kIncluded;
  }
  return wishes;
}

std::vector<bc_feature_test> test_features(const Abundances& x, const Classes& classes,
                                           const std::vector<Wish>& wishes,
                                           const bc_beam_options& options, Execution& execution) {
  const int64_t n = x.table().rows();
  const int64_t p = x.table().cols();
  const FeatureTest test(options.feature_selection_method, classes);
  std::vector<std::optional<bc_feature_test>> by_column(p);
  const int64_t n_tasks = (p + kColumnsPerTask - 1) / kColumnsPerTask;
  execution.for_each(n_tasks, 20.0 * static_cast<double>(n * p), [&](int64_t task, int) {
    std::vector<double> column(n);
    TwoSamples values;
    const auto take = [&](const std::vector<int64_t>& rows, std::vector<double>& out) {
      out.resize(rows.size());
      std::transform(rows.begin(), rows.end(), out.begin(),
                     [&](int64_t row) { return column[row]; });
    };
    for (int64_t col = task * kColumnsPerTask; col < std::min(p, (task + 1) * kColumnsPerTask);
         ++col) {
      if (wishes[col] == Wish::kExcluded) continue;
      x.read_column(col, column.data());
      take(classes.controls, values.controls);
      take(classes.cases, values.cases);
      const bool is_wanted = wishes[col] == Wish::kIncluded || passes_filters(values, options);
      if (is_wanted && varies(values)) by_column[col] = test.run(col, values);
    }
  });
  std::vector<bc_feature_test> tested;
  for (int64_t col = 0; col < p; ++col) {
    if (const auto& result = by_column[col]) {
      tested.push_back(*result);
    } else if (wishes[col] == Wish::kIncluded) {
      refuse("include_features holds ", x.table().column_name(col),
             ", which does not vary enough to be tested, so it has no sign.");
    }
  }
  return tested;
}

// The statistic orders features as p does, and still does where p underflows.
void sort_by_significance(std::vector<bc_feature_test>& tested, const char* const* names) {
  std::stable_sort(tested.begin(), tested.end(), [names](const auto& a, const auto& b) {
    if (a.statistic != b.statistic) return a.statistic > b.statistic;
    return names != nullptr && std::strcmp(names[a.column], names[b.column]) < 0;
  });
}

// Benjamini and Hochberg (1995).
void set_q_values(std::vector<bc_feature_test>& tested) {
  const auto m = static_cast<double>(tested.size());
  double q = 1;
  for (std::size_t rank = tested.size(); rank > 0; --rank) {
    q = std::min(q, tested[rank - 1].p_value * m / static_cast<double>(rank));
    tested[rank - 1].q_value = q;
  }
}

}  // namespace

Preselection preselect(const Abundances& x, const Classes& classes, const bc_beam_options& options,
                       Execution& execution) {
  const std::vector<Wish> wishes = wishes_of(x.table(), options);
  std::vector<bc_feature_test> tested = test_features(x, classes, wishes, options, execution);
  if (tested.empty()) {
    refuse("None of the ", x.table().cols(), " feature(s) can be tested: each is constant",
           options.normalize == BC_TOTAL ? " as a share of its row's total" : "",
           ", present in under ", options.feature_minimal_prevalence_pct, "% of both classes, or ",
           "too low on average. Lower feature_minimal_prevalence_pct or ",
           "feature_minimal_feature_value.");
  }
  sort_by_significance(tested, x.table().column_names());
  const bool by_bayes_factor = options.feature_selection_method == BC_BAYESIAN_FISHER;
  if (!by_bayes_factor) set_q_values(tested);

  const int64_t n_passed = std::count_if(tested.begin(), tested.end(), [&](const auto& test) {
    const double alpha = options.feature_maximal_adj_pvalue;
    return by_bayes_factor ? test.statistic >= options.feature_minimal_log_abs_bayes_factor
                           : test.q_value <= alpha && test.p_value < alpha;
  });
  const int64_t n_taken =
      std::min(std::max(n_passed, kFewestSearched), static_cast<int64_t>(tested.size()));
  int64_t n_negative = 0;
  int64_t n_positive = 0;
  for (int64_t rank = 0; rank < n_taken; ++rank) {
    const int64_t place = ++(tested[rank].sign > 0 ? n_positive : n_negative);
    const int64_t most = options.max_features_per_class;
    tested[rank].selected = most == 0 || place <= most ? 1 : 0;
  }
  std::vector<bc_term> terms;
  for (bc_feature_test& test : tested) {
    if (wishes[test.column] == Wish::kIncluded) test.selected = 1;
    if (test.selected != 0) terms.push_back({test.column, test.sign, 0, 1});
  }
  std::stable_partition(terms.begin(), terms.end(), [&](const bc_term& term) {
    return wishes[term.column] == Wish::kIncluded;
  });
  return {std::move(tested), n_taken > n_passed, std::move(terms)};
}

}  // namespace bc
