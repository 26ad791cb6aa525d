#include "core/beam/cpu_scorer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>

#include "core/beam/options.hpp"

namespace bc {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// With more samples it pays to count them into buckets first.
constexpr int64_t kMostSamplesToSort = 768;
constexpr double kBucketsGain = 4;  // in speed, over sorting

// A batch is long enough to hide its set-up, and short enough to share out and to interrupt.
int64_t batch_size(double cost_each) {
  constexpr double kBatchCost = 1e6;
  constexpr int64_t kFullLanes = 16;
  return std::clamp<int64_t>(std::llround(kBatchCost / cost_each / kFullLanes), 1, 128) *
         kFullLanes;
}

// Returns how many reach the floor. It has no branch on that, which is hard to predict.
int64_t keep_passing(const ModelBatch& batch, const Ranking* rankings, FitRule rule, double floor,
                     Scored* passing) {
  int64_t count = 0;
  const int64_t* ids = batch.ids();
  for (int32_t model = 0, size = batch.size(); model < size; ++model) {
    const double fit = rule.fit(rankings[model]);
    passing[count] = {fit, ids[model]};
    count += fit >= floor ? 1 : 0;
  }
  return count;
}

}  // namespace

double cost_per_model(const Segment& segment, int64_t n_samples) {
  const int32_t k = segment.sets.k;
  if (segment.data_type != BC_PREV) return cost_of_sorting(n_samples, k);
  const double cells = segment.ratio ? (k + 2.0) * (k + 2.0) / 4 : k;
  return cells * (16 + static_cast<double>(n_samples) / 16);
}

CpuScorer::CpuScorer(const TrainingSet& data, const Classes& classes,
                     const bc_beam_options& options, Execution& execution)
    : data_(data),
      options_(options),
      execution_(execution),
      assessor_(classes, data.layout(), options),
      workspaces_(execution.n_threads()) {
  if ((options.data_type & BC_PREV) == 0) return;
  for (const InnerFolds::Part& part : assessor_.inner_folds().parts())
    bits_of_parts_.push_back(data.bits_of(part.places));
}

bool CpuScorer::sorts_slowly(const Segment& segment) const {
  return segment.data_type != BC_PREV && data_.n_samples() > kMostSamplesToSort;
}

bool CpuScorer::needs_assessor(const Segment& segment) const {
  return segment.data_type == BC_PREV ? options_.threshold_ci_n_bootstrap > 0 : resamples(options_);
}

void CpuScorer::count_in_folds(RankingRequest request, PresenceColumns columns, Scratch scratch,
                               int32_t n_models, Ranking* rankings) const {
  const InnerFolds& folds = assessor_.inner_folds();
  const auto fits = folds.raw_fits(n_models, [&](std::size_t part, bool find_threshold) {
    request.objective = folds.parts()[part].objective;
    request.find_threshold = find_threshold;
    columns.samples = bits_of_parts_[part].data();
    std::vector<Ranking> of_part(n_models);
    execution_.kernels().rank_prevalence(request, columns, scratch, of_part.data());
    return of_part;
  });
  for (int32_t i = 0; i < n_models; ++i) rankings[i].auc = rankings[i].objective = fits[i];
}

