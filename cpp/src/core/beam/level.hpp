// The models of one size that a search scores. They are numbered, and never listed.
#pragma once

#include <memory>
#include <vector>

#include "beamcore/types.h"
#include "core/beam/set_family.hpp"

namespace bc {

// Those sets of a family that have one of the `mixes` of signs, as sums or as ratios of one data
// type. Set number i is the level's model number first_id + i.
struct Segment {
  std::shared_ptr<const SetFamily> family;
  SetIndex sets;
  int32_t mixes;
  bool ratio;
  bc_data_type data_type;
  int64_t first_id;
};

struct Model {
  Features features;  // ascending
  bc_language language;
  bc_data_type data_type;
};

class Level {
 public:
  // LimitedExhaustive: the k-subsets of an ascending pool, pruned to the cap.
  static Level exhaustive(int32_t k, const Features& pool, const std::vector<int8_t>& signs,
                          const bc_beam_options& options);
  // ParallelForward: each of `parents`, laid end to end, with one more feature of the pool.
  static Level forward(int32_t k, const Features& pool, const Features& parents,
                       const std::vector<int8_t>& signs, const bc_beam_options& options);

  [[nodiscard]] int32_t k() const { return k_; }
  [[nodiscard]] int64_t n_models() const { return n_models_; }
  // How far into the level a model's number is. Numbers of skipped and invalid sets are unused.
  [[nodiscard]] double share_before(int64_t id) const {
    return static_cast<double>(id) / static_cast<double>(n_ids_);
  }
  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }

  [[nodiscard]] const Segment& segment_of(int64_t id) const;
  void features_of(int64_t id, int32_t* features) const;
  // Each that any model may hold, perhaps more than once.
  [[nodiscard]] Features features_used() const;
  [[nodiscard]] Model model(int64_t id) const;

  // The order of models with equal fits: by their features' ranks, then sums before ratios, then
  // by data type.
  [[nodiscard]] bool precedes(int64_t a, int64_t b) const;

 private:
  Level(int32_t k, const std::vector<int8_t>& signs, const bc_beam_options& options);
  void add(const std::shared_ptr<const SetFamily>& family, int32_t mixes_left_out);

  int32_t k_;
  const std::vector<int8_t>* signs_;
  bc_language languages_;
  bc_data_type data_types_;
  std::vector<Segment> segments_;
  int64_t n_models_ = 0;
  int64_t n_ids_ = 0;
};

}  // namespace bc
