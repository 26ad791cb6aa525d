#include "core/beam/splits.hpp"

#include <algorithm>

#include "core/common/error.hpp"
#include "core/common/random.hpp"

namespace bc {

// Rows are dealt like cards, and the deal goes on from one stratum to the next. So each fold's
// share of each stratum, of each class and of all rows is within one of any other fold's.
std::vector<int32_t> split_folds(const Classes& classes, const int64_t* strata, int32_t n_folds,
                                 uint64_t seed, const char* setting) {
  require_at_least(setting, n_folds, 2);
  const std::size_t fewest = std::min(classes.controls.size(), classes.cases.size());
  if (fewest < static_cast<std::size_t>(n_folds)) {
    refuse(setting, "=", n_folds, " needs ", n_folds, " samples of each class, but there are ",
           classes.controls.size(), " controls and ", classes.cases.size(), " cases. ",
           fewest < 2 ? "Use no folds." : text("Use ", setting, "=", fewest, " or fewer."));
  }
  Random random(seed, Random::Purpose::kFolds);
  std::vector<int32_t> fold_of(classes.n_rows(), -1);
  int64_t n_dealt = 0;
  for (const std::vector<int64_t>* members : {&classes.controls, &classes.cases}) {
    std::vector<int64_t> rows = random.shuffled(*members);
    if (strata != nullptr) {
      std::stable_sort(rows.begin(), rows.end(),
                       [=](int64_t a, int64_t b) { return strata[a] < strata[b]; });
    }
    for (const int64_t row : rows) fold_of[row] = static_cast<int32_t>(n_dealt++ % n_folds);
  }
  return fold_of;
}

}  // namespace bc
