// Runs one level of the core, which the C ABI does not offer on its own.
// It reads numbers from stdin, in the order of the reads below, and prints a line per result.
#include <iomanip>
#include <iostream>
#include <numeric>

#include "core/beam/gpu_scorer.hpp"
#include "core/beam/options.hpp"
#include "core/beam/survivors.hpp"

namespace {

template <class T>
T read() {
  T value{};
  std::cin >> value;
  return value;
}

template <class T>
std::vector<T> read_many(int64_t count) {
  std::vector<T> values(count);
  for (T& value : values) value = read<T>();
  return values;
}

class ListedSurvivors : public bc::Survivors {
 public:
  ListedSurvivors(int64_t count, int32_t k)
      : count_(count), k_(k), sets_(read_many<int32_t>(count * k)) {}
  [[nodiscard]] int64_t size() const override { return count_; }
  bc::Features sets(int64_t count) override { return {sets_.begin(), sets_.begin() + count * k_}; }
  std::vector<int64_t> count_features(int64_t count, std::size_t n_features,
                                      int64_t /*enough*/) override {
    std::vector<int64_t> counts(n_features);
    for (const int32_t feature : sets(count)) ++counts[feature];
    return counts;
  }

 private:
  int64_t count_;
  int32_t k_;
  bc::Features sets_;
};

void print(const bc::Features& features) {
  for (const int32_t feature : features) std::cout << ' ' << feature;
  std::cout << '\n';
}

void run_level() {
  bc_beam_options options = bc::default_beam_options();
  options.normalize = BC_AS_GIVEN;
  std::cin >> options.method >> options.language >> options.data_type >> options.metric >>
      options.k_penalty >> options.bias_penalty >> options.max_nb_of_models >>
      options.best_models_criterion >> options.device;
  const auto k = read<int32_t>();
  const auto n_kept = read<int64_t>();
  const auto n = read<int64_t>();
  const auto p = read<int64_t>();
  std::vector<bc_term> terms(p);
  for (int64_t column = 0; column < p; ++column) terms[column] = {column, read<int32_t>(), 0, 1};
  const auto labels = read_many<bc_label>(n);
  const auto values = read_many<double>(n * p);
  ListedSurvivors parents(read<int64_t>(), k - 1);

  const bc::Abundances x(bc::MatrixView({values.data(), n, p, p, 1, BC_FLOAT64}, "X"), BC_AS_GIVEN);
  const bc::Classes classes(labels.data(), n);
  const bc::TrainingSet data(x, classes, terms, options);
  bc::Features pool(p);
  std::iota(pool.begin(), pool.end(), 0);
  const bool forward = options.method == BC_PARALLEL_FORWARD;
  if (forward) pool = bc::next_pool(k, parents, data.signs(), options);
  const bc::Level level = forward ? bc::next_level(k, parents, data.signs(), options)
                                  : bc::Level::exhaustive(k, pool, data.signs(), options);

  bc::Execution execution(options.execution);
  bc::CpuScorer cpu(data, classes, options, execution);
  bc::Leaders leaders(level, n_kept, {});
  const bc_device device = options.device == BC_CPU
                               ? cpu.score(level, leaders)
                               : bc::GpuScorer(data, options, cpu, execution).score(level, leaders);
  std::vector<bc::Scored> kept = leaders.take();
  bc::sort_best_first(kept, level);

  std::cout << level.n_models() << ' ' << device;
  print(pool);
  for (const bc::Scored& scored : kept) {
    const bc::Model model = level.model(scored.id);
    std::cout << scored.fit << ' ' << model.language << ' ' << model.data_type;
    print(model.features);
  }
}

}  // namespace

int main() {
  try {
    std::cout << std::setprecision(17);
    run_level();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return std::cin.fail() ? 1 : 0;
}
