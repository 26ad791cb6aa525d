#include "core/beam/cpu_scorer.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

namespace bc {
namespace {

// A batch is long enough to hide its set-up, and short enough to share out and to interrupt.
int64_t batch_size(double cost_each) {
  constexpr double kBatchCost = 1e6;
  constexpr int64_t kFullLanes = 16;
  return std::clamp<int64_t>(std::llround(kBatchCost / cost_each / kFullLanes), 1, 128) *
         kFullLanes;
}

double cost_of_sorting(int64_t n_samples, int32_t k) {
  const auto n = static_cast<double>(n_samples);
  return n * (k + std::log2(n) * std::log2(n)) / 4;
}

}  // namespace

double cost_per_model(const Segment& segment, int64_t n_samples) {
  const int32_t k = segment.sets.k;
  if (segment.data_type != BC_PREV) return cost_of_sorting(n_samples, k);
  const double cells = segment.ratio ? (k + 2.0) * (k + 2.0) / 4 : k;
  return cells * (16 + static_cast<double>(n_samples) / 16);
}

CpuScorer::CpuScorer(const TrainingSet& data, const bc_beam_options& options, Execution& execution)
    : data_(data), options_(options), execution_(execution), workspaces_(execution.n_threads()) {}

template <class Fill>
void CpuScorer::score_batches(const Segment& segment, int64_t count, Leaders& leaders, Fill fill) {
  const FitRule rule(data_.objective(), options_, segment.sets.k);
  const bool by_presence = segment.data_type == BC_PREV;
  std::optional<RatioPlaces> places;
  if (by_presence && segment.ratio) places.emplace(segment.sets.k, options_.epsilon);
  const PresenceColumns presence = data_.presence(places ? &*places : nullptr);
  const ContinuousColumns continuous = data_.continuous(segment.data_type);

  const double cost_each = cost_per_model(segment, data_.n_samples());
  const int64_t step = batch_size(cost_each);
  const double cost = cost_each * static_cast<double>(count);
  execution_.for_each((count + step - 1) / step, cost, [&](int64_t task, int thread) {
    auto& [batch, rankings, passing] = workspaces_[thread];
    fill(batch, task * step, std::min(count, (task + 1) * step));
    if (batch.size() == 0) return;
    rankings.resize(step);
    const RankingRequest request{rule.objective, rule.needs_threshold(), segment.ratio,
                                 data_.signs().data(), batch.runs()};
    const Scratch scratch = execution_.scratch(thread);
    if (by_presence) {
      execution_.kernels().rank_prevalence(request, presence, scratch, rankings.data());
    } else {
      execution_.kernels().rank_continuous(request, continuous, scratch, rankings.data(), nullptr);
    }
    passing.clear();
    const double floor = leaders.floor();
    for (int32_t model = 0; model < batch.size(); ++model) {
      const double fit = rule.fit(rankings[model]);
      if (fit >= floor) passing.push_back({fit, batch.id(model)});
    }
    leaders.offer(passing);
  });
}

bc_device CpuScorer::score(const Level& level, Leaders& leaders) {
  for (const Segment& segment : level.segments()) score_from(level, segment, 0, leaders);
  return BC_CPU;
}

void CpuScorer::score_from(const Level& level, const Segment& segment, int64_t first_set,
                           Leaders& leaders) {
  execution_.set_span(level.share_before(segment.first_id + first_set),
                      level.share_before(segment.first_id + segment.sets.size));
  score_batches(segment, segment.sets.size - first_set, leaders,
                [&](ModelBatch& batch, int64_t begin, int64_t end) {
                  batch.assign_range(segment, first_set + begin, first_set + end, data_.signs());
                });
}

void CpuScorer::rescore(const Segment& segment, const std::vector<Scored>& models,
                        Leaders& leaders) {
  score_batches(segment, static_cast<int64_t>(models.size()), leaders,
                [&](ModelBatch& batch, int64_t begin, int64_t end) {
                  Features features(segment.sets.k);
                  batch.reset(segment.sets.k, end - begin);
                  for (int64_t i = begin; i < end; ++i) {
                    if (models[i].fit < leaders.floor()) continue;
                    segment.sets.features_of(models[i].id - segment.first_id, features.data());
                    batch.add(features.data(), models[i].id);
                  }
                });
}

std::vector<bc_found_model> CpuScorer::assess(const std::vector<Model>& models) {
  // A kernel call takes models of one size, form and data type.
  using Kind = std::tuple<int32_t, bool, bc_data_type>;
  std::map<Kind, std::size_t> open_group;
  std::vector<std::vector<std::size_t>> groups;
  double cost = 0;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const auto k = static_cast<int32_t>(models[i].features.size());
    const double cost_each = cost_of_sorting(data_.n_samples(), k);
    const Kind kind{k, models[i].language == BC_RATIO, models[i].data_type};
    const auto [group, is_new] = open_group.emplace(kind, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(i);
    if (static_cast<int64_t>(groups[group->second].size()) == batch_size(cost_each)) {
      open_group.erase(group);
    }
    cost += cost_each;
  }

  std::vector<bc_found_model> found(models.size());
  execution_.for_each(static_cast<int64_t>(groups.size()), cost, [&](int64_t task, int thread) {
    const std::vector<std::size_t>& members = groups[task];
    const Model& first = models[members.front()];
    const auto k = static_cast<int32_t>(first.features.size());
    ModelBatch& batch = workspaces_[thread].batch;
    batch.reset(k, static_cast<int64_t>(members.size()));
    for (const std::size_t i : members) batch.add(models[i].features.data(), 0);

    const FitRule rule(data_.objective(), options_, k);
    std::vector<Ranking> rankings(members.size());
    std::vector<double> thresholds(members.size());
    execution_.kernels().rank_continuous(
        {rule.objective, true, first.language == BC_RATIO, data_.signs().data(), batch.runs()},
        data_.continuous(first.data_type), execution_.scratch(thread), rankings.data(),
        thresholds.data());
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Ranking& ranking = rankings[i];
      found[members[i]] = {{},          rule.fit(ranking),         thresholds[i],
                           ranking.auc, rule.sensitivity(ranking), rule.specificity(ranking)};
    }
  });
  return found;
}

}  // namespace bc
