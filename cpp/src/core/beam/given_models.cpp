#include "core/beam/given_models.hpp"

#include <algorithm>
#include <numeric>

#include "core/beam/assessor.hpp"
#include "core/beam/options.hpp"
#include "core/common/error.hpp"
#include "core/common/execution.hpp"
#include "core/common/random.hpp"

namespace bc {
namespace {

constexpr int64_t kModelsPerTask = 32;
constexpr int kMostPermutations = 1'000'000;
constexpr int32_t kPermutationsPerCall = 256;

// The AUCs of one model with one term's values shuffled.
class ShuffledTerm {
 public:
  // `columns` holds each term's signed values, `stride` apart.
  ShuffledTerm(const bc_signed_model& model, const std::vector<double>& columns, int64_t stride,
               int32_t term, int32_t n_copies)
      : model_(model), stride_(stride), term_(term), original_(&columns[term * stride]) {
    // The shuffled copies take the term's place among the columns, so sums keep their order.
    const int32_t n_columns = model.n_terms - 1 + n_copies;
    values_.resize(n_columns * stride);
    signs_.assign(n_columns, model.terms[term].coefficient > 0 ? 1 : -1);
    for (int32_t other = 0; other < model.n_terms; ++other) {
      if (other == term) continue;
      const int32_t column = other < term ? other : other - 1 + n_copies;
      others_.push_back(column);
      signs_[column] = model.terms[other].coefficient > 0 ? 1 : -1;
      std::copy_n(&columns[other * stride], stride, &values_[column * stride]);
    }
  }

  // At most `n_copies` orders, each of the labelled samples and then the absent one.
  std::vector<Ranking> rank(const std::vector<int64_t>* orders, int32_t count,
                            const Objective& objective, const Kernels& kernels, Scratch scratch) {
    std::vector<int32_t> copies(count);
    std::iota(copies.begin(), copies.end(), term_);
    for (int32_t i = 0; i < count; ++i) {
      std::transform(orders[i].begin(), orders[i].end(), &values_[copies[i] * stride_],
                     [this](int64_t sample) { return original_[sample]; });
    }
    std::vector<Ranking> rankings(count);
    const Run run{0, count, others_.data(), copies.data()};
    const ModelRuns runs{model_.n_terms, 1, &run};
    kernels.rank_continuous({objective, false, model_.language == BC_RATIO, signs_.data(), runs},
                            {values_.data(), stride_, model_.epsilon}, scratch, rankings.data(),
                            nullptr);
    return rankings;
  }

 private:
  const bc_signed_model& model_;
  int64_t stride_;
  int32_t term_;
  const double* original_;
  std::vector<double> values_;
  std::vector<int8_t> signs_;
  std::vector<int32_t> others_;
};

// The first is the samples' own order.
std::vector<std::vector<int64_t>> draw_orders(int64_t n, int32_t n_permutations, uint64_t seed) {
  require_between("n_permutations_mda", n_permutations, 1, kMostPermutations);
  require_memory(8.0 * static_cast<double>(n * n_permutations),
                 text(n_permutations, " permutations of ", n, " samples"),
                 "Lower n_permutations_mda.");
  std::vector<std::vector<int64_t>> orders(1, std::vector<int64_t>(n));
  std::iota(orders[0].begin(), orders[0].end(), 0);
  Random random(seed, Random::Purpose::kPermutations);
  for (int32_t i = 0; i < n_permutations; ++i) orders.push_back(random.shuffled(orders[0]));
  for (std::vector<int64_t>& order : orders) order.push_back(n);
  return orders;
}

}  // namespace

AssessedModels assess_models(const ModelList& models, const MatrixView& x, const bc_label* labels,
                             const bc_beam_options& options) {
  check_fit_options(options);
  const Classes classes(labels, x.rows());
  classes.require_both();
  const TermReader reader(models, x, true);
  AssessedModels result;
  for (const bc_signed_model& model : models) {
    for (int32_t i = 0; i < model.n_terms; ++i)
      result.terms.push_back(reader.standardized(model, model.terms[i]));
  }
  ModelList copies = models;
  const bc_term* terms = result.terms.data();
  for (bc_signed_model& copy : copies) {
    copy.terms = terms;
    terms += copy.n_terms;
  }

  const ScoreLayout layout(classes, options.threshold_ci_n_bootstrap > 0);
  const Assessor assessor(classes, layout, options);
  Execution execution(options.execution);
  const auto n = static_cast<int64_t>(copies.size());
  result.models.resize(n);
  const double cost = static_cast<double>(n) * assessor.cost_per_model();
  execution.for_each(
      (n + kModelsPerTask - 1) / kModelsPerTask, cost, [&](int64_t task, int thread) {
        const int64_t first = task * kModelsPerTask;
        ScoreBatch batch(layout.stride());
        for (int64_t i = first; i < std::min(n, first + kModelsPerTask); ++i) {
          const bc_signed_model& model = copies[i];
          layout.arrange(
              reader.scores(model).data(),
              batch.add(model.n_terms, feature_penalty(model.terms, model.n_terms, options)));
        }
        int64_t i = first;
        for (const bc_found_model& found :
             assessor.assess(batch, false, execution.kernels(), execution.scratch(thread))) {
          result.models[i] = found;
          result.models[i].model = copies[i];
          ++i;
        }
      });
  return result;
}

void permutation_importance(const ModelList& models, const MatrixView& x, const bc_label* labels,
                            int32_t n_permutations, uint64_t seed, const bc_execution& settings,
                            double* out) {
  check_execution(settings);
  const Classes classes(labels, x.rows());
  classes.require_both();
  const TermReader reader(models, x, false);
  const ScoreLayout layout(classes, false);
  const Objective objective = objective_of(classes, default_beam_options());
  const int64_t n = objective.n_controls + objective.n_cases;
  const std::vector<std::vector<int64_t>> orders = draw_orders(n, n_permutations, seed);

  std::vector<std::pair<const bc_signed_model*, int32_t>> terms;
  for (const bc_signed_model& model : models) {
    for (int32_t term = 0; term < model.n_terms; ++term) terms.emplace_back(&model, term);
  }
  Execution execution(settings);
  const auto n_terms = static_cast<int64_t>(terms.size());
  const double cost = static_cast<double>(n_terms * n_permutations) * cost_of_sorting(n, 1);
  execution.for_each(n_terms, cost, [&](int64_t task, int thread) {
    const bc_signed_model& model = *terms[task].first;
    std::vector<double> columns(model.n_terms * layout.stride());
    for (int32_t i = 0; i < model.n_terms; ++i) {
      layout.arrange(reader.values(model, model.terms[i]).data(), &columns[i * layout.stride()]);
    }
    ShuffledTerm shuffled(model, columns, layout.stride(), terms[task].second,
                          std::min(kPermutationsPerCall, n_permutations + 1));
    double unshuffled = 0;
    double loss = 0;
    for (int32_t first = 0; first <= n_permutations; first += kPermutationsPerCall) {
      const std::vector<Ranking> rankings =
          shuffled.rank(&orders[first], std::min(kPermutationsPerCall, n_permutations + 1 - first),
                        objective, execution.kernels(), execution.scratch(thread));
      if (first == 0) unshuffled = rankings[0].auc;
      for (const Ranking& ranking : rankings) loss += unshuffled - ranking.auc;
    }
    out[task] = loss / n_permutations;
  });
}

}  // namespace bc
