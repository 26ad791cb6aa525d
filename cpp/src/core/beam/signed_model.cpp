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
double area_under_curve(const double* scores, const Classes& classes) {
  if (classes.controls.empty() || classes.cases.empty()) return 0.5;
  std::vector<std::pair<double, bool>> sorted;
  for (const int64_t row : classes.controls) sorted.emplace_back(scores[row], false);
  for (const int64_t row : classes.cases) sorted.emplace_back(scores[row], true);
  std::sort(sorted.begin(), sorted.end());
  RocWalk<int64_t, double, false> walk(objective_of(classes, default_beam_options()));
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

void check_model(const bc_signed_model& model, bool may_be_unscaled) {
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
    const bool has_scale = term.scale > 0 || (may_be_unscaled && term.scale == 0);
    if (model.data_type == BC_ZSCORE &&
        !(std::isfinite(term.center) && std::isfinite(term.scale) && has_scale)) {
      refuse("A zscore model needs a finite center and a positive scale for each feature, but one ",
             "has ", term.center, " and ", term.scale, ".");
    }
    n_positive += term.coefficient > 0 ? 1 : 0;
  }
  if (model.language == BC_RATIO && (n_positive == 0 || n_positive == model.n_terms)) {
    refuse("A ratio model needs a feature of each sign. The ter language takes any signs.");
  }
}

TermReader::TermReader(const ModelList& models, const MatrixView& x, bool may_be_unscaled)
    : n_rows_(x.rows()), by_normalization_(2) {
  for (const bc_signed_model& model : models) {
    check_model(model, may_be_unscaled);
    for (int32_t i = 0; i < model.n_terms; ++i) {
      require_between("A term's column", model.terms[i].column, kAbsentColumn,
                      static_cast<double>(x.cols() - 1));
    }
    std::optional<Abundances>& table = by_normalization_[model.normalize];
    if (!table) table.emplace(x, model.normalize);
  }
}

std::vector<double> TermReader::column(const bc_signed_model& model, const bc_term& term) const {
  std::vector<double> values(n_rows_ + 1);
  const std::optional<Abundances>& table = by_normalization_[model.normalize];
  if (table && term.column != kAbsentColumn) table->read_column(term.column, values.data());
  return values;
}

bc_term TermReader::standardized(const bc_signed_model& model, bc_term term) const {
  if (model.data_type == BC_ZSCORE && term.scale == 0)
    standardize(column(model, term).data(), n_rows_, term);
  return term;
}

std::vector<double> TermReader::values(const bc_signed_model& model, const bc_term& term) const {
  std::vector<double> values = column(model, term);
  for (double& x : values)
    x = term.coefficient * transform(x, model.data_type, model.epsilon, term);
  return values;
}

std::vector<double> TermReader::scores(const bc_signed_model& model) const {
  std::vector<double> sums(n_rows_ + 1);
  std::vector<double> latest;
  sum_terms(model.n_terms, n_rows_ + 1, model.language == BC_RATIO, model.epsilon, sums.data(),
            [&](int32_t i) {
              latest = values(model, model.terms[i]);
              return std::pair(latest.data(), model.terms[i].coefficient > 0);
            });
  return sums;
}

void score_models(const ModelList& models, const MatrixView& x, double* scores) {
  const TermReader reader(models, x, false);
  for (const bc_signed_model& model : models)
    scores = std::copy_n(reader.scores(model).begin(), x.rows(), scores);
}

bc_metrics evaluate(const double* scores, const bc_label* calls, const bc_label* labels,
                    int64_t n) {
  MatrixView({scores, n, 1, 1, 1, BC_FLOAT64}, "scores").require_finite();
  const Classes classes(labels, n);
  const auto n_rejected = static_cast<double>(Classes(calls, n).unknown.size());
  const auto count_called = [&](const Indices& rows, bc_label call) {
    return static_cast<int32_t>(
        std::count_if(rows.begin(), rows.end(), [&](int64_t row) { return calls[row] == call; }));
  };
  const int32_t tn = count_called(classes.controls, BC_CONTROL);
  const int32_t fn = count_called(classes.cases, BC_CONTROL);
  const int32_t n_controls = tn + count_called(classes.controls, BC_CASE);
  const int32_t n_cases = fn + count_called(classes.cases, BC_CASE);
  const auto value_of = [&](bc_metric metric) {
    const Objective objective{metric, 0, n_controls, n_cases};
    return objective_of_merit(objective, merit_at<double>(objective, tn, fn));
  };
  bc_metrics metrics{};
  metrics.auc = area_under_curve(scores, classes);
  metrics.rejection_rate = n_rejected / static_cast<double>(n);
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
