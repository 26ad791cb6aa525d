// The two-sample tests of pre-selection.
#pragma once

#include <optional>
#include <vector>

#include "core/beam/values.hpp"

namespace bc {

struct TwoSamples {
  std::vector<double> controls;
  std::vector<double> cases;
};

class FeatureTest {
 public:
  FeatureTest(bc_test method, const Classes& classes);

  // `values` are not all equal, and are overwritten. Swapping the classes gives the same
  // statistic, to the bit. Empty where the test does not apply.
  std::optional<bc_feature_test> run(int64_t column, TwoSamples& values) const;

 private:
  bc_test method_;
  std::vector<double> log_factorials_;
};

}  // namespace bc
