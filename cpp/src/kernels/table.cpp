#include "kernels/target.hpp"

#define BC_TEXT(name) #name
#define BC_NAME_OF(macro) BC_TEXT(macro)

namespace bc::BC_TARGET {

extern const Kernels kKernels;
const Kernels kKernels{BC_NAME_OF(BC_TARGET), rank_continuous, bound_continuous, rank_prevalence,
                       resample_thresholds,   score_removals,  screen_removals};

}  // namespace bc::BC_TARGET
