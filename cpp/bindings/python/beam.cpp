#include <string>
#include <utility>
#include <vector>

#include "convert.hpp"

namespace binding {
namespace {

using Names = std::optional<std::vector<std::string>>;

// A found model without its pointer. Its terms follow those of the model before it.
struct ModelRow {
  int32_t k;
  int32_t language;
  int32_t data_type;
  double fit;
  double threshold;
  double threshold_lower;
  double threshold_upper;
  double auc;
  double sensitivity;
  double specificity;
  double rejection_rate;
};

class NamePointers {
 public:
  NamePointers(const Names& names, int64_t n_columns) {
    if (!names) return;
    require_size("feature_names", static_cast<py::ssize_t>(names->size()), n_columns);
    for (const std::string& name : *names) pointers_.push_back(name.c_str());
  }
  [[nodiscard]] const char* const* get() const {
    return pointers_.empty() ? nullptr : pointers_.data();
  }

 private:
  std::vector<const char*> pointers_;
};

py::dict dict_of(const bc_beam_summary& summary) {
  std::vector<ModelRow> rows;
  std::vector<bc_term> terms;
  for (int64_t i = 0; i < summary.n_models; ++i) {
    const bc_found_model& found = summary.models[i];
    const bc_signed_model& model = found.model;
    rows.push_back({model.n_terms, model.language, model.data_type, found.fit, found.threshold,
                    found.threshold_lower, found.threshold_upper, found.auc, found.sensitivity,
                    found.specificity, found.rejection_rate});
    terms.insert(terms.end(), model.terms, model.terms + model.n_terms);
  }
  using py::arg;
  return py::dict(arg("tested") = array_of(summary.tested, summary.n_tested),
                  arg("too_few_passed") = summary.too_few_passed != 0,
                  arg("gpu_failure") = summary.gpu_failure,
                  arg("levels") = array_of(summary.levels, summary.n_levels),
                  arg("models") = array_of(rows.data(), summary.n_models),
                  arg("terms") = array_of(terms.data(), static_cast<int64_t>(terms.size())));
}

// The options that are arrays, one entry per column or per row or a list of columns.
struct OptionArrays {
  Array<int64_t> include_features;
  Array<int64_t> exclude_features;
  std::optional<Array<double>> feature_penalties;
  std::optional<Array<int32_t>> inner_fold_of;
  std::optional<Array<int64_t>> strata;

  void lend_to(bc_beam_options& options, const bc_matrix& x) const {
    options.include_features = indices_of(include_features);
    options.exclude_features = indices_of(exclude_features);
    options.feature_penalties = data_of("feature_penalties", feature_penalties, x.cols);
    options.inner_fold_of = data_of("inner_folds", inner_fold_of, x.rows);
    options.strata = data_of("strata", strata, x.rows);
  }
};

const bc_label* labels_of(const Array<bc_label>& labels, int64_t n_rows) {
  require_size("y", labels.size(), n_rows);
  return labels.data();
}

py::tuple beam(const py::array& x_array, const Array<bc_label>& y, const Names& names,
               bc_beam_options options, const OptionArrays& arrays, int32_t n_threads,
               py::object on_progress) {
  const bc_matrix x = matrix_of(x_array);
  const bc_label* labels = labels_of(y, x.rows);
  const NamePointers pointers(names, x.cols);
  arrays.lend_to(options, x);
  options.execution.n_threads = n_threads;
  Supervisor supervisor(options.execution, std::move(on_progress));
  return supervisor.run([&] { return beamcore::beam(x, labels, options, pointers.get()); },
                        dict_of);
}

// Models that own their terms.
class Models {
 public:
  Models(const Array<ModelRow>& rows, const Array<bc_term>& terms, bc_normalization normalize,
         double epsilon)
      : terms_(terms.data(), terms.data() + terms.size()) {
    int64_t n_terms = 0;
    for (py::ssize_t i = 0; i < rows.size(); ++i) n_terms += std::max(rows.at(i).k, 0);
    require_size("terms", terms.size(), n_terms);
    const bc_term* next = terms_.data();
    for (py::ssize_t i = 0; i < rows.size(); ++i) {
      const ModelRow& row = rows.at(i);
      models_.push_back({row.language, row.data_type, normalize, epsilon, row.k, next});
      beamcore::check(bc_model_check(&models_.back()));
      next += row.k;
    }
  }
  Models(const Models&) = delete;
  Models& operator=(const Models&) = delete;

