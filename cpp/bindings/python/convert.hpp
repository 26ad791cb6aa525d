// Between Python objects and the C ABI's plain data.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <optional>

#include "beamcore.hpp"

namespace binding {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

void define_bve(py::module_& module);
void define_beam(py::module_& module);

// Borrows an aligned two-dimensional array of float64 or float32.
inline bc_matrix matrix_of(const py::array& array) {
  const bool is_double = py::isinstance<py::array_t<double>>(array);
  if (array.ndim() != 2 || !(is_double || py::isinstance<py::array_t<float>>(array))) {
    throw py::type_error("Expected a two-dimensional array of float64 or float32.");
  }
  const py::ssize_t size = array.itemsize();
  return {array.data(),
          array.shape(0),
          array.shape(1),
          array.strides(0) / size,
          array.strides(1) / size,
          is_double ? BC_FLOAT64 : BC_FLOAT32};
}

inline bc_indices indices_of(const Array<int64_t>& array) { return {array.data(), array.size()}; }

template <class T>
py::array_t<T> array_of(const T* data, int64_t size) {
  return py::array_t<T>(size, data);
}

inline py::array_t<int64_t> array_of(const bc_indices& indices) {
  return array_of(indices.data, indices.size);
}

inline void require_size(const char* name, py::ssize_t size, int64_t expected) {
  if (size != expected) {
    throw py::value_error(py::str("{} has {} entries, not {}.").format(name, size, expected));
  }
}

// Null for None.
template <class T>
const T* data_of(const char* name, const std::optional<Array<T>>& array, int64_t size) {
  if (!array) return nullptr;
  require_size(name, array->size(), size);
  return array->data();
}

// Runs a search without the GIL, while Ctrl-C and a progress callback can still stop it.
class Supervisor {
 public:
  Supervisor(bc_execution& execution, py::object on_progress)
      : on_progress_(std::move(on_progress)), has_listener_(!on_progress_.is_none()) {
    execution.on_progress = [](const bc_progress* progress, void* self) -> int32_t {
      return static_cast<Supervisor*>(self)->should_stop(*progress) ? 1 : 0;
    };
    execution.user_data = this;
  }

  // Returns the converted result, and the exception that stopped the search or None. If it was
  // stopped before it had any result, that exception is raised.
  template <class Search, class Convert>
  py::tuple run(Search search, Convert convert) {
    std::optional<decltype(search())> result;
    try {
      const py::gil_scoped_release without_gil;
      result.emplace(search());
    } catch (const beamcore::Error&) {
      if (stop_) throw py::error_already_set(*stop_);
      throw;
    }
    if (!stop_ && PyErr_CheckSignals() != 0) stop_.emplace();
    return py::make_tuple(convert(**result), stop_ ? py::object(stop_->value()) : py::none());
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool should_stop(const bc_progress& progress) noexcept {
    // Taking the GIL can mean waiting for another thread, so quick stages do not.
    if (!has_listener_ && Clock::now() - last_check_ < std::chrono::milliseconds(40)) return false;
    try {
      const py::gil_scoped_acquire with_gil;
      try {
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        if (has_listener_) on_progress_(progress.stage, progress.last_stage, progress.fraction);
      } catch (const py::error_already_set& error) {
        stop_ = error;
      }
    } catch (const std::exception&) {
      return true;
    }
    last_check_ = Clock::now();
    return stop_.has_value();
  }

  py::object on_progress_;
  bool has_listener_;
  std::optional<py::error_already_set> stop_;
  Clock::time_point last_check_ = Clock::now();
};

}  // namespace binding
