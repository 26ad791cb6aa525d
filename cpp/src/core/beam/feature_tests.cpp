#include "core/beam/feature_tests.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/beam/statistics.hpp"

namespace bc {
namespace {

constexpr double kNotApplicable = std::numeric_limits<double>::quiet_NaN();

struct Outcome {
  bool higher_in_cases;
  double statistic;
  double p_value;
};

double count_of(const std::vector<double>& values) { return static_cast<double>(values.size()); }

// Zeros, the bulk of a sparse column, are set aside and not sorted.
void sort_sparse(std::vector<double>& values) {
  auto end = values.begin();
  for (const double x : values) {
    *end = x;
    end += x != 0 ? 1 : 0;
  }
  if (!std::is_sorted(values.begin(), end)) std::sort(values.begin(), end);
  std::fill(end, values.end(), 0.0);
  std::rotate(std::upper_bound(values.begin(), end, 0.0), end, values.end());
}

// The rank-sum test by its normal approximation, corrected for ties and continuity.
Outcome wilcoxon(TwoSamples& values) {
  sort_sparse(values.controls);
  sort_sparse(values.cases);
  const double n0 = count_of(values.controls);
  const double n1 = count_of(values.cases);
  const double n = n0 + n1;
  constexpr double kEnd = std::numeric_limits<double>::infinity();
  values.controls.push_back(kEnd);
  values.cases.push_back(kEnd);

  double wins = 0;
  double tie_term = 0;
  double controls_below = 0;
  const double* control = values.controls.data();
  const double* patient = values.cases.data();
  while (std::min(*control, *patient) < kEnd) {
    const double value = std::min(*control, *patient);
    double tied_controls = 0;
    double tied_cases = 0;
    for (; *control == value; ++control) ++tied_controls;
    for (; *patient == value; ++patient) ++tied_cases;
    wins += tied_cases * (controls_below + tied_controls / 2);
    controls_below += tied_controls;
    const double tied = tied_controls + tied_cases;
    tie_term += tied * tied * tied - tied;
  }
  const double excess = wins - n0 * n1 / 2;
  const double variance = n0 * n1 / 12 * (n + 1 - tie_term / (n * (n - 1)));
  const double z = std::abs(std::abs(excess) - 0.5) / std::sqrt(variance);
  const auto mean = [](const std::vector<double>& padded) {
    return moments(padded.data(), static_cast<int64_t>(padded.size()) - 1).mean;
  };
  const bool higher = excess != 0 ? excess > 0 : mean(values.cases) >= mean(values.controls);
  return {higher, z, normal_two_sided_p(z)};
}

std::optional<Outcome> student(const TwoSamples& values) {
  const Moments controls =
      moments(values.controls.data(), static_cast<int64_t>(values.controls.size()));
  const Moments cases = moments(values.cases.data(), static_cast<int64_t>(values.cases.size()));
  const double n0 = count_of(values.controls);
  const double n1 = count_of(values.cases);
  const double degrees = n0 + n1 - 2;
  const double variance = (controls.squared_deviations + cases.squared_deviations) / degrees;
  if (!(variance > 0)) return std::nullopt;
  const double t = (cases.mean - controls.mean) / std::sqrt(variance * (1 / n0 + 1 / n1));
  return Outcome{t >= 0, std::abs(t), student_two_sided_p(t, degrees)};
}

// Compares the two tails of the hypergeometric law of how presence splits between the classes.
Outcome bayesian_fisher(const TwoSamples& values, const std::vector<double>& log_factorials) {
  const auto present = [](const std::vector<double>& x) -> int64_t {
    return std::count_if(x.begin(), x.end(), [](double value) { return value > 0; });
  };
  const auto log_choose = [&](const std::vector<double>& x, int64_t chosen) {
    return -(log_factorials[chosen] + log_factorials[x.size() - chosen]);  // less a constant
  };
  const int64_t seen = present(values.controls);
  const int64_t total = seen + present(values.cases);
  const auto log_weight = [&](int64_t a) {
    return log_choose(values.controls, a) + log_choose(values.cases, total - a);
  };
  const auto log_tail = [&](int64_t last, int64_t step) {
    double peak = log_weight(seen);
    for (int64_t a = seen; a != last + step; a += step) peak = std::max(peak, log_weight(a));
    double sum = 0;
    for (int64_t a = seen; a != last + step; a += step) sum += std::exp(log_weight(a) - peak);
    return peak + std::log(sum);
  };
  const int64_t most = std::min(total, static_cast<int64_t>(values.controls.size()));
  const int64_t fewest = std::max<int64_t>(0, total - static_cast<int64_t>(values.cases.size()));
  const double log_factor = log_tail(most, 1) - log_tail(fewest, -1);
  return {log_factor >= 0, std::abs(log_factor) / std::log(10.0), kNotApplicable};
}

}  // namespace

FeatureTest::FeatureTest(bc_test method, const Classes& classes) : method_(method) {
  if (method != BC_BAYESIAN_FISHER) return;
  AccurateSum sum;
  for (std::size_t i = 0; i <= std::max(classes.controls.size(), classes.cases.size()); ++i) {
    if (i > 1) sum.add(std::log(static_cast<double>(i)));
    log_factorials_.push_back(sum.value());
  }
}

std::optional<bc_feature_test> FeatureTest::run(int64_t column, TwoSamples& values) const {
  std::optional<Outcome> outcome;
  if (method_ == BC_WILCOXON) outcome = wilcoxon(values);
  if (method_ == BC_STUDENT) outcome = student(values);
  if (method_ == BC_BAYESIAN_FISHER) outcome = bayesian_fisher(values, log_factorials_);
  if (!outcome) return std::nullopt;
  const int32_t sign = outcome->higher_in_cases ? 1 : -1;
  return bc_feature_test{column, sign, 0, outcome->statistic, outcome->p_value, kNotApplicable};
}

}  // namespace bc
