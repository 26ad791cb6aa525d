#include "core/beam_search.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "core/beam/cpu_scorer.hpp"
#include "core/beam/gpu_scorer.hpp"
#include "core/beam/options.hpp"
#include "core/beam/survivors.hpp"
#include "core/common/error.hpp"

namespace bc {
namespace {

// The models to return: the best over all levels, and the best of each.
class Shortlist {
 public:
  explicit Shortlist(int64_t capacity) : capacity_(capacity) {}

  // `kept` holds at least the level's best. Returns the fit of the very best.
  double add(const Level& level, const std::vector<Scored>& kept) {
    double top = -std::numeric_limits<double>::infinity();
    for (const Scored& model : kept) top = std::max(top, model.fit);
    // Levels come in order of size, so a later model must beat an earlier one to displace it.
    const bool full = static_cast<int64_t>(entries_.size()) >= capacity_;
    const double to_beat = full ? grade(entries_[capacity_ - 1].fit) : -kInfinity;
    const double least = std::min(to_beat + 1, grade(top));
    std::vector<Scored> entering;
    std::copy_if(kept.begin(), kept.end(), std::back_inserter(entering),
                 [least](const Scored& model) { return grade(model.fit) >= least; });
    const auto n_entering = static_cast<int64_t>(entering.size());
    bring_forward(entering, capacity_, n_entering, level);
    entering.resize(std::min(capacity_, n_entering));
    sort_best_first(entering, level);

    const auto n_before = static_cast<int64_t>(entries_.size());
    for (const Scored& model : entering) {
      entries_.push_back({model.fit, level.model(model.id), model.id == entering.front().id});
    }
    std::inplace_merge(entries_.begin(), entries_.begin() + n_before, entries_.end(),
                       [](const Entry& a, const Entry& b) { return grade(a.fit) > grade(b.fit); });
    if (static_cast<int64_t>(entries_.size()) > capacity_) {
      const auto is_surplus = [](const Entry& entry) { return !entry.leads_its_level; };
      entries_.erase(std::remove_if(entries_.begin() + capacity_, entries_.end(), is_surplus),
                     entries_.end());
    }
    return entering.front().fit;
  }

  std::vector<Model> take() {
    std::vector<Model> models;
    models.reserve(entries_.size());
    for (Entry& entry : entries_) models.push_back(std::move(entry.model));
    return models;
  }

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  struct Entry {
    double fit;
    Model model;
    bool leads_its_level;
  };
  int64_t capacity_;
  std::vector<Entry> entries_;  // best first
};

std::vector<bc_term> selected_terms(const Preselection& preselection) {
  std::vector<bc_term> terms;
  for (const bc_feature_test& test : preselection.tested) {
    if (test.selected != 0) terms.push_back({test.column, test.sign, 0, 1});
  }
  return terms;
}

Level first_level(const TrainingSet& data, const bc_beam_options& options) {
  Features all(data.n_features());
  std::iota(all.begin(), all.end(), 0);
  Level level = Level::exhaustive(options.k_start, all, data.signs(), options);
  if (level.n_models() == 0) {
    const int32_t n_positive = count_positive(all.data(), data.n_features(), data.signs().data());
    refuse("No model of k_start=", options.k_start, " features can be made of the ", n_positive,
           " positive and ", data.n_features() - n_positive, " negative selected features. bin ",
           "takes positive ones only, and ratio needs both signs. Try k_start 1 and language ter.");
  }
  return level;
}

void search_levels(const TrainingSet& data, const bc_beam_options& options, Scorer& scorer,
                   Execution& execution, std::vector<bc_level>& levels, Shortlist& shortlist) {
  execution.start_stage(options.k_start);
  for (Level level = first_level(data, options); level.n_models() > 0;) {
    const int32_t k = level.k();
    Leaders leaders = leaders_for(level, data, options);
    const bc_device device = scorer.score(level, leaders);
    std::vector<Scored> kept = leaders.take();
    const double best_fit = shortlist.add(level, kept);
    levels.push_back({k, device, level.n_models(), best_fit});
    execution.finish_stage();
    if (k == options.k_stop) return;

    const int64_t n_survivors = count_survivors(level, kept, best_fit, data, options);
    execution.start_stage(k + 1);
    execution.set_span(0, 0);
    ScoredSurvivors survivors(level, std::move(kept), n_survivors, execution);
    level = next_level(k + 1, survivors, data.signs(), options);
  }
}

void describe_models(const std::vector<Model>& models, const TrainingSet& data,
                     const bc_beam_options& options, CpuScorer& scorer, BeamOutcome& outcome) {
  outcome.models = scorer.assess(models);
  for (const Model& model : models) {
    for (const int32_t feature : model.features) outcome.terms.push_back(data.term(feature));
  }
  const bc_term* terms = outcome.terms.data();
  for (std::size_t i = 0; i < models.size(); ++i) {
    const auto k = static_cast<int32_t>(models[i].features.size());
    outcome.models[i].model = {
        models[i].language, models[i].data_type, options.normalize, options.epsilon, k, terms};
    terms += k;
  }
}

}  // namespace

BeamOutcome beam_search(const MatrixView& x, const bc_label* labels,
                        const bc_beam_options& options) {
  check_beam_options(options);
  const Classes classes(labels, x.rows());
  if (classes.controls.empty() || classes.cases.empty()) {
    refuse("The search needs both classes, but the labels hold ", classes.controls.size(),
           " controls and ", classes.cases.size(), " cases.");
  }
  if (options.device == BC_CUDA) gpu::device_name();  // fails before any work is done

  Execution execution(options.execution);
  execution.set_last_stage(options.k_stop);
  const Abundances abundances(x, options.normalize);
  BeamOutcome outcome{};
  outcome.preselection = preselect(abundances, classes, options, execution);
  const TrainingSet data(abundances, classes, selected_terms(outcome.preselection), options);
  CpuScorer cpu(data, options, execution);
  std::optional<GpuScorer> gpu;
  Scorer* scorer = &cpu;
  if (options.device != BC_CPU) scorer = &gpu.emplace(data, options, cpu, execution);

  Shortlist shortlist(options.n_models_kept);
  try {
    search_levels(data, options, *scorer, execution, outcome.levels, shortlist);
  } catch (const Cancelled&) {
    if (outcome.levels.empty()) throw;
    outcome.cancelled = true;
  }
  if (gpu) outcome.gpu_failure = gpu->failure();
  execution.stop_reporting();
  describe_models(shortlist.take(), data, options, cpu, outcome);
  return outcome;
}

}  // namespace bc
