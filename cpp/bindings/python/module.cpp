#include <dlfcn.h>

#include <cstring>
#include <exception>
#include <string>

#include "convert.hpp"

namespace binding {
namespace {

// A routine from one of SciPy's Cython modules. A capsule's name spells the C signature, and a
// routine with other than 32-bit integers is left to Eigen.
bc_routine scipy_routine(const py::module_& source, const char* name) {
  const auto capsule = source.attr("__pyx_capi__")[name].cast<py::capsule>();
  const bool takes_ints = std::strstr(capsule.name(), "int *") != nullptr;
  return takes_ints ? reinterpret_cast<bc_routine>(capsule.get_pointer()) : nullptr;
}

// Looks in the libraries that a loaded extension module was linked against.
void find_thread_controls(const std::string& module_file, bc_blas& routines) {
  constexpr const char* kNames[][2] = {
      {"scipy_openblas_get_num_threads", "scipy_openblas_set_num_threads"},
      {"flexiblas_get_num_threads", "flexiblas_set_num_threads"},
      {"openblas_get_num_threads", "openblas_set_num_threads"},
      {"MKL_Get_Max_Threads", "MKL_Set_Num_Threads"}};
  void* library = dlopen(module_file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return;
  for (const auto& names : kNames) {
    routines.get_num_threads = reinterpret_cast<int (*)()>(dlsym(library, names[0]));
    routines.set_num_threads = reinterpret_cast<void (*)(int)>(dlsym(library, names[1]));
    if (routines.get_num_threads != nullptr) break;
  }
  dlclose(library);
}

void use_scipy_blas() {
  const auto blas = py::module_::import("scipy.linalg.cython_blas");
  const auto lapack = py::module_::import("scipy.linalg.cython_lapack");
  bc_blas routines{scipy_routine(blas, "dgemm"),
                   scipy_routine(blas, "dgemv"),
                   scipy_routine(blas, "dsyrk"),
                   scipy_routine(blas, "dsyr2k"),
                   scipy_routine(lapack, "dsytrd"),
                   scipy_routine(lapack, "dlatrd"),
                   scipy_routine(lapack, "dorgtr"),
                   scipy_routine(lapack, "dgeqrt"),
                   scipy_routine(lapack, "dormqr"),
                   nullptr,
                   nullptr};
  find_thread_controls(blas.attr("__file__").cast<std::string>(), routines);
  beamcore::check(bc_set_blas(&routines));
}

std::string name_from(bc_status (*ask)(const char**)) {
  const char* name = nullptr;
  beamcore::check(ask(&name));
  return name;
}

void define_errors(py::module_& module) {
  static const py::handle device_error =
      py::exception<beamcore::Error>(module, "DeviceError", PyExc_RuntimeError).release();
  device_error.attr("__doc__") = "There is no usable GPU, or it failed or ran out of memory.";
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const beamcore::Error& error) {
      PyObject* type = PyExc_RuntimeError;
      if (error.status() == BC_INVALID_ARGUMENT) type = PyExc_ValueError;
      if (error.status() == BC_OUT_OF_MEMORY) type = PyExc_MemoryError;
      if (error.status() == BC_DEVICE_ERROR) type = device_error.ptr();
      PyErr_Format(type, "%s", error.what());  // mends a name cut in the middle of a character
    }
  });
}

}  // namespace
}  // namespace binding

PYBIND11_MODULE(_core, module) {
  module.doc() = "The beamcore C ABI. It only converts; use the beamcore package instead.";
  binding::define_errors(module);
  module.def("version", bc_version);
  module.def("cpu_target", [] { return binding::name_from(bc_cpu_target); });
  module.def("cuda_device", [] { return binding::name_from(bc_cuda_device); });
  module.def("default_threads", bc_default_threads);
  binding::use_scipy_blas();
  binding::define_bve(module);
  binding::define_beam(module);
}
