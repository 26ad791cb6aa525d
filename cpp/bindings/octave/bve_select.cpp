// res = bve_select(X, Y, n_components, n_steps, min_features), for Octave and MATLAB.
#include <mex.h>

#include <algorithm>
#include <beamcore.hpp>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>

#ifdef HAVE_OCTAVE
#include <quit.h>
#endif

namespace {

constexpr int32_t kDefaultSteps = 10;
constexpr int32_t kDefaultMinFeatures = 5;

bc_matrix matrix_of(const mxArray* array, const std::string& name) {
  if (!(mxIsDouble(array) || mxIsSingle(array)) || mxIsComplex(array) || mxIsSparse(array) ||
      mxGetNumberOfDimensions(array) != 2) {
    throw std::invalid_argument(name + " must be a full, real matrix of double or single.");
  }
  const auto rows = static_cast<int64_t>(mxGetM(array));
  return {mxGetData(array),
          rows,
          static_cast<int64_t>(mxGetN(array)),
          1,
          rows,
          mxIsDouble(array) ? BC_FLOAT64 : BC_FLOAT32};
}

int32_t count_of(const mxArray* array, const std::string& name) {
  const bool is_scalar =
      mxIsNumeric(array) && !mxIsComplex(array) && mxGetNumberOfElements(array) == 1;
  const double value = is_scalar ? mxGetScalar(array) : 0;
  if (!(value >= 1) || value != std::floor(value)) {
    throw std::invalid_argument(name + " must be one whole number of at least 1.");
  }
  return static_cast<int32_t>(std::min<double>(value, INT32_MAX));
}

mxArray* select_columns(int n_inputs, const mxArray* inputs[]) {
  if (n_inputs < 3 || n_inputs > 5) {
    throw std::invalid_argument("Use res = bve_select(X, Y, n_components, n_steps, min_features).");
  }
  const auto optional_count = [&](int place, const char* name, int32_t fallback) {
    return place < n_inputs && !mxIsEmpty(inputs[place]) ? count_of(inputs[place], name) : fallback;
  };
  bc_bve_options options = bc_bve_default_options();
  options.pls.n_components = count_of(inputs[2], "n_components");
  options.n_steps = optional_count(3, "n_steps", kDefaultSteps);
  options.min_features = optional_count(4, "min_features", kDefaultMinFeatures);
  options.n_folds = BC_FOLDS_BY_SIZE;
#ifdef HAVE_OCTAVE  // MATLAB has no public way to ask
  options.execution.on_progress = [](const bc_progress*, void*) -> int32_t {
    return octave_interrupt_state > 0 ? 1 : 0;
  };
#endif
  const bc_matrix x = matrix_of(inputs[0], "X");
  if (x.cols == 1) throw std::invalid_argument("X must have several columns, and comes before Y.");
  bc_matrix y = matrix_of(inputs[1], "Y");
  if (y.rows == 1) std::swap(y.rows, y.cols);  // a row vector is one target too

  const beamcore::BveResult path = beamcore::bve(x, y, options);
  if (path.cancelled()) throw beamcore::Error(BC_CANCELLED);
  mxArray* indices = mxCreateDoubleMatrix(1, path->selected.size, mxREAL);
  std::transform(path->selected.data, path->selected.data + path->selected.size,
                 static_cast<double*>(mxGetData(indices)),
                 [](int64_t column) { return column + 1; });
  const char* fields[] = {"selected_indices", "best_rmse"};
  mxArray* answer = mxCreateStructMatrix(1, 1, 2, fields);
  mxSetFieldByNumber(answer, 0, 0, indices);
  mxSetFieldByNumber(answer, 0, 1, mxCreateDoubleScalar(path->selected_rmse));
  return answer;
}

}  // namespace

// MATLAB may raise an error by a long jump, so no C++ object is alive by then.
void mexFunction(int /*nlhs*/, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  char message[1024];
  try {
    plhs[0] = select_columns(nrhs, prhs);
    return;
  } catch (const std::exception& error) {
    std::snprintf(message, sizeof message, "%s", error.what());
  }
  mexErrMsgIdAndTxt("beamcore:bve_select", "%s", message);
}
