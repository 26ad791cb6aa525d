// What every entry point shares: exceptions become a status and a message.
#pragma once

#include <exception>
#include <new>

#include "core/common/error.hpp"
#include "core/common/matrix_view.hpp"

namespace bc {

// Stores the calling thread's message, and returns `status`.
bc_status conclude(bc_status status, const char* message) noexcept;

template <class Body>
bc_status guarded(Body body) noexcept {
  try {
    body();
    return conclude(BC_OK, "");
  } catch (const Error& error) {
    return conclude(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return conclude(BC_OUT_OF_MEMORY, "Out of memory.");
  } catch (const std::exception& error) {
    return conclude(BC_INTERNAL_ERROR, error.what());
  } catch (...) {
    return conclude(BC_INTERNAL_ERROR, "An unknown exception was thrown.");
  }
}

template <class T>
T& require(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(name, " is a null pointer.");
  return *pointer;
}

inline MatrixView view(const bc_matrix* matrix, const char* name,
                       const char* const* column_names = nullptr) {
  return {require(matrix, name), name, column_names};
}

// Runs a search into a new handle. A cancelled search hands over what it finished.
template <class Handle, class Search>
bc_status run_search(Handle** out, Search search) noexcept {
  return guarded([&] {
    require(out, "out") = nullptr;
    *out = new Handle(search());  // NOLINT(bugprone-unhandled-exception-at-new): guarded() does
    if ((*out)->outcome.cancelled) throw Cancelled();
  });
}

}  // namespace bc
