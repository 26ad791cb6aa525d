#include "core/beam/options.hpp"

#include <limits>

#include "core/common/error.hpp"
#include "core/common/execution.hpp"

namespace bc {
namespace {

constexpr double kMaxPenalty = 1e6;
constexpr double kMaxResamples = 1e6;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Alone, these metrics are best for a model that calls almost every sample one class.
void check_metric_is_balanced(const bc_beam_options& options) {
  const bc_metric metric = options.metric;
  if ((metric == BC_SENSITIVITY || metric == BC_SPECIFICITY) && options.fr_penalty == 0) {
    refuse("fr_penalty must be above 0 in a search by sensitivity or specificity, or a model that ",
           "calls every sample one class wins. Try fr_penalty 1.");
  }
  if ((metric == BC_PPV || metric == BC_NPV) && options.bias_penalty == 0) {
    refuse("bias_penalty must be above 0 in a search by PPV or NPV, or a model that calls almost ",
           "every sample one class wins. Try bias_penalty 1.");
  }
}

}  // namespace

bc_beam_options default_beam_options() {
  bc_beam_options options{};
  options.method = BC_LIMITED_EXHAUSTIVE;
  options.language = BC_TER;
  options.data_type = BC_LOG;
  options.normalize = BC_TOTAL;
  options.epsilon = 1e-5;
  options.metric = BC_AUC;
  options.k_penalty = 0.0001;
  options.inner_folds = 5;
  options.threshold_ci_alpha = 0.05;
  options.threshold_ci_frac_bootstrap = 1;
  options.threshold_ci_penalty = 0.5;
  options.keep_trace = 1;
  options.narrow_pool = 1;
  options.k_start = 1;
  options.k_stop = 15;
  options.best_models_criterion = 10;
  options.fbm_ci_method = BC_WILSON;
  options.max_nb_of_models = 10'000;
  options.min_beam_width = 50;
  options.n_models_kept = 1000;
  options.feature_selection_method = BC_WILCOXON;
  options.feature_minimal_prevalence_pct = 10;
  options.feature_minimal_feature_value = -kInfinity;
  options.feature_maximal_adj_pvalue = 0.5;
  options.feature_minimal_log_abs_bayes_factor = 2;
  options.device = BC_CPU;
  return options;
}

void check_value_options(bc_normalization normalize, double epsilon) {
  require_between("normalize", normalize, BC_AS_GIVEN, BC_TOTAL);
  require_between("epsilon", epsilon, 1e-30, 1e30);
}

void check_fit_options(const bc_beam_options& options) {
  require_between("metric", options.metric, BC_AUC, BC_G_MEAN);
  require_between("k_penalty", options.k_penalty, 0, kMaxPenalty);
  require_between("fr_penalty", options.fr_penalty, 0, kMaxPenalty);
  require_between("bias_penalty", options.bias_penalty, 0, kMaxPenalty);
  require_between("user_penalties_weight", options.user_penalties_weight, 0, kMaxPenalty);
  require_between("overfit_penalty", options.overfit_penalty, 0, kMaxPenalty);
  if (options.overfit_penalty > 0) require_at_least("inner_folds", options.inner_folds, 2);
  require_between("threshold_ci_n_bootstrap", options.threshold_ci_n_bootstrap, 0, kMaxResamples);
  require_between("threshold_ci_alpha", options.threshold_ci_alpha, 0, 1);
  require_between("threshold_ci_frac_bootstrap", options.threshold_ci_frac_bootstrap, 1e-9, 1);
  require_between("threshold_ci_penalty", options.threshold_ci_penalty, 0, kMaxPenalty);
  check_execution(options.execution);
}

void check_beam_options(const bc_beam_options& options) {
  require_between("method", options.method, BC_LIMITED_EXHAUSTIVE, BC_PARALLEL_FORWARD);
  require_between("language", options.language, 1, BC_BIN | BC_TER | BC_RATIO);
  require_between("data_type", options.data_type, 1, BC_RAW | BC_PREV | BC_LOG | BC_ZSCORE);
  check_value_options(options.normalize, options.epsilon);

  check_fit_options(options);
  check_metric_is_balanced(options);

  require_between("k_start", options.k_start, 1, kMaxModelSize);
  require_between("k_stop", options.k_stop, options.k_start, kMaxModelSize);
  if (!(options.best_models_criterion > 0 && options.best_models_criterion <= 100)) {
    refuse("best_models_criterion must be an alpha above 0 and up to 1, or a percentage above 1 ",
           "and up to 100, but is ", options.best_models_criterion, ".");
  }
  require_between("fbm_ci_method", options.fbm_ci_method, BC_WALD, BC_CLOPPER_PEARSON);
  require_at_least("max_nb_of_models", options.max_nb_of_models, 0);
  require_at_least("min_beam_width", options.min_beam_width, 1);
  require_between("n_models_kept", options.n_models_kept, 1, kMaxModelsKept);
  require_between("narrow_pool", options.narrow_pool, 0, 1);
  require_between("keep_trace", options.keep_trace, 0, 1);

  require_between("feature_selection_method", options.feature_selection_method, BC_WILCOXON,
                  BC_BAYESIAN_FISHER);
  require_between("feature_minimal_prevalence_pct", options.feature_minimal_prevalence_pct, 0, 100);
  require_between("feature_minimal_feature_value", options.feature_minimal_feature_value,
                  -kInfinity, kInfinity);
  require_between("feature_maximal_adj_pvalue", options.feature_maximal_adj_pvalue, 0, 1);
  require_at_least("feature_minimal_log_abs_bayes_factor",
                   options.feature_minimal_log_abs_bayes_factor, 0);
  require_at_least("max_features_per_class", options.max_features_per_class, 0);

  require_between("device", options.device, BC_CPU, BC_AUTO);
}

}  // namespace bc
