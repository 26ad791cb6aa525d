// The selected features of the labelled samples, laid out as the kernels read them.
#pragma once

#include <map>
#include <vector>

#include "core/beam/values.hpp"
#include "core/common/aligned.hpp"
#include "kernels/kernels.hpp"

namespace bc {

// The order of the scores p / (q + epsilon) that a prevalence ratio of k features can give.
struct RatioPlaces {
  RatioPlaces(int32_t k, double epsilon);
  std::vector<int32_t> places;  // by p * (k + 1) + q
  int32_t n_places = 0;
};

// From here on a feature is its index in `terms`, which is its pre-selection rank. Features that
// must be in every model come first.
class TrainingSet {
 public:
  // The coefficient of each of `terms` is its sign.
  TrainingSet(const Abundances& x, const Classes& classes, std::vector<bc_term> terms,
              const bc_beam_options& options);

  [[nodiscard]] int32_t n_features() const { return static_cast<int32_t>(terms_.size()); }
  [[nodiscard]] int64_t n_samples() const { return objective_.n_controls + objective_.n_cases; }
  [[nodiscard]] const bc_term& term(int32_t feature) const { return terms_[feature]; }
  [[nodiscard]] const std::vector<int8_t>& signs() const { return signs_; }
  [[nodiscard]] const Objective& objective() const { return objective_; }

  [[nodiscard]] const ScoreLayout& layout() const { return layout_; }
  // Adds a model's scores to the zeros in `out`, as the kernels would sum them.
  void add_scores(const int32_t* features, int32_t k, bool ratio, bc_data_type data_type,
                  double* out) const;

  // For any data type of the search, prevalence included.
  [[nodiscard]] ContinuousColumns continuous(bc_data_type data_type) const;
  // For sums if `places` is null, else for ratios.
  [[nodiscard]] PresenceColumns presence(const RatioPlaces* places) const;
  // For PresenceColumns::samples, from places in the layout.
  [[nodiscard]] std::vector<uint64_t> bits_of(const Indices& places) const;

 private:
  void store_presence();

  std::vector<bc_term> terms_;
  std::vector<int8_t> signs_;
  Objective objective_;
  double epsilon_;
  ScoreLayout layout_;
  int64_t stride_;
  std::map<bc_data_type, AlignedVector<double>> values_;
  int32_t n_blocks_ = 0;
  AlignedVector<uint64_t> sum_words_;
  AlignedVector<uint64_t> ratio_words_;
  std::vector<uint64_t> all_samples_;
};

// The flags that are set in `flags`, lowest first.
std::vector<int32_t> each_flag(int32_t flags);

}  // namespace bc
