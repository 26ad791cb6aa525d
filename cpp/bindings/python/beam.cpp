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
  double auc;
  double sensitivity;
  double specificity;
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
                    found.auc, found.sensitivity, found.specificity});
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

py::tuple beam(const py::array& x_array, const Array<bc_label>& labels, const Names& names,
               bc_beam_options options, int32_t n_threads, py::object on_progress) {
  const bc_matrix x = matrix_of(x_array);
  require_size("y", labels.size(), x.rows);
  const bc_label* label_data = labels.data();
  const NamePointers pointers(names, x.cols);
  options.execution.n_threads = n_threads;
  Supervisor supervisor(options.execution, std::move(on_progress));
  return supervisor.run([&] { return beamcore::beam(x, label_data, options, pointers.get()); },
                        dict_of);
}

// A model that owns its terms.
class Model {
 public:
  Model(bc_language language, bc_data_type data_type, bc_normalization normalize, double epsilon,
        const Array<bc_term>& terms)
      : terms_(terms.data(), terms.data() + terms.size()),
        model_{language,     data_type, normalize, epsilon, static_cast<int32_t>(terms_.size()),
               terms_.data()} {
    beamcore::check(bc_model_check(&model_));
  }
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  [[nodiscard]] py::array_t<double> scores(const py::array& x_array, const Names& names) const {
    const bc_matrix x = matrix_of(x_array);
    const NamePointers pointers(names, x.cols);
    std::vector<double> scores;
    {
      const py::gil_scoped_release without_gil;
      scores = beamcore::scores(model_, x, pointers.get());
    }
    return array_of(scores.data(), x.rows);
  }

 private:
  std::vector<bc_term> terms_;
  bc_signed_model model_;
};

py::dict evaluate(const Array<double>& scores, const Array<bc_label>& labels, double threshold) {
  require_size("y", labels.size(), scores.size());
  const bc_metrics m = beamcore::evaluate(scores.data(), labels.data(), scores.size(), threshold);
  using py::arg;
  return py::dict(arg("auc") = m.auc, arg("accuracy") = m.accuracy,
                  arg("sensitivity") = m.sensitivity, arg("specificity") = m.specificity,
                  arg("ppv") = m.ppv, arg("npv") = m.npv, arg("f1_score") = m.f1_score,
                  arg("mcc") = m.mcc, arg("g_mean") = m.g_mean);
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
      .BC_FIELD(k_start)
      .BC_FIELD(k_stop)
      .BC_FIELD(best_models_criterion)
      .BC_FIELD(fbm_ci_method)
      .BC_FIELD(max_nb_of_models)
      .BC_FIELD(min_beam_width)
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
  PYBIND11_NUMPY_DTYPE(ModelRow, k, language, data_type, fit, threshold, auc, sensitivity,
                       specificity);
  module.attr("TERM_DTYPE") = py::dtype::of<bc_term>();
  module.attr("TEST_DTYPE") = py::dtype::of<bc_feature_test>();
  module.attr("LEVEL_DTYPE") = py::dtype::of<bc_level>();
  module.attr("MODEL_DTYPE") = py::dtype::of<ModelRow>();
  define_names(module);
  define_options(module);
  module.def("beam", beam);
  module.def("evaluate", evaluate);
  py::class_<Model>(module, "Model")
      .def(py::init<bc_language, bc_data_type, bc_normalization, double, const Array<bc_term>&>())
      .def("scores", &Model::scores);
}

}  // namespace binding