  [[nodiscard]] py::array_t<double> scores(const py::array& x_array, const Names& names) const {
    const bc_matrix x = matrix_of(x_array);
    const NamePointers pointers(names, x.cols);
    py::array_t<double> scores({size(), x.rows});
    double* out = scores.mutable_data();
    {
      const py::gil_scoped_release without_gil;
      beamcore::check(bc_models_score(models_.data(), size(), &x, pointers.get(), out));
    }
    return scores;
  }

  [[nodiscard]] py::tuple assess(const py::array& x_array, const Array<bc_label>& y,
                                 bc_beam_options options, const OptionArrays& arrays,
                                 int32_t n_threads) const {
    const bc_matrix x = matrix_of(x_array);
    const bc_label* labels = labels_of(y, x.rows);
    arrays.lend_to(options, x);
    options.execution.n_threads = n_threads;
    Supervisor supervisor(options.execution, py::none());
    return supervisor.run([&] { return beamcore::assess(models_, x, labels, options); }, dict_of);
  }

  [[nodiscard]] py::tuple importance(const py::array& x_array, const Array<bc_label>& y,
                                     int32_t n_permutations, uint64_t seed,
                                     int32_t n_threads) const {
    const bc_matrix x = matrix_of(x_array);
    const bc_label* labels = labels_of(y, x.rows);
    bc_execution execution{n_threads, nullptr, nullptr};
    const auto compute = [&] {
      auto losses = std::make_unique<std::vector<double>>(terms_.size());
      beamcore::check(bc_models_importance(models_.data(), size(), &x, labels, n_permutations, seed,
                                           &execution, losses->data()));
      return losses;
    };
    return Supervisor(execution, py::none()).run(compute, [](const std::vector<double>& losses) {
      return array_of(losses.data(), static_cast<int64_t>(losses.size()));
    });
  }

 private:
  [[nodiscard]] int64_t size() const { return static_cast<int64_t>(models_.size()); }

