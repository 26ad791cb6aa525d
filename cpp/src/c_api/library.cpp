#include <cstdio>
#include <string>

#include "beamcore.h"
#include "c_api/guard.hpp"
#include "core/common/execution.hpp"
#include "core/common/linear_algebra.hpp"
#include "cuda/device.hpp"

namespace {

// Of fixed size, so that reporting a lack of memory needs none.
thread_local char last_error[1024];

}  // namespace

bc_status bc::conclude(bc_status status, const char* message) noexcept {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

const char* bc_version() { return BC_VERSION; }

const char* bc_last_error() { return last_error; }

bc_status bc_cpu_target(const char** name) {
  return bc::guarded([&] { bc::require(name, "name") = bc::select_kernels().target; });
}

int32_t bc_default_threads() { return bc::default_threads(); }

bc_status bc_cuda_device(const char** name) {
  return bc::guarded([&] {
    thread_local std::string device;
    bc::require(name, "name") = nullptr;
    device = bc::gpu::device_name();
    *name = device.c_str();
  });
}

bc_status bc_set_blas(const bc_blas* routines) {
  return bc::guarded([&] { bc::set_blas(bc::require(routines, "routines")); });
}
