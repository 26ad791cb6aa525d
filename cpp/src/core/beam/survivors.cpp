#include "core/beam/survivors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/beam/options.hpp"
#include "core/beam/statistics.hpp"
#include "core/common/error.hpp"
#include "core/common/execution.hpp"

namespace bc {
namespace {

constexpr int64_t kFewestParents = 5;

int64_t divide_up(int64_t count, int64_t divisor) { return (count + divisor - 1) / divisor; }

// The survivors that are known before any model is scored.
int64_t fixed_survivors(const Level& level, const bc_beam_options& options) {
  const double percent = keeps_a_percentage(options) ? options.best_models_criterion : 0;
  const auto share = static_cast<int64_t>(static_cast<double>(level.n_models()) * percent / 100);
  return std::min(std::max(share, options.min_beam_width), level.n_models());
}

FamilyBound family_bound(const TrainingSet& data, const bc_beam_options& options) {
  if (keeps_a_percentage(options)) return {};
  return [&options, n = data.n_samples()](double best_fit) {
    return binomial_lower_bound(options.fbm_ci_method, best_fit, n, options.best_models_criterion);
  };
}

// Marks up to `most` features of one sign: the most frequent, then the best ranked.
void add_most_frequent(const std::vector<int64_t>& counts, const std::vector<int8_t>& signs,
                       int sign, int64_t most, std::vector<bool>& in_pool) {
  Features present;
  for (std::size_t feature = 0; feature < counts.size(); ++feature) {
    if (counts[feature] > 0 && signs[feature] == sign)
      present.push_back(static_cast<int32_t>(feature));
  }
  std::stable_sort(present.begin(), present.end(),
                   [&](int32_t a, int32_t b) { return counts[a] > counts[b]; });
  present.resize(std::min(static_cast<int64_t>(present.size()), most));
  for (const int32_t feature : present) in_pool[feature] = true;
}

// A ratio needs both signs. If the survivors lack one, its best-ranked features stand in.
void add_missing_sign(const std::vector<int8_t>& signs, int sign, int64_t most,
                      std::vector<bool>& in_pool) {
  for (std::size_t feature = 0; feature < signs.size(); ++feature) {
    if (in_pool[feature] && signs[feature] == sign) return;
  }
  for (std::size_t feature = 0; feature < signs.size(); ++feature) {
    if (signs[feature] == sign && most-- > 0) in_pool[feature] = true;
  }
}

}  // namespace

Leaders leaders_for(const Level& level, const TrainingSet& data, const bc_beam_options& options) {
  if (level.k() == options.k_stop) return {level, options.n_models_kept, {}};
  const int64_t n_best = std::max(fixed_survivors(level, options), options.n_models_kept);
  const int64_t most_held =
      keeps_a_percentage(options) ? std::min(2 * n_best, level.n_models()) : level.n_models();
  require_memory(
      static_cast<double>(most_held) * sizeof(Scored),
      text("Choosing survivors among the ", level.n_models(), " models of level ", level.k()),
      text("Set max_nb_of_models, to 1000000 for example, or end there with k_stop ", level.k(),
           "."));
  return {level, n_best, family_bound(data, options)};
}

int64_t count_survivors(const Level& level, const std::vector<Scored>& kept, double best_fit,
                        const TrainingSet& data, const bc_beam_options& options) {
  const int64_t fixed = fixed_survivors(level, options);
  const FamilyBound bound_of = family_bound(data, options);
  if (!bound_of) return fixed;
  const auto in_family = [bound = bound_of(best_fit)](const Scored& m) { return m.fit > bound; };
  return std::max<int64_t>(fixed, std::count_if(kept.begin(), kept.end(), in_family));
}

ScoredSurvivors::ScoredSurvivors(const Level& level, std::vector<Scored> kept, int64_t n_survivors,
                                 Execution& execution)
    : level_(level), models_(std::move(kept)), execution_(execution) {
  bring_forward(models_, n_survivors, static_cast<int64_t>(models_.size()), level);
  models_.resize(n_survivors);
}

template <class Visit>
void ScoredSurvivors::visit_each(int64_t begin, int64_t end, Visit visit) {
  constexpr int64_t kPerTask = 2048;
  const auto cost = static_cast<double>(50 * (end - begin) * level_.k());
  execution_.for_each(divide_up(end - begin, kPerTask), cost, [&](int64_t task, int thread) {
    Features features(level_.k());
    const int64_t first = begin + task * kPerTask;
    for (int64_t place = first; place < std::min(end, first + kPerTask); ++place) {
      level_.features_of(models_[place].id, features.data());
      visit(place, features, thread);
    }
  });
}

// In a small pool each feature is in a large share of the models, so a few of them settle it.
std::vector<int64_t> ScoredSurvivors::count_features(int64_t count, std::size_t n_features,
                                                     int64_t enough) {
  bring_forward(models_, count, size(), level_);
  const Features used = level_.features_used();
  std::vector<std::vector<int64_t>> by_thread(execution_.n_threads());
  std::vector<int64_t> totals(n_features);
  const auto is_open = [&](int32_t feature) { return totals[feature] < enough; };
  for (int64_t done = 0; done < count && std::any_of(used.begin(), used.end(), is_open);) {
    const int64_t end = std::min(count, std::max(done + done / 2, 2 * enough + 64));
    visit_each(std::exchange(done, end), end, [&](int64_t, const Features& features, int thread) {
      std::vector<int64_t>& counts = by_thread[thread];
      if (counts.empty()) counts.resize(n_features);
      for (const int32_t feature : features) ++counts[feature];
    });
    for (std::vector<int64_t>& counts : by_thread) {
      std::transform(counts.begin(), counts.end(), totals.begin(), totals.begin(), std::plus<>());
      counts.clear();
    }
  }
  return totals;
}

Features ScoredSurvivors::sets(int64_t count) {
  bring_forward(models_, count, size(), level_);
  Features all(count * level_.k());
  visit_each(0, count, [&](int64_t place, const Features& features, int) {
    std::copy(features.begin(), features.end(), all.begin() + place * level_.k());
  });
  return all;
}

Features next_pool(int32_t k, Survivors& survivors, const std::vector<int8_t>& signs,
                   const bc_beam_options& options) {
  if (options.narrow_pool == 0) {
    Features all(signs.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const int64_t n = survivors.size();
  const bool by_percentage = keeps_a_percentage(options);
  const bool ranks_by_count = by_percentage && (options.language & BC_RATIO) != 0 && k > 2;
  // The order of the counts matters only where it leaves a feature out.
  const int64_t least = by_percentage ? divide_up(n, 100) : 1;
  const bool needs_order = ranks_by_count && n / 2 < static_cast<int64_t>(signs.size());
  const auto counts = survivors.count_features(n, signs.size(), needs_order ? n : least);
  const auto is_rare = [least](int64_t count) { return count > 0 && count < least; };
  const auto among_best = std::any_of(counts.begin(), counts.end(), is_rare)
                              ? survivors.count_features(divide_up(n, 10), signs.size(), 1)
                              : counts;
  std::vector<bool> in_pool(signs.size());
  for (std::size_t f = 0; f < signs.size(); ++f)
    in_pool[f] = among_best[f] > 0 || counts[f] >= least;
  for (const int sign : {-1, 1}) {
    if (ranks_by_count) {
      add_most_frequent(counts, signs, sign, std::max<int64_t>(1, n / 2), in_pool);
    }
    if (options.language == BC_RATIO)
      add_missing_sign(signs, sign, options.min_beam_width, in_pool);
  }
  Features pool;
  for (std::size_t f = 0; f < signs.size(); ++f) {
    if (in_pool[f]) pool.push_back(static_cast<int32_t>(f));
  }
  return pool;
}

Level next_level(int32_t k, Survivors& survivors, const std::vector<int8_t>& signs,
                 const bc_beam_options& options) {
  const Features pool = next_pool(k, survivors, signs, options);
  if (options.method == BC_LIMITED_EXHAUSTIVE) return Level::exhaustive(k, pool, signs, options);

  const auto pool_size = static_cast<int64_t>(pool.size());
  int64_t n_parents = survivors.size();
  if (options.max_nb_of_models > 0) {
    n_parents = std::min(n_parents, std::max(options.max_nb_of_models / pool_size, kFewestParents));
  }
  // Per parent: its features twice, the table that finds repeats, and a bit per child.
  const double bytes_each = 80.0 * (k - 1) + static_cast<double>(pool_size) / 8;
  require_memory(static_cast<double>(n_parents) * bytes_each,
                 text("Extending ", n_parents, " models to level ", k),
                 "Set max_nb_of_models, to 1000000 for example.");
  return Level::forward(k, pool, survivors.sets(n_parents), signs, options);
}

}  // namespace bc
