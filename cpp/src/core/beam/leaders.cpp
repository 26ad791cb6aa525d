#include "core/beam/leaders.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/common/interruptible.hpp"

namespace bc {
namespace {

constexpr int64_t kSpareCapacity = 1024;
constexpr int64_t kPivotSamples = 32;
constexpr int64_t kBetweenCheckpoints = int64_t{1} << 20U;

auto best_first(const Level& level) {
  return [&level](const Scored& a, const Scored& b) {
    const double first = grade(a.fit);
    const double second = grade(b.fit);
    return first != second ? first > second : level.precedes(a.id, b.id);
  };
}

// Unlike std::partition, it has no branch on the data, which would be mispredicted half the time.
// One model waits outside, so that the gap which it leaves saves a copy at each turn.
template <class GoesFirst>
Scored* partition(Scored* first, Scored* last, GoesFirst goes_first) {
  if (first == last) return first;
  const Scored waiting = *first;
  Scored* border = first;
  for (Scored* gap = first;; checkpoint()) {
    for (const Scored* pause = gap + std::min(last - gap, kBetweenCheckpoints); gap != pause;
         ++gap) {
      const Scored* next = gap + 1 != last ? gap + 1 : &waiting;
      const bool moves_border = goes_first(next->fit);
      *gap = *border;
      *border = *next;
      border += moves_border ? 1 : 0;
    }
    if (gap == last) return border;
  }
}

// The grade of a model that would be near `place` if [first, last) were sorted.
double estimate_grade_at(const Scored* place, const Scored* first, const Scored* last) {
  std::array<double, kPivotSamples> fits{};
  const int64_t size = last - first;
  for (int64_t i = 0; i < kPivotSamples; ++i) fits[i] = first[i * size / kPivotSamples].fit;
  auto* chosen = fits.begin() + (place - first) * kPivotSamples / size;
  std::nth_element(fits.begin(), chosen, fits.end(), std::greater<>());
  return grade(*chosen);
}

bool has_lower_fit(const Scored& a, const Scored& b) { return a.fit < b.fit; }

}  // namespace

// A quickselect on grades alone settles all but the ties at the cut, and only those pay for the
// full comparison.
void bring_forward(std::vector<Scored>& models, int64_t count, int64_t among, const Level& level) {
  if (count >= among || count == 0) return;
  Scored* first = models.data();
  Scored* last = first + among;
  Scored* cut = first + count;
  while (last - first > kPivotSamples) {
    const double pivot = estimate_grade_at(cut, first, last);
    Scored* ties = partition(first, last, [pivot](double fit) { return grade(fit) > pivot; });
    if (cut < ties) {
      last = ties;
      continue;
    }
    first = partition(ties, last, [pivot](double fit) { return grade(fit) == pivot; });
    if (cut < first) {
      last = std::exchange(first, ties);
      break;
    }
  }
  interruptible::nth_element(first, cut, last, best_first(level));
}

void sort_best_first(std::vector<Scored>& models, const Level& level) {
  interruptible::sort(models.begin(), models.end(), best_first(level));
}

Leaders::Leaders(const Level& level, int64_t n_best, FamilyBound family_bound)
    : level_(level),
      n_best_(std::min(n_best, level.n_models())),
      family_bound_(std::move(family_bound)),
      floor_(-std::numeric_limits<double>::infinity()),
      n_kept_(n_best_) {
  models_.reserve(std::min(capacity(), level.n_models()));
}

int64_t Leaders::capacity() const { return 2 * n_kept_ + kSpareCapacity; }

void Leaders::offer(const std::vector<Scored>& models) {
  if (models.empty()) return;
  const auto lock = interruptible::lock(mutex_);
  for (const Scored& model : models) {
    if (model.fit < floor()) continue;
    if (static_cast<int64_t>(models_.size()) == capacity() && !drop_most_trailing())
      drop_trailing();
    models_.push_back(model);
  }
}

void Leaders::tighten() {
  const auto lock = interruptible::lock(mutex_);
  if (std::isinf(floor()) || static_cast<int64_t>(models_.size()) > n_kept_ + n_kept_ / 8)
    drop_trailing();
}

std::vector<Scored> Leaders::take() {
  const auto lock = interruptible::lock(mutex_);
  drop_trailing();
  return std::move(models_);
}

// One quick pass, by a cut that a sample suggests. Returns whether that has made enough room.
bool Leaders::drop_most_trailing() {
  constexpr int64_t kSampled = 512;
  const auto size = static_cast<int64_t>(models_.size());
  if (family_bound_ || n_best_ < 4 * kSampled) return false;
  std::array<double, kSampled> fits{};
  for (int64_t i = 0; i < kSampled; ++i) fits[i] = models_[i * size / kSampled].fit;
  auto* cut = fits.begin() + kSampled * n_best_ / size + kSampled / 16;
  std::nth_element(fits.begin(), cut, fits.end(), std::greater<>());
  const auto reaches = [least = *cut](const Scored& model) { return model.fit >= least; };
  if (std::count_if(models_.begin(), models_.end(), reaches) < n_best_) return false;
  const double least = std::max(floor(), *cut - kFitResolution);
  int64_t n_kept = 0;
  for (const Scored model : models_) {
    models_[n_kept] = model;
    n_kept += model.fit >= least ? 1 : 0;
  }
  models_.resize(n_kept);
  floor_ = least;
  return 4 * n_kept < 3 * size;
}

// The margins allow for the best model, and those at the cut, being chosen by grade and not by fit.
void Leaders::drop_trailing() {
  const auto size = static_cast<int64_t>(models_.size());
  if (size < n_best_ || size == 0) return;
  int64_t n_kept = n_best_;
  double bound = std::numeric_limits<double>::infinity();
  if (family_bound_) {
    const double best = std::max_element(models_.begin(), models_.end(), has_lower_fit)->fit;
    bound = family_bound_(best - kFitResolution) - kFitResolution;
    const auto in_family = [bound](const Scored& model) { return model.fit >= bound; };
    n_kept = std::max<int64_t>(n_kept, std::count_if(models_.begin(), models_.end(), in_family));
  }
  bring_forward(models_, n_kept, size, level_);
  models_.resize(n_kept);
  const double worst = std::min_element(models_.begin(), models_.end(), has_lower_fit)->fit;
  floor_ = std::max(floor(), std::min(worst - kFitResolution, bound));
  n_kept_ = n_kept;
}

}  // namespace bc
