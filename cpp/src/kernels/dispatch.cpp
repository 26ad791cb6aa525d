#include <cstring>

#include "kernels/kernels.hpp"

namespace bc {

namespace baseline {
extern const Kernels kKernels;
}
namespace avx2 {
extern const Kernels kKernels;
}
namespace avx512 {
extern const Kernels kKernels;
}

const Kernels* find_kernels(const char* target) {
  const auto wanted = [target](const Kernels& kernels) {
    return target == nullptr || std::strcmp(target, kernels.target) == 0;
  };
#ifdef BC_X86_TARGETS
  // These are the features that CMakeLists.txt compiles each target with.
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
                          __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  if (has_avx512 && wanted(avx512::kKernels)) return &avx512::kKernels;
  if (has_avx2 && wanted(avx2::kKernels)) return &avx2::kKernels;
#endif
  return wanted(baseline::kKernels) ? &baseline::kKernels : nullptr;
}

}  // namespace bc