template <class Fill, class Take>
void CpuScorer::rank_batches(const Segment& segment, int64_t count, Pass pass,
                             const Leaders& leaders, Fill fill, Take take) {
  FitRule rule = FitRule::for_screening(data_.objective(), options_, segment.sets.k);
  const bool by_buckets = pass == Pass::kCeilings && sorts_slowly(segment);
  if (by_buckets) rule.bias_penalty = 0;
  const bool by_presence = segment.data_type == BC_PREV;
  std::optional<RatioPlaces> places;
  if (by_presence && segment.ratio) places.emplace(segment.sets.k, options_.epsilon);
  const PresenceColumns presence = data_.presence(places ? &*places : nullptr);
  const ContinuousColumns continuous = data_.continuous(segment.data_type);
  const Kernels& kernels = execution_.kernels();

  const double n_rankings = 1 + static_cast<double>(by_presence ? bits_of_parts_.size() : 0);
  const double cost_each =
      n_rankings * cost_per_model(segment, data_.n_samples()) +
      (pass == Pass::kFits && needs_assessor(segment) ? assessor_.cost_per_model() : 0);
  const int64_t step = batch_size(by_buckets ? cost_each / kBucketsGain : cost_each);
  const double cost = cost_each * static_cast<double>(count);
  execution_.for_each((count + step - 1) / step, cost, [&](int64_t task, int thread) {
    auto& [batch, rankings, candidates, passing] = workspaces_[thread];
    fill(batch, task * step, std::min(count, (task + 1) * step));
    if (batch.size() == 0) return;
    rankings.resize(step);
    const RankingRequest request{rule.objective, rule.needs_threshold(), segment.ratio,
                                 data_.signs().data(), batch.runs()};
    const Scratch scratch = execution_.scratch(thread);
    double floor = leaders.floor();
    if (by_presence) {
      kernels.rank_prevalence(request, presence, scratch, rankings.data());
      if (options_.overfit_penalty > 0)
        count_in_folds(request, presence, scratch, batch.size(), rankings.data());
    } else if (options_.overfit_penalty > 0) {  // a ranking of all the samples bounds nothing
      floor = -kInfinity;
    } else if (by_buckets) {
      kernels.bound_continuous(request, continuous, scratch, rankings.data());
    } else {
      kernels.rank_continuous(request, continuous, scratch, rankings.data(), nullptr);
    }
    candidates.resize(step);
    const int64_t n_passing = keep_passing(batch, rankings.data(), rule, floor, candidates.data());
    passing.assign(candidates.begin(), candidates.begin() + n_passing);
    if (pass == Pass::kFits) apply_other_penalties(segment, passing, thread);
    take(passing);
  });
}

bc_device CpuScorer::score(const Level& level, Leaders& leaders) {
  for (const Segment& segment : level.segments()) score_from(level, segment, 0, leaders);
  return BC_CPU;
}

// Where an exact fit is dear, ceilings come first, and only the models that need it get one.
void CpuScorer::score_from(const Level& level, const Segment& segment, int64_t first_set,
                           Leaders& leaders) {
  constexpr int64_t kSetsAtOnce = int64_t{1} << 17U;
  const auto rank_sets = [&](int64_t first, int64_t end, Pass pass, auto take) {
    execution_.set_span(level.share_before(segment.first_id + first),
                        level.share_before(segment.first_id + end));
    const auto fill = [&](ModelBatch& batch, int64_t from, int64_t to) {
      batch.assign_range(segment, first + from, first + to, data_.signs());
    };
    rank_batches(segment, end - first, pass, leaders, fill, take);
  };
  const bool ceilings_pay = (sorts_slowly(segment) || needs_assessor(segment)) &&
                            (options_.overfit_penalty == 0 || segment.data_type == BC_PREV) &&
                            2 * leaders.n_best() < level.n_models();
  if (!ceilings_pay) {
    rank_sets(first_set, segment.sets.size, Pass::kFits,
              [&](const std::vector<Scored>& models) { leaders.offer(models); });
    return;
  }
  for (int64_t first = first_set; first < segment.sets.size; first += kSetsAtOnce) {
    std::vector<Scored> ceilings;
    std::mutex mutex;
    const int64_t end = std::min(segment.sets.size, first + kSetsAtOnce);
    rank_sets(first, end, Pass::kCeilings, [&](const std::vector<Scored>& models) {
      const std::lock_guard lock(mutex);
      ceilings.insert(ceilings.end(), models.begin(), models.end());
    });
    const double done = level.share_before(segment.first_id + end);
    execution_.set_span(done, done);
    rescore_best_first(segment, std::move(ceilings), leaders);
  }
}

