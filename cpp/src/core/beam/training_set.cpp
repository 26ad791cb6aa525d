#include "core/beam/training_set.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/common/error.hpp"
#include "core/common/execution.hpp"

namespace bc {

std::vector<int32_t> each_flag(int32_t flags) {
  std::vector<int32_t> each;
  for (int32_t flag = 1; flag <= flags; flag *= 2) {
    if ((flags & flag) != 0) each.push_back(flag);
  }
  return each;
}

RatioPlaces::RatioPlaces(int32_t k, double epsilon)
    : places(static_cast<std::size_t>(k + 1) * (k + 1)) {
  std::vector<std::pair<double, int32_t>> cells;
  for (int32_t p = 0; p <= k; ++p) {
    for (int32_t q = 0; p + q <= k; ++q)
      cells.emplace_back(ratio_score<double>(p, -q, epsilon), p * (k + 1) + q);
  }
  std::sort(cells.begin(), cells.end());
  double lowest = -1;
  for (const auto& [score, cell] : cells) {
    if (score - lowest >= kTieTolerance) {
      lowest = score;
      ++n_places;
    }
    places[cell] = n_places - 1;
  }
}

TrainingSet::TrainingSet(const Abundances& x, const Classes& classes, std::vector<bc_term> terms,
                         const bc_beam_options& options)
    : terms_(std::move(terms)),
      objective_(objective_of(classes, options)),
      epsilon_(options.epsilon),
      layout_(classes, options.threshold_ci_n_bootstrap > 0),
      stride_(layout_.stride()) {
  const std::vector<bc_data_type> data_types = each_flag(options.data_type);
  require_memory(8.0 * static_cast<double>(stride_ * n_features() * data_types.size()),
                 text("Searching ", n_features(), " features of ", n_samples(), " samples"),
                 "Set max_features_per_class, or lower feature_maximal_adj_pvalue.");
  for (const bc_data_type data_type : data_types) values_[data_type].resize(stride_ * n_features());

  std::vector<double> column(classes.n_rows() + 1);
  for (int32_t feature = 0; feature < n_features(); ++feature) {
    checkpoint_at(feature);
    bc_term& term = terms_[feature];
    signs_.push_back(static_cast<int8_t>(term.coefficient));
    x.read_column(term.column, column.data());
    if ((options.data_type & BC_ZSCORE) != 0) standardize(column.data(), classes.n_rows(), term);
    for (auto& entry : values_) {
      double* out = entry.second.data() + feature * stride_;
      layout_.arrange(column.data(), out);
      std::transform(out, out + stride_, out, [&](double value) {
        return term.coefficient * transform(value, entry.first, epsilon_, term);
      });
    }
  }
  if ((options.data_type & BC_PREV) != 0) store_presence();
}

void TrainingSet::add_scores(const int32_t* features, int32_t k, bool ratio, bc_data_type data_type,
                             double* out) const {
  const double* values = values_.at(data_type).data();
  sum_terms(k, stride_, ratio, epsilon_, out, [&](int32_t i) {
    return std::pair(values + features[i] * stride_, signs_[features[i]] > 0);
  });
}

void TrainingSet::store_presence() {
  constexpr int64_t kClassBitsPerBlock = 64 * kBlockWords / 2;
  const int64_t n_controls = objective_.n_controls;
  const int64_t larger_class = std::max(objective_.n_controls, objective_.n_cases);
  n_blocks_ = static_cast<int32_t>((larger_class + kClassBitsPerBlock - 1) / kClassBitsPerBlock);
  const int64_t width = int64_t{n_blocks_} * kBlockWords;
  all_samples_ = bits_of(all_indices(n_samples()));
  sum_words_.resize(width * n_features());
  ratio_words_.resize(width * n_features());
  for (int32_t feature = 0; feature < n_features(); ++feature) {
    const double* values = values_.at(BC_PREV).data() + feature * stride_;
    for (int64_t word = 0; word < width; ++word) {
      const bool of_cases = word % 2 != 0;
      const int64_t first = (of_cases ? n_controls : 0) + word / 2 * 64;
      const int64_t count = std::min<int64_t>(64, (of_cases ? n_samples() : n_controls) - first);
      uint64_t present = 0;
      for (int64_t i = first + count - 1; i >= first; --i)
        present = 2 * present + (values[i] != 0 ? 1 : 0);
      ratio_words_[feature * width + word] = present;
      sum_words_[feature * width + word] =
          signs_[feature] > 0 ? present : present ^ all_samples_[word];
    }
  }
}

std::vector<uint64_t> TrainingSet::bits_of(const Indices& places) const {
  std::vector<uint64_t> words(int64_t{n_blocks_} * kBlockWords);
  for (const int64_t place : places) {
    const bool is_case = place >= objective_.n_controls;
    const int64_t in_class = is_case ? place - objective_.n_controls : place;
    if (place < n_samples())
      words[in_class / 64 * 2 + (is_case ? 1 : 0)] |= uint64_t{1} << (in_class % 64);
  }
  return words;
}

ContinuousColumns TrainingSet::continuous(bc_data_type data_type) const {
  return {values_.at(data_type).data(), stride_, epsilon_};
}

PresenceColumns TrainingSet::presence(const RatioPlaces* places) const {
  if (places == nullptr) return {sum_words_.data(), all_samples_.data(), n_blocks_, nullptr, 0};
  return {ratio_words_.data(), all_samples_.data(), n_blocks_, places->places.data(),
          places->n_places};
}

}  // namespace bc
