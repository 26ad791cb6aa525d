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
  explicit Shortlist(const bc_beam_options& options)
      : capacity_(options.n_models_kept), keeps_earlier_levels_(options.keep_trace != 0) {}

  // `kept` holds at least the level's best. Returns the fit of the very best. If it is cancelled,
  // nothing has changed.
  double add(const Level& level, const std::vector<Scored>& kept) {
    double top = -std::numeric_limits<double>::infinity();
    for (const Scored& model : kept) top = std::max(top, model.fit);
    // Levels come in order of size, so a later model must beat an earlier one to displace it.
    const bool full = keeps_earlier_levels_ && static_cast<int64_t>(entries_.size()) >= capacity_;
    const double to_beat = full ? grade(entries_[capacity_ - 1].fit) : -kInfinity;
    const double least = std::min(to_beat + 1, grade(top));
    std::vector<Scored> entering;
    std::copy_if(kept.begin(), kept.end(), std::back_inserter(entering),
                 [least](const Scored& model) { return grade(model.fit) >= least; });
    const auto n_entering = static_cast<int64_t>(entering.size());
    bring_forward(entering, capacity_, n_entering, level);
    entering.resize(std::min(capacity_, n_entering));
    sort_best_first(entering, level);

    if (!keeps_earlier_levels_) entries_.clear();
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
  bool keeps_earlier_levels_;
  std::vector<Entry> entries_;  // best first
};

Level level_of_all_features(int32_t k, const TrainingSet& data, const bc_beam_options& options) {
  Features all(data.n_features());
  std::iota(all.begin(), all.end(), 0);
  return Level::exhaustive(k, all, data.signs(), options);
}

Level first_level(const TrainingSet& data, const bc_beam_options& options) {
  const auto n_forced = static_cast<int32_t>(options.include_features.size);
  if (n_forced > options.k_stop) {
    refuse("include_features holds ", n_forced, " features, but k_stop is ", options.k_stop,
           ". Raise k_stop.");
  }
  const int32_t k = std::max(options.k_start, n_forced);
  Level level = level_of_all_features(k, data, options);
  // Included features of one sign make no ratio on their own.
  if (level.n_models() == 0 && k == n_forced && k < options.k_stop)
    level = level_of_all_features(k + 1, data, options);
  if (level.n_models() == 0) {
    const auto& signs = data.signs();
    if (options.language == BC_BIN && std::count(signs.begin(), signs.begin() + n_forced, -1) > 0) {
      refuse(
          "No model of the bin language can hold all of include_features, since some are higher in "
          "controls. Use the language ter.");
    }
    const int64_t n_positive = std::count(signs.begin(), signs.end(), 1);
    refuse("No model of k_start=", k, " features can be made of the ", n_positive, " positive and ",
           data.n_features() - n_positive, " negative selected features",
           n_forced > 0 ? " with all of include_features" : "",
           ". bin takes positive ones only, and ratio needs both signs. Try k_start 1 and language "
           "ter.");
  }
  return level;
}

void search_levels(const TrainingSet& data, const bc_beam_options& options, Scorer& scorer,
                   Execution& execution, std::vector<bc_level>& levels, Shortlist& shortlist) {
  Level level = first_level(data, options);
  execution.start_stage(level.k());
  while (level.n_models() > 0) {
    const int32_t k = level.k();
    Leaders leaders = leaders_for(level, data, options);
    const bc_device device = scorer.score(level, leaders);
    std::vector<Scored> kept = leaders.take();
    const double best_fit = shortlist.add(level, kept);
    levels.push_back({k, device, level.n_models(), best_fit});
    execution.finish_stage();
    if (k == options.k_stop) return;

    execution.start_stage(k + 1);
    execution.set_span(0, 0);
    if (k == options.include_features.size) {  // the included features alone chose nothing
      level = level_of_all_features(k + 1, data, options);
      continue;
    }
    const int64_t n_survivors = count_survivors(level, kept, best_fit, data, options);
    ScoredSurvivors survivors(level, std::move(kept), n_survivors, execution);
    level = next_level(k + 1, survivors, data.signs(), options);
  }
}

void describe_models(const std::vector<Model>& models, const TrainingSet& data,
                     const bc_beam_options& options, CpuScorer& scorer, AssessedModels& outcome) {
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
  classes.require_both();
  if (options.device == BC_CUDA) gpu::device_name();  // fails before any work is done

  Execution execution(options.execution);
  execution.set_last_stage(options.k_stop);
  const Abundances abundances(x, options.normalize);
  BeamOutcome outcome{};
  outcome.preselection = preselect(abundances, classes, options, execution);
  const TrainingSet data(abundances, classes, outcome.preselection.selected, options);
  CpuScorer cpu(data, classes, options, execution);
  std::optional<GpuScorer> gpu;
  Scorer* scorer = &cpu;
  if (options.device != BC_CPU) scorer = &gpu.emplace(data, options, cpu, execution);

  Shortlist shortlist(options);
  try {
    search_levels(data, options, *scorer, execution, outcome.levels, shortlist);
  } catch (const Cancelled&) {
    if (outcome.levels.empty()) throw;
    outcome.cancelled = true;
  }
  if (gpu) outcome.gpu_failure = gpu->failure();
  execution.stop_reporting();
  describe_models(shortlist.take(), data, options, cpu, outcome.found);
  return outcome;
}

}  // namespace bc