// Each slice raises the floor for the next. Within one, neighbours share their partial sums.
void CpuScorer::rescore_best_first(const Segment& segment, std::vector<Scored> models,
                                   Leaders& leaders) {
  std::sort(models.begin(), models.end(),
            [](const Scored& a, const Scored& b) { return a.fit > b.fit; });
  int64_t size = leaders.n_best();
  for (auto next = models.begin(); next != models.end() && next->fit >= leaders.floor();) {
    const auto end = next + std::min(size, models.end() - next);
    std::vector<Scored> slice(std::exchange(next, end), end);
    std::sort(slice.begin(), slice.end(),
              [](const Scored& a, const Scored& b) { return a.id < b.id; });
    rescore(segment, slice, leaders);
    leaders.tighten();
    size = std::max<int64_t>((next - models.begin()) / 6, int64_t{64} * execution_.n_threads());
  }
}

void CpuScorer::rescore(const Segment& segment, const std::vector<Scored>& models,
                        Leaders& leaders) {
  const auto fill = [&](ModelBatch& batch, int64_t begin, int64_t end) {
    Features features(segment.sets.k);
    batch.reset(segment.sets.k, end - begin);
    for (int64_t i = begin; i < end; ++i) {
      if (models[i].fit < leaders.floor()) continue;
      segment.sets.features_of(models[i].id - segment.first_id, features.data());
      batch.add(features.data(), models[i].id);
    }
  };
  rank_batches(segment, static_cast<int64_t>(models.size()), Pass::kFits, leaders, fill,
               [&](const std::vector<Scored>& passing) { leaders.offer(passing); });
}

double CpuScorer::feature_penalty_of(const Features& features) const {
  if (!penalizes_features(options_)) return 0;
  std::vector<bc_term> terms(features.size());
  std::transform(features.begin(), features.end(), terms.begin(),
                 [&](int32_t feature) { return data_.term(feature); });
  return feature_penalty(terms.data(), static_cast<int32_t>(terms.size()), options_);
}

void CpuScorer::apply_other_penalties(const Segment& segment, std::vector<Scored>& models,
                                      int thread) {
  if (models.empty() || !(penalizes_features(options_) || needs_assessor(segment))) return;
  const int32_t k = segment.sets.k;
  Features features(k);
  ScoreBatch batch(data_.layout().stride());
  for (Scored& model : models) {
    segment.sets.features_of(model.id - segment.first_id, features.data());
    const double penalty = feature_penalty_of(features);
    model.fit -= penalty;
    if (needs_assessor(segment))
      data_.add_scores(features.data(), k, segment.ratio, segment.data_type, batch.add(k, penalty));
  }
  if (batch.size() == 0) return;
  const auto found =
      assessor_.assess(batch, true, execution_.kernels(), execution_.scratch(thread));
  for (std::size_t i = 0; i < models.size(); ++i) models[i].fit = found[i].fit;
}

std::vector<bc_found_model> CpuScorer::assess(const std::vector<Model>& models) {
  const auto n = static_cast<int64_t>(models.size());
  const int64_t step = batch_size(assessor_.cost_per_model());
  std::vector<bc_found_model> found(n);
  const double cost = assessor_.cost_per_model() * static_cast<double>(n);
  execution_.for_each((n + step - 1) / step, cost, [&](int64_t task, int thread) {
    ScoreBatch batch(data_.layout().stride());
    for (int64_t i = task * step; i < std::min(n, (task + 1) * step); ++i) {
      const Model& model = models[i];
      const auto k = static_cast<int32_t>(model.features.size());
      data_.add_scores(model.features.data(), k, model.language == BC_RATIO, model.data_type,
                       batch.add(k, feature_penalty_of(model.features)));
    }
    const auto part =
        assessor_.assess(batch, false, execution_.kernels(), execution_.scratch(thread));
    std::copy(part.begin(), part.end(), found.begin() + task * step);
  });
  return found;
}

}  // namespace bc
