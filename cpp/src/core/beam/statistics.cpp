#include "core/beam/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>

#include "core/common/error.hpp"

namespace bc {
namespace {

double beta_quantile(double probability, double a, double b) {
  double low = 0;
  double high = 1;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = (low + high) / 2;
    (Eigen::numext::betainc(a, b, middle) < probability ? low : high) = middle;
  }
  return high;
}

double wald(double p, double n, double z) { return p - z * std::sqrt(p * (1 - p) / n); }

double unclipped_lower_bound(bc_interval method, double p, double n, double alpha) {
  const double z = -Eigen::numext::ndtri(alpha / 2);
  switch (method) {
    case BC_WALD:
      return wald(p, n, z);
    case BC_WALD_CONTINUITY:
      return wald(p, n, z) - 0.5 / n;
    case BC_AGRESTI_COULL:
      return wald((p * n + z * z / 2) / (n + z * z), n + z * z, z);
    case BC_CLOPPER_PEARSON: {
      const double successes = std::round(p * n);
      return successes == 0 ? 0 : beta_quantile(alpha / 2, successes, n - successes + 1);
    }
    default:
      return (p + z * z / (2 * n) - z * std::sqrt(p * (1 - p) / n + z * z / (4 * n * n))) /
             (1 + z * z / n);
  }
}

}  // namespace

double normal_two_sided_p(double z) { return std::erfc(std::abs(z) / std::sqrt(2.0)); }

double student_two_sided_p(double t, double degrees_of_freedom) {
  return Eigen::numext::betainc(degrees_of_freedom / 2, 0.5,
                                degrees_of_freedom / (degrees_of_freedom + t * t));
}

double binomial_lower_bound(bc_interval method, double p, int64_t n, double alpha) {
  require_between("The interval's method", method, BC_WALD, BC_CLOPPER_PEARSON);
  require_between("alpha", alpha, 1e-300, 1);
  require_at_least("n", n, 1);
  const double bound =
      unclipped_lower_bound(method, std::clamp(p, 0.0, 1.0), static_cast<double>(n), alpha);
  return std::clamp(bound, 0.0, 1.0);
}

}  // namespace bc
