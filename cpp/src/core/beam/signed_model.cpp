#include "core/beam/signed_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/beam/options.hpp"
#include "core/beam/training_set.hpp"
#include "core/beam/values.hpp"
#include "core/common/error.hpp"
#include "kernels/roc.hpp"

namespace bc {
namespace {

constexpr int64_t kAbsentColumn = -1;

void require_one_flag(const char* name, int32_t value, int32_t highest) {
  if (value < 1 || value > highest || each_flag(value).size() != 1) {
    refuse(name, " must be exactly one of its flags, but is ", value, ".");
  }
}

// Here only equal scores are tied.
double area_under_curve(const double* scores, const Classes& classes, const Objective& objective) {
  if (classes.controls.empty() || classes.cases.empty()) return 0.5;
  std::vector<std::pair<double, bool>> sorted;
  for (const int64_t row : classes.controls) sorted.emplace_back(scores[row], false);
  for (const int64_t row : classes.cases) sorted.emplace_back(scores[row], true);
  std::sort(sorted.begin(), sorted.end());
  RocWalk<int64_t, double, false> walk(objective);
  int64_t controls = 0;
  int64_t cases = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    ++(sorted[i].second ? cases : controls);
    if (i + 1 == sorted.size() || sorted[i + 1].first != sorted[i].first)
      walk.pass(controls, cases);
  }
  return walk.ranking().auc;
}

}  // namespace

void check_model(const bc_signed_model& model) {
  require_one_flag("language", model.language, BC_RATIO);
  require_one_flag("data_type", model.data_type, BC_ZSCORE);
  check_value_options(model.normalize, model.epsilon);
  if (model.n_terms < 1 || model.terms == nullptr) refuse("A model needs at least one feature.");
  int32_t n_positive = 0;
  for (int32_t i = 0; i < model.n_terms; ++i) {
    const bc_term& term = model.terms[i];
    if (term.coefficient == 0) refuse("Coefficient ", i, " is 0. Leave that feature out.");
    if (model.language == BC_BIN && term.coefficient != 1) {
      refuse("Every coefficient of a bin model is 1, but one is ", term.coefficient,
             ". The ter language takes any integers.");
    }
    if (model.language == BC_RATIO && term.coefficient != 1 && term.coefficient != -1) {
      refuse("Every coefficient of a ratio model is 1 or -1, but one is ", term.coefficient, ".");
    }
    if (model.data_type == BC_ZSCORE &&
        !(std::isfinite(term.center) && std::isfinite(term.scale) && term.scale > 0)) {
      refuse("A zscore model needs a finite center and a positive scale for each feature, but one ",
             "has ", term.center, " and ", term.scale, ".");
    }
    n_positive += term.coefficient > 0 ? 1 : 0;
  }
  if (model.language == BC_RATIO && (n_positive == 0 || n_positive == model.n_terms)) {
    refuse("A ratio model needs a feature of each sign. The ter language takes any signs.");
  }
}

void model_scores(const bc_signed_model& model, const MatrixView& x, double* scores) {
  check_model(model);
  for (int32_t i = 0; i < model.n_terms; ++i) {
    require_between("A term's column", model.terms[i].column, kAbsentColumn,
                    static_cast<double>(x.cols() - 1));
  }
  const Abundances abundances(x, model.normalize);
  const int64_t n = x.rows();
  std::vector<double> column(n);
  std::vector<double> negated_denominators(n);
  std::fill_n(scores, n, 0.0);
  for (int32_t i = 0; i < model.n_terms; ++i) {
    const bc_term& term = model.terms[i];
    if (term.column == kAbsentColumn) {
      std::fill(column.begin(), column.end(), 0.0);
    } else {
      abundances.read_column(term.column, column.data());
    }
    const bool below_line = model.language == BC_RATIO && term.coefficient < 0;
    double* sums = below_line ? negated_denominators.data() : scores;
    for (int64_t row = 0; row < n; ++row) {
      sums[row] += term.coefficient * transform(column[row], model.data_type, model.epsilon, term);
    }
  }
  for (int64_t row = 0; row < n && model.language == BC_RATIO; ++row) {
    scores[row] = ratio_score(scores[row], negated_denominators[row], model.epsilon);
  }
}

bc_metrics evaluate(const double* scores, const bc_label* labels, int64_t n, double threshold) {
  MatrixView({scores, n, 1, 1, 1, BC_FLOAT64}, "scores").require_finite();
  if (std::isnan(threshold)) refuse("threshold is NaN.");
  const Classes classes(labels, n);
  const auto count_below = [&](const std::vector<int64_t>& rows) {
    const auto is_below = [&](int64_t row) { return scores[row] < threshold; };
    return static_cast<double>(std::count_if(rows.begin(), rows.end(), is_below));
  };
  const double tn = count_below(classes.controls);
  const double fn = count_below(classes.cases);
  const auto n_controls = static_cast<int32_t>(classes.controls.size());
  const auto n_cases = static_cast<int32_t>(classes.cases.size());
  const auto value_of = [&](bc_metric metric) {
    return objective_at({metric, 0, n_controls, n_cases}, tn, fn);
  };
  bc_metrics metrics{};
  metrics.auc = area_under_curve(scores, classes, {BC_AUC, 0, n_controls, n_cases});
  metrics.accuracy = quotient_or_zero<double>(tn + n_cases - fn, n_controls + n_cases);
  metrics.sensitivity = quotient_or_zero<double>(n_cases - fn, n_cases);
  metrics.specificity = quotient_or_zero<double>(tn, n_controls);
  metrics.ppv = value_of(BC_PPV);
  metrics.npv = value_of(BC_NPV);
  metrics.f1_score = value_of(BC_F1_SCORE);
  metrics.mcc = value_of(BC_MCC);
  metrics.g_mean = value_of(BC_G_MEAN);
  return metrics;
}

}  // namespace bc
