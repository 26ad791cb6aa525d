#pragma once

#include <vector>

#include "core/beam/assessor.hpp"
#include "core/beam/model_batch.hpp"
#include "core/beam/scorer.hpp"
#include "core/beam/training_set.hpp"
#include "core/common/execution.hpp"

namespace bc {

class CpuScorer : public Scorer {
 public:
  CpuScorer(const TrainingSet& data, const Classes& classes, const bc_beam_options& options,
            Execution& execution);

  bc_device score(const Level& level, Leaders& leaders) override;

  // Parts of score(): a segment's sets from `first_set` on, or some of its models,
  // whose given fits are upper bounds.
  void score_from(const Level& level, const Segment& segment, int64_t first_set, Leaders& leaders);
  void rescore(const Segment& segment, const std::vector<Scored>& models, Leaders& leaders);

  // The fit, threshold and training metrics of each of `models`, whose `model` is left unset.
  std::vector<bc_found_model> assess(const std::vector<Model>& models);

 private:
  // Each thread's own. The alignment keeps them off each other's cache lines.
  struct alignas(128) Workspace {
    ModelBatch batch;
    std::vector<Ranking> rankings;
    std::vector<Scored> candidates;
    std::vector<Scored> passing;
  };

  // Calls `fill(batch, begin, end)` over parts of [0, count), and then `take(models)` with those
  // whose fits, or ceilings on them, reach the leaders' floor. Both run on any thread.
  enum class Pass : char { kCeilings, kFits };
  template <class Fill, class Take>
  void rank_batches(const Segment& segment, int64_t count, Pass pass, const Leaders& leaders,
                    Fill fill, Take take);
  [[nodiscard]] bool sorts_slowly(const Segment& segment) const;
  [[nodiscard]] bool needs_assessor(const Segment& segment) const;
  // Replaces the metric in each ranking by what the inner folds make of it.
  void count_in_folds(RankingRequest request, PresenceColumns columns, Scratch scratch,
                      int32_t n_models, Ranking* rankings) const;
  void rescore_best_first(const Segment& segment, std::vector<Scored> models, Leaders& leaders);

  // Takes the penalties that need more than a ranking off the fits of some of a segment's models.
  void apply_other_penalties(const Segment& segment, std::vector<Scored>& models, int thread);
  [[nodiscard]] double feature_penalty_of(const Features& features) const;

  const TrainingSet& data_;
  const bc_beam_options& options_;
  Execution& execution_;
  Assessor assessor_;
  std::vector<std::vector<uint64_t>> bits_of_parts_;  // of the inner folds, for prevalence
  std::vector<Workspace> workspaces_;
};

// Rough arithmetic operations for one model of a segment.
double cost_per_model(const Segment& segment, int64_t n_samples);

}  // namespace bc
