#include "core/common/blas.hpp"

#include <mutex>
#include <optional>

namespace bc {

#ifdef BC_LINKED_OPENBLAS
extern "C" {
// NOLINTBEGIN(readability-identifier-naming): OpenBLAS's names
Dgemm dgemm_;
Dgemv dgemv_;
Dsyrk dsyrk_;
Dsyr2k dsyr2k_;
Dsytrd dsytrd_;
Dlatrd dlatrd_;
Dorgtr dorgtr_;
Dgeqrt dgeqrt_;
Dormqr dormqr_;
// NOLINTEND(readability-identifier-naming)
int openblas_get_num_threads();
void openblas_set_num_threads(int);
}
#endif

namespace {

struct ThreadControl {
  int (*get)();
  void (*set)(int);
  [[nodiscard]] bool exists() const { return get != nullptr && set != nullptr; }
};

#ifdef BC_LINKED_OPENBLAS
std::optional<Routines> routines =
    Routines{dgemm_, dgemv_, dsyrk_, dsyr2k_, dsytrd_, dlatrd_, dorgtr_, dgeqrt_, dormqr_};
ThreadControl threads{openblas_get_num_threads, openblas_set_num_threads};
#else
std::optional<Routines> routines;
ThreadControl threads{};
#endif

// The thread count belongs to the whole process, so overlapping searches share one limit.
std::mutex limit_mutex;  // covers the two below
int n_limit_holders = 0;
int threads_before_limit = 1;

}  // namespace

const Routines* blas() { return routines ? &*routines : nullptr; }

void set_blas(const bc_blas& given) {
  Routines typed{};
  bool has_all = true;
  const auto take = [&](auto& routine, bc_routine address) {
    routine = reinterpret_cast<std::remove_reference_t<decltype(routine)>>(address);
    has_all &= address != nullptr;
  };
  take(typed.dgemm, given.dgemm);
  take(typed.dgemv, given.dgemv);
  take(typed.dsyrk, given.dsyrk);
  take(typed.dsyr2k, given.dsyr2k);
  take(typed.dsytrd, given.dsytrd);
  take(typed.dlatrd, given.dlatrd);
  take(typed.dorgtr, given.dorgtr);
  take(typed.dgeqrt, given.dgeqrt);
  take(typed.dormqr, given.dormqr);
  routines = has_all ? std::optional(typed) : std::nullopt;
  threads = {given.get_num_threads, given.set_num_threads};
}

SingleThreadedBlas::SingleThreadedBlas() {
  const std::lock_guard lock(limit_mutex);
  if (n_limit_holders++ > 0 || !threads.exists()) return;
  threads_before_limit = threads.get();
  threads.set(1);
}

SingleThreadedBlas::~SingleThreadedBlas() {
  const std::lock_guard lock(limit_mutex);
  if (--n_limit_holders == 0 && threads.exists()) threads.set(threads_before_limit);
}

}  // namespace bc
