#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include "beamcore/types.h"

namespace bc {

class Error : public std::runtime_error {
 public:
  Error(bc_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] bc_status status() const { return status_; }

 private:
  bc_status status_;
};

// Thrown when the progress callback asks to stop.
struct Cancelled : Error {
  Cancelled() : Error(BC_CANCELLED, "The search was cancelled.") {}
};

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.exceptions(std::ios::badbit);  // or it would swallow a lack of memory
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Error(BC_INVALID_ARGUMENT, text(parts...));
}

// NaN is outside every range.
template <class T>
void require_between(const char* name, T value, double lowest, double highest) {
  const auto number = static_cast<double>(value);
  if (!(number >= lowest && number <= highest)) {
    refuse(name, " must be between ", lowest, " and ", highest, ", but is ", value, ".");
  }
}

template <class T>
void require_at_least(const char* name, T value, int lowest) {
  if (!(value >= lowest)) refuse(name, " must be at least ", lowest, ", but is ", value, ".");
}

}  // namespace bc