  std::vector<bc_term> terms_;
  std::vector<bc_signed_model> models_;
};

py::dict evaluate(const Array<double>& scores, const Array<bc_label>& calls,
                  const Array<bc_label>& labels) {
  const int64_t n = scores.size();
  const bc_metrics m =
      beamcore::evaluate(scores.data(), labels_of(calls, n), labels_of(labels, n), n);
  using py::arg;
  return py::dict(arg("auc") = m.auc, arg("accuracy") = m.accuracy,
                  arg("sensitivity") = m.sensitivity, arg("specificity") = m.specificity,
                  arg("ppv") = m.ppv, arg("npv") = m.npv, arg("f1_score") = m.f1_score,
                  arg("mcc") = m.mcc, arg("g_mean") = m.g_mean,
                  arg("rejection_rate") = m.rejection_rate);
}

py::array_t<int32_t> split_folds(const Array<bc_label>& labels,
                                 const std::optional<Array<int64_t>>& strata, int32_t n_folds,
                                 uint64_t seed) {
  py::array_t<int32_t> fold_of(labels.size());
  beamcore::check(bc_split_folds(labels.data(), data_of("strata", strata, labels.size()),
                                 labels.size(), n_folds, seed, fold_of.mutable_data()));
  return fold_of;
}

double family_bound(bc_interval method, double best_fit, int64_t n, double alpha) {
  double bound = 0;
  beamcore::check(bc_family_bound(method, best_fit, n, alpha, &bound));
  return bound;
}

void define_names(py::module_& module) {
  const auto define = [&](const char* table,
                          std::initializer_list<std::pair<const char*, int>> codes) {
    py::dict by_name;
    for (const auto& [name, code] : codes) by_name[name] = code;
    module.attr(table) = by_name;
  };
  define("METHODS",
         {{"LimitedExhaustive", BC_LIMITED_EXHAUSTIVE}, {"ParallelForward", BC_PARALLEL_FORWARD}});
  define("LANGUAGES", {{"bin", BC_BIN}, {"ter", BC_TER}, {"ratio", BC_RATIO}});
  define("DATA_TYPES",
         {{"raw", BC_RAW}, {"prev", BC_PREV}, {"log", BC_LOG}, {"zscore", BC_ZSCORE}});
  define("NORMALIZATIONS", {{"none", BC_AS_GIVEN}, {"total", BC_TOTAL}});
  define("METRICS", {{"auc", BC_AUC},
                     {"sensitivity", BC_SENSITIVITY},
                     {"specificity", BC_SPECIFICITY},
                     {"mcc", BC_MCC},
                     {"f1_score", BC_F1_SCORE},
                     {"ppv", BC_PPV},
                     {"npv", BC_NPV},
                     {"g_mean", BC_G_MEAN}});
  define("INTERVALS", {{"wald", BC_WALD},
                       {"wald_continuity", BC_WALD_CONTINUITY},
                       {"wilson", BC_WILSON},
                       {"agresti_coull", BC_AGRESTI_COULL},
                       {"clopper_pearson", BC_CLOPPER_PEARSON}});
  define("TESTS", {{"wilcoxon", BC_WILCOXON},
                   {"studentt", BC_STUDENT},
                   {"bayesian_fisher", BC_BAYESIAN_FISHER}});
  define("DEVICES", {{"cpu", BC_CPU}, {"cuda", BC_CUDA}, {"auto", BC_AUTO}});
  define("LABELS", {{"control", BC_CONTROL}, {"case", BC_CASE}, {"unknown", BC_UNKNOWN}});
}

void define_options(py::module_& module) {
#define BC_FIELD(name) def_readwrite(#name, &bc_beam_options::name)
  py::class_<bc_beam_options>(module, "BeamOptions")
      .def(py::init(&bc_beam_default_options))
      .def("check",
           [](const bc_beam_options& self) { beamcore::check(bc_beam_check_options(&self)); })
      .BC_FIELD(method)
      .BC_FIELD(language)
      .BC_FIELD(data_type)
      .BC_FIELD(normalize)
      .BC_FIELD(epsilon)
      .BC_FIELD(metric)
      .BC_FIELD(k_penalty)
      .BC_FIELD(fr_penalty)
      .BC_FIELD(bias_penalty)
      .BC_FIELD(user_penalties_weight)
      .BC_FIELD(overfit_penalty)
      .BC_FIELD(inner_folds)
      .BC_FIELD(threshold_ci_n_bootstrap)
      .BC_FIELD(threshold_ci_alpha)
      .BC_FIELD(threshold_ci_frac_bootstrap)
      .BC_FIELD(threshold_ci_penalty)
      .BC_FIELD(seed)
      .BC_FIELD(keep_trace)
      .BC_FIELD(k_start)
      .BC_FIELD(k_stop)
      .BC_FIELD(best_models_criterion)
      .BC_FIELD(fbm_ci_method)
      .BC_FIELD(max_nb_of_models)
      .BC_FIELD(min_beam_width)
      .BC_FIELD(narrow_pool)
      .BC_FIELD(n_models_kept)
      .BC_FIELD(feature_selection_method)
      .BC_FIELD(feature_minimal_prevalence_pct)
      .BC_FIELD(feature_minimal_feature_value)
      .BC_FIELD(feature_maximal_adj_pvalue)
      .BC_FIELD(feature_minimal_log_abs_bayes_factor)
      .BC_FIELD(max_features_per_class)
      .BC_FIELD(device);
#undef BC_FIELD
}

}  // namespace

void define_beam(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(bc_term, column, coefficient, center, scale);
  PYBIND11_NUMPY_DTYPE(bc_feature_test, column, sign, selected, statistic, p_value, q_value);
  PYBIND11_NUMPY_DTYPE(bc_level, k, device, n_scored, best_fit);
  PYBIND11_NUMPY_DTYPE(ModelRow, k, language, data_type, fit, threshold, threshold_lower,
                       threshold_upper, auc, sensitivity, specificity, rejection_rate);
  module.attr("TERM_DTYPE") = py::dtype::of<bc_term>();
  module.attr("TEST_DTYPE") = py::dtype::of<bc_feature_test>();
  module.attr("LEVEL_DTYPE") = py::dtype::of<bc_level>();
  module.attr("MODEL_DTYPE") = py::dtype::of<ModelRow>();
  define_names(module);
  define_options(module);
  module.def("beam", beam);
  module.def("evaluate", evaluate);
  module.def("split_folds", split_folds);
  module.def("family_bound", family_bound);
  py::class_<OptionArrays>(module, "OptionArrays")
      .def(py::init<Array<int64_t>, Array<int64_t>, std::optional<Array<double>>,
                    std::optional<Array<int32_t>>, std::optional<Array<int64_t>>>());
  py::class_<Models>(module, "Models")
      .def(py::init<const Array<ModelRow>&, const Array<bc_term>&, bc_normalization, double>())
      .def("scores", &Models::scores)
      .def("assess", &Models::assess)
      .def("importance", &Models::importance);
}

}  // namespace binding
