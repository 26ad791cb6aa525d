// Distributions, and the binomial interval behind the Family of Best Models.
#pragma once

#include <cstdint>

#include "beamcore/types.h"

namespace bc {

double normal_two_sided_p(double z);
double student_two_sided_p(double t, double degrees_of_freedom);

// The lower end of a 1 - alpha interval for a proportion p seen in n trials. It is at least 0,
// and never falls as p rises.
double binomial_lower_bound(bc_interval method, double p, int64_t n, double alpha);

}  // namespace bc
