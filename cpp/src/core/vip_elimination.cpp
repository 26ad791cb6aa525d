#include "core/vip_elimination.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/common/error.hpp"
#include "core/common/random.hpp"
#include "core/pls/pls.hpp"

namespace bc {
namespace {

constexpr Index kFewestCalibrationRows = 3;

// The rows of each class, in the order of the classes' values. A regression has one "class".
std::vector<Indices> strata_of(const Matrix& y, bool classify) {
  std::map<double, Indices> by_value;
  for (Index row = 0; row < y.rows(); ++row) by_value[classify ? y(row, 0) : 0].push_back(row);
  std::vector<Indices> strata;
  strata.reserve(by_value.size());
  for (auto& entry : by_value) strata.push_back(std::move(entry.second));
  return strata;
}

Matrix membership_of(const std::vector<Indices>& classes, Index n) {
  Matrix membership = Matrix::Zero(n, static_cast<Index>(classes.size()));
  for (Index k = 0; k < membership.cols(); ++k) membership(classes[k], k).setOnes();
  return membership;
}

Indices draw_calibration_rows(const std::vector<Indices>& strata, const bc_vip_options& options) {
  Random random = Random::like_r(options.seed);
  Indices rows;
  for (const Indices& stratum : strata) {
    const auto count = static_cast<Index>(static_cast<double>(stratum.size()) * options.ratio);
    if (count == 0 && options.classify != 0) {
      refuse("The class of row ", stratum.front(), " has ", stratum.size(),
             " sample(s), so ratio=", options.ratio,
             " leaves it none to calibrate on. Drop or merge that class, or raise ratio.");
    }
    const Indices drawn = random.shuffled(stratum);
    rows.insert(rows.end(), drawn.begin(), drawn.begin() + count);
  }
  if (count_of(rows) < kFewestCalibrationRows) {
    refuse("ratio=", options.ratio, " leaves ", rows.size(),
           " sample(s) to calibrate on, and at least ", kFewestCalibrationRows,
           " are needed. Use more samples or a higher ratio.");
  }
  return rows;
}

Index usable_components(const bc_vip_options& options, Index p, Index m) {
  const Index asked = options.n_components;
  if (options.as_plsvarsel == 0) return std::max<Index>(1, std::min({asked, p - 1, m - 1}));
  if (p < 2) refuse("X has 1 column, so there is nothing to select from.");
  if (asked > p || std::min(asked, p - 1) > m - 1) {
    refuse("n_components=", asked, " is too many for ", p, " columns and ", m,
           " calibration samples. ", "Use n_components=", std::min(p, m - 1), " or fewer.");
  }
  return asked;
}

// What a round leaves. Where the threshold would drop few columns, n_components of them go.
Indices survivors_of(const VipRound& round, Index n_components, double threshold,
                     const std::vector<bool>& is_constant) {
  const Index d = round.vip.size();
  Index n_dropped = (round.vip.array() < threshold).count();
  if (n_dropped <= n_components + 1) n_dropped = std::min(n_components, d);
  Indices order = all_indices(d);
  std::stable_sort(order.begin(), order.end(),
                   [&](int64_t a, int64_t b) { return round.vip[a] < round.vip[b]; });
  Indices left;
  for (Index i = n_dropped; i < d; ++i) {
    if (!is_constant[round.columns[order[i]]]) left.push_back(round.columns[order[i]]);
  }
  std::sort(left.begin(), left.end());
  return left;
}

std::vector<bool> constant_columns(const Matrix& x, const Indices& rows) {
  std::vector<bool> is_constant(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    is_constant[j] = std::all_of(rows.begin(), rows.end(),
                                 [&](int64_t row) { return x(row, j) == x(rows[0], j); });
  }
  return is_constant;
}

int64_t first_best(const std::vector<VipRound>& rounds) {
  double best = std::numeric_limits<double>::infinity();
  for (const VipRound& round : rounds) best = std::min(best, round.error);
  int64_t first = 0;
  while (rounds[first].error > best * (1 + kScoreTie)) ++first;
  return first;
}

void check_options(const bc_vip_options& options) {
  if (!(options.ratio > 0 && options.ratio < 1)) {
    refuse("ratio must be above 0 and below 1, so that some samples are left to test on, but is ",
           options.ratio, ".");
  }
  require_at_least("vip_threshold", options.vip_threshold, 0);
  require_between("classify", options.classify, 0, 1);
  require_between("as_plsvarsel", options.as_plsvarsel, 0, 1);
  check_execution(options.execution);
}

}  // namespace

bc_vip_options default_vip_options() { return {10, 0.75, 1, 11, 0, 0, {}}; }

VipOutcome eliminate_by_vip(const MatrixView& x, const MatrixView& y,
                            const bc_vip_options& options) {
  check_options(options);
  if (y.cols() != 1)
    refuse("y has ", y.cols(),
           " columns, but VIP elimination takes one target. BVE takes several.");
  Execution execution(options.execution);
  const RegressionData data(x, y, {options.n_components, BC_NIPALS, 1, 0, 1, 0});
  require_varying_targets(data.y.values);
  const bool classify = options.classify != 0;
  const std::vector<Indices> strata = strata_of(data.y.values, classify);

  VipOutcome outcome{};
  const Indices& rows = outcome.calibration_rows = draw_calibration_rows(strata, options);
  const Index n_components = usable_components(options, x.cols(), count_of(rows));
  Indices sorted_rows = rows;
  std::sort(sorted_rows.begin(), sorted_rows.end());
  const VipJudge judge(data.x.values, classify ? membership_of(strata, x.rows()) : data.y.values,
                       rows, without(all_indices(x.rows()), sorted_rows));
  const std::vector<bool> is_constant = constant_columns(data.x.values, rows);
  const auto left_by = [&](const VipRound& round) {
    return survivors_of(round, n_components, options.vip_threshold, is_constant);
  };

  const SingleThreadedBlas one_thread;
  execution.set_last_stage(static_cast<int32_t>(x.cols() / n_components + 1));
  const auto score = [&](const Indices& columns) {
    execution.start_stage(static_cast<int32_t>(outcome.rounds.size()) + 1);
    const Index most = std::min<Index>({n_components, count_of(columns) - 1, count_of(rows) - 2});
    outcome.rounds.push_back(judge.judge(columns, std::max<Index>(most, 1), execution));
    if (!classify) outcome.rounds.back().error /= data.y.factors[0];
    execution.finish_stage();
  };
  try {
    Indices columns = all_indices(x.cols());
    do {
      score(columns);
      columns = left_by(outcome.rounds.back());
    } while (count_of(columns) > n_components + 1);
    if (options.as_plsvarsel == 0 && !columns.empty()) score(columns);
  } catch (const Cancelled&) {
    if (outcome.rounds.empty()) throw;
    outcome.cancelled = true;
  }
  outcome.best_round = first_best(outcome.rounds);
  const VipRound& best = outcome.rounds[outcome.best_round];
  outcome.selected = options.as_plsvarsel != 0 ? left_by(best) : best.columns;
  return outcome;
}

}  // namespace bc
