// Ownership and exceptions over the C ABI, for C++17. The contracts are in beamcore.h.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <vector>

#include "beamcore.h"

namespace beamcore {

class Error : public std::runtime_error {
 public:
  explicit Error(bc_status status) : std::runtime_error(bc_last_error()), status_(status) {}
  [[nodiscard]] bc_status status() const noexcept { return status_; }

 private:
  bc_status status_;
};

inline void check(bc_status status) {
  if (status != BC_OK) throw Error(status);
}

inline bc_matrix row_major(const double* data, int64_t rows, int64_t cols) {
  return {data, rows, cols, cols, 1, BC_FLOAT64};
}

inline bc_matrix column_major(const double* data, int64_t rows, int64_t cols) {
  return {data, rows, cols, 1, rows, BC_FLOAT64};
}

// Owns what a search found, and reads like a pointer to its view. A search that was cancelled
// after it finished a stage is a result too; any other failure throws.
template <class Handle, class View, const View* (*kView)(const Handle*), void (*kFree)(Handle*)>
class Result {
 public:
  Result(bc_status status, Handle* handle)
      : handle_(handle, kFree), cancelled_(status == BC_CANCELLED) {
    if (!handle_) throw Error(status);
  }
  const View& operator*() const { return *kView(handle_.get()); }
  const View* operator->() const { return kView(handle_.get()); }
  [[nodiscard]] bool cancelled() const noexcept { return cancelled_; }

 private:
  std::unique_ptr<Handle, void (*)(Handle*)> handle_;
  bool cancelled_;
};

using BveResult = Result<bc_bve_result, bc_bve_path, bc_bve_result_path, bc_bve_result_free>;
using VipResult = Result<bc_vip_result, bc_vip_path, bc_vip_result_path, bc_vip_result_free>;
using BeamResult =
    Result<bc_beam_result, bc_beam_summary, bc_beam_result_summary, bc_beam_result_free>;

inline BveResult bve(const bc_matrix& x, const bc_matrix& y,
                     const bc_bve_options& options = bc_bve_default_options()) {
  bc_bve_result* handle = nullptr;
  const bc_status status = bc_bve_run(&x, &y, &options, &handle);
  return {status, handle};
}

inline VipResult vip(const bc_matrix& x, const bc_matrix& y,
                     const bc_vip_options& options = bc_vip_default_options()) {
  bc_vip_result* handle = nullptr;
  const bc_status status = bc_vip_run(&x, &y, &options, &handle);
  return {status, handle};
}

inline BeamResult beam(const bc_matrix& x, const bc_label* labels,
                       const bc_beam_options& options = bc_beam_default_options(),
                       const char* const* feature_names = nullptr) {
  bc_beam_result* handle = nullptr;
  const bc_status status = bc_beam_run(&x, labels, feature_names, &options, &handle);
  return {status, handle};
}

inline BeamResult assess(const std::vector<bc_signed_model>& models, const bc_matrix& x,
                         const bc_label* labels,
                         const bc_beam_options& options = bc_beam_default_options()) {
  bc_beam_result* handle = nullptr;
  const bc_status status = bc_models_assess(models.data(), static_cast<int64_t>(models.size()), &x,
                                            labels, &options, &handle);
  return {status, handle};
}

inline std::vector<double> scores(const bc_signed_model& model, const bc_matrix& x,
                                  const char* const* feature_names = nullptr) {
  std::vector<double> result(x.rows > 0 ? static_cast<std::size_t>(x.rows) : 0);
  check(bc_models_score(&model, 1, &x, feature_names, result.data()));
  return result;
}

inline bc_metrics evaluate(const double* scores, const bc_label* calls, const bc_label* labels,
                           int64_t n) {
  bc_metrics metrics{};
  check(bc_evaluate(scores, calls, labels, n, &metrics));
  return metrics;
}

}  // namespace beamcore
