// What libn4m's opaque handles hold.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "n4m/n4m.h"

struct n4m_context_s {
  char last_error[N4M_ERROR_BUFFER_BYTES] = "";
  int32_t num_threads = 0;
  uint64_t seed = 0;
  n4m_backend_t backend = N4M_BACKEND_AUTO;
  void* user_data = nullptr;
};

struct n4m_config_s {
  int32_t n_components = 2;
  int32_t center_x = 1;
  int32_t scale_x = 1;
  int32_t center_y = 1;
  int32_t scale_y = 1;
  n4m_algorithm_t algorithm = N4M_ALGO_PLS_REGRESSION;
  n4m_solver_t solver = N4M_SOLVER_NIPALS;
  n4m_deflation_t deflation = N4M_DEFLATION_REGRESSION;
  int32_t max_iter = 500;
  double tol = 1e-6;
  int32_t store_scores = 0;
  int32_t store_diagnostics = 0;
  n4m_dtype_t dtype = N4M_DTYPE_F64;
};

struct n4m_validation_plan_s {
  struct Fold {
    std::vector<int64_t> train;
    std::vector<int64_t> test;
  };
  int64_t n_samples = 0;
  std::vector<Fold> folds;
};

struct n4m_method_result_s {
  struct Matrix {
    std::vector<double> values;
    int64_t rows;
  };
  // In the order of the N4M_RESULT_ kinds.
  using Entry = std::variant<Matrix, std::vector<int32_t>, std::vector<int64_t>, double>;
  std::map<std::string, Entry, std::less<>> entries;
};
