#include "core/beam/inner_folds.hpp"

#include <cmath>
#include <utility>

#include "core/beam/fit.hpp"
#include "core/beam/splits.hpp"
#include "core/common/error.hpp"

namespace bc {

InnerFolds::InnerFolds(const Classes& classes, const bc_beam_options& options) : options_(options) {
  if (options.overfit_penalty == 0) return;
  const int32_t* given = options.inner_fold_of;
  const std::vector<int32_t> fold_of =
      given != nullptr
          ? std::vector<int32_t>(given, given + classes.n_rows())
          : split_folds(classes, options.strata, options.inner_folds, options.seed, "inner_folds");
  for (int32_t fold = 0; fold < options.inner_folds; ++fold) {
    for (const bool validates : {false, true}) {
      Part part{objective_of(classes, options), {}};
      int64_t place = 0;
      const auto take = [&](const std::vector<int64_t>& rows) {
        const std::size_t before = part.places.size();
        for (const int64_t row : rows) {
          if ((fold_of[row] == fold) == validates) part.places.push_back(place);
          ++place;
        }
        if (part.places.size() == before)
          refuse("Inner fold ", fold, " needs both classes, inside and outside it.");
        return static_cast<int32_t>(part.places.size() - before);
      };
      part.objective.n_controls = take(classes.controls);
      part.objective.n_cases = take(classes.cases);
      part.places.push_back(place);
      parts_.push_back(std::move(part));
    }
  }
}

std::vector<double> InnerFolds::raw_fits(int32_t n_models, const Ranker& rank) const {
  const FitRule rule(parts_.front().objective, options_, 0);
  std::vector<double> fits(n_models);
  for (std::size_t part = 0; part < parts_.size(); part += 2) {
    const std::vector<Ranking> inside = rank(part, rule.ceiling_needs_threshold());
    const std::vector<Ranking> outside = rank(part + 1, rule.ceiling_needs_threshold());
    for (int32_t i = 0; i < n_models; ++i) {
      const double trained = rule.raw_fit(inside[i]);
      fits[i] += trained - options_.overfit_penalty * std::abs(trained - rule.raw_fit(outside[i]));
    }
  }
  for (double& fit : fits) fit /= options_.inner_folds;
  return fits;
}

}  // namespace bc
