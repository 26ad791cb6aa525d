#include <utility>
#include <vector>

#include "convert.hpp"

namespace binding {
namespace {

using Folds = std::vector<std::pair<Array<int64_t>, Array<int64_t>>>;

// One entry per subset, the full set first.
py::dict dict_of(const bc_bve_path& path) {
  const int64_t n = path.n_steps + 1;
  py::array_t<int64_t> n_features(n);
  py::array_t<int64_t> n_components(n);
  py::array_t<double> rmse(n);
  py::array_t<double> standard_error(n);
  py::array_t<double> fold_rmse({n, int64_t{path.n_folds}});
  py::list removed;
  py::list restored;
  const auto list_of = [](const bc_indices& indices) {
    return std::vector<int64_t>(indices.data, indices.data + indices.size);
  };
  for (int64_t i = 0; i < n; ++i) {
    const bc_bve_step& step = i == 0 ? path.baseline : path.steps[i - 1];
    n_features.mutable_at(i) = step.n_features;
    n_components.mutable_at(i) = step.n_components;
    rmse.mutable_at(i) = step.rmse;
    standard_error.mutable_at(i) = step.standard_error;
    std::copy_n(step.fold_rmse, path.n_folds, fold_rmse.mutable_data(i));
    removed.append(list_of(step.removed));
    restored.append(list_of(step.restored));
  }
  using py::arg;
  return py::dict(arg("n_features") = n_features, arg("n_components") = n_components,
                  arg("rmse") = rmse, arg("standard_error") = standard_error,
                  arg("fold_rmse") = fold_rmse, arg("removed") = removed,
                  arg("restored") = restored, arg("best_step") = path.best_step,
                  arg("full_set_is_best") = path.full_set_is_best != 0);
}

py::tuple bve(const py::array& x_array, const py::array& y_array, bc_bve_options options,
              const std::optional<Folds>& folds, const std::optional<Array<int64_t>>& column_groups,
              const Array<int64_t>& keep, int32_t n_threads, py::object on_progress) {
  const bc_matrix x = matrix_of(x_array);
  const bc_matrix y = matrix_of(y_array);
  std::vector<bc_fold> fold_views;
  if (folds) {
    for (const auto& [train, test] : *folds)
      fold_views.push_back({indices_of(train), indices_of(test)});
    options.folds = fold_views.data();
    options.n_folds = static_cast<int32_t>(fold_views.size());
  }
  options.column_groups = data_of("column_groups", column_groups, x.cols);
  options.keep = indices_of(keep);
  options.execution.n_threads = n_threads;
  Supervisor supervisor(options.execution, std::move(on_progress));
  return supervisor.run([&] { return beamcore::bve(x, y, options); }, dict_of);
}

py::dict dict_of_rounds(const bc_vip_path& path) {
  py::list n_components;
  py::list errors;
  py::list columns;
  py::list vip;
  for (int64_t i = 0; i < path.n_rounds; ++i) {
    const bc_vip_round& round = path.rounds[i];
    n_components.append(round.n_components);
    errors.append(round.error);
    columns.append(array_of(round.columns));
    vip.append(array_of(round.vip, round.columns.size));
  }
  using py::arg;
  const py::dict rounds(arg("n_components") = n_components, arg("error") = errors,
                        arg("columns") = columns, arg("vip") = vip);
  return py::dict(arg("rounds") = rounds, arg("best_round") = path.best_round,
                  arg("calibration_rows") = array_of(path.calibration_rows),
                  arg("selected") = array_of(path.selected));
}

py::tuple vip(const py::array& x_array, const py::array& y_array, bc_vip_options options,
              int32_t n_threads, py::object on_progress) {
  const bc_matrix x = matrix_of(x_array);
  const bc_matrix y = matrix_of(y_array);
  options.execution.n_threads = n_threads;
  Supervisor supervisor(options.execution, std::move(on_progress));
  return supervisor.run([&] { return beamcore::vip(x, y, options); }, dict_of_rounds);
}

py::tuple pls_fit(const py::array& x_array, const py::array& y_array, const Array<int64_t>& columns,
                  const bc_pls_options& options) {
  const bc_matrix x = matrix_of(x_array);
  const bc_matrix y = matrix_of(y_array);
  py::array_t<double> coefficients({y.cols, x.cols});
  py::array_t<double> intercepts(y.cols);
  double* coefficients_out = coefficients.mutable_data();
  double* intercepts_out = intercepts.mutable_data();
  const bc_indices chosen = indices_of(columns);
  {
    const py::gil_scoped_release without_gil;
    beamcore::check(bc_pls_fit(&x, &y, chosen, &options, coefficients_out, intercepts_out));
  }
  return py::make_tuple(coefficients, intercepts);
}

}  // namespace

void define_bve(py::module_& module) {
  module.attr("SOLVERS") = py::dict(py::arg("simpls") = +BC_SIMPLS, py::arg("nipals") = +BC_NIPALS);
  py::class_<bc_pls_options>(module, "PlsOptions")
      .def_readwrite("n_components", &bc_pls_options::n_components)
      .def_readwrite("solver", &bc_pls_options::solver)
      .def_readwrite("center_x", &bc_pls_options::center_x)
      .def_readwrite("scale_x", &bc_pls_options::scale_x)
      .def_readwrite("center_y", &bc_pls_options::center_y)
      .def_readwrite("scale_y", &bc_pls_options::scale_y);
  py::class_<bc_bve_options>(module, "BveOptions")
      .def(py::init(&bc_bve_default_options))
      .def_readwrite("pls", &bc_bve_options::pls)
      .def_readwrite("choose_components", &bc_bve_options::choose_components)
      .def_readwrite("n_steps", &bc_bve_options::n_steps)
      .def_readwrite("min_features", &bc_bve_options::min_features)
      .def_readwrite("removals_per_step", &bc_bve_options::removals_per_step)
      .def_readwrite("beam_width", &bc_bve_options::beam_width)
      .def_readwrite("n_folds", &bc_bve_options::n_folds);
  py::class_<bc_vip_options>(module, "VipOptions")
      .def(py::init(&bc_vip_default_options))
      .def_readwrite("n_components", &bc_vip_options::n_components)
      .def_readwrite("ratio", &bc_vip_options::ratio)
      .def_readwrite("vip_threshold", &bc_vip_options::vip_threshold)
      .def_readwrite("seed", &bc_vip_options::seed)
      .def_readwrite("classify", &bc_vip_options::classify)
      .def_readwrite("as_plsvarsel", &bc_vip_options::as_plsvarsel);
  module.def("bve", bve);
  module.def("vip", vip);
  module.def("pls_fit", pls_fit);
}

}  // namespace binding
