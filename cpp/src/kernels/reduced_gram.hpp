// A fold's Gram matrix without some columns, for one candidate per SIMD lane.
//
// In the fold's basis that matrix is a tridiagonal T, and each removed column z changes its product
// with a vector by one rank-one term:
//
//     dual:    M v = T v - z (z'v)
//     primal:  M v = T v - z (z'T v)        which pins that column's coefficient at zero
#pragma once

#include "kernels/lane_vectors.hpp"
#include "kernels/target.hpp"
#include "kernels/transpose.hpp"

namespace bc::BC_TARGET {
namespace {

class ReducedGram {
 public:
  ReducedGram(const RemovalRequest& request, const PlsBasis& basis, int64_t n)
      : request_(request), basis_(basis), n_(n) {}

  void lay_out(Arena& arena) {
    int64_t most = 0;
    for (int64_t c = 0; c < request_.n_candidates; ++c) most = larger(most, size_of(c));
    most += request_.n_gone;
    removed_ = arena.take<Lanes>(most * n_);
    removed_test_ = arena.take<Lanes>(basis_.dual ? most * basis_.n_test : 0);
    most_ = most;
    probes_ = arena.take<Lanes>((request_.n_components + 1) * most);
    diagonal_ = arena.take<double>(n_);
    links_ = arena.take<double>(n_ + 1);
  }

  void start() {
    for (int64_t i = 0; i < n_; ++i) diagonal_[i] = i < basis_.rank ? basis_.diagonal[i] : 0;
    for (int64_t i = 0; i <= n_; ++i)
      links_[i] = i > 0 && i < basis_.rank ? basis_.off_diagonal[i - 1] : 0;
    for (int64_t slot = 0; slot < request_.n_gone; ++slot) {
      fill_slot(slot, [&](int /*lane*/) { return request_.gone[slot]; });
    }
    n_removed_ = request_.n_gone;
  }

  // Lanes whose candidate has fewer columns than another's remove zeros.
  void set_candidates(int64_t first, int64_t count) {
    int64_t most = 0;
    for (int64_t lane = 0; lane < count; ++lane) most = larger(most, size_of(first + lane));
    for (int64_t i = 0; i < most; ++i) {
      fill_slot(request_.n_gone + i, [&](int lane) {
        const int64_t candidate = first + smaller<int64_t>(lane, count - 1);
        return i < size_of(candidate) ? request_.columns[request_.starts[candidate] + i]
                                      : kNoColumn;
      });
    }
    n_removed_ = request_.n_gone + most;
  }

  // Some of the removed columns z, with room for their products with one vector.
  struct Terms {
    const Lanes* columns;
    int64_t count;
    Lanes* products;

    // These two make v -= z (z'probe), a block at a time.
    BC_INLINE void add_probe(const Block& probe) const { probe.add_dots(columns, count, products); }
    BC_INLINE void take_from(Block& v) const { v.subtract(columns, count, products); }
    // The whole probe is the first unit vector of length n.
    BC_INLINE void probe_first(int64_t n) const {
      for (int64_t j = 0; j < count; ++j) products[j] = columns[j * n];
    }
  };

  // For a component's own probe. `own_only` keeps what the last call found for those that are gone.
  BC_INLINE Terms terms_for(int64_t component, bool own_only) {
    const int64_t first = own_only ? request_.n_gone : 0;
    const Terms terms{removed_ + first * n_, n_removed_ - first,
                      probes_ + component * most_ + first};
    clear(terms.products, terms.count);
    return terms;
  }

  // As the last call for that component left them.
  [[nodiscard]] BC_INLINE Terms terms_of(int64_t component) const {
    return {removed_, n_removed_, probes_ + component * most_};
  }

  void remove_columns(const Lanes* probe, Lanes* v) {
    dots(removed_, n_removed_, probe, n_, spare_probe());
    subtract(v, removed_, n_removed_, spare_probe(), n_, v);
  }

  // The dual predictor is that of all columns. These two take out the removed ones' share, where
  // the solution is minus the sum of weights[a] times the probe of component a.
  void probe_solution(const Lanes* weights, int64_t count) {
    for (int64_t j = 0; j < n_removed_; ++j) {
      Lanes sum{};
      for (int64_t a = 0; a < count; ++a) sum += weights[a] * probes_[a * most_ + j];
      spare_probe()[j] = sum;
    }
  }
  template <class Rows>
  BC_INLINE void correct_errors(Rows& errors) const {
    errors.subtract(removed_test_, n_removed_, spare_probe());
  }

  // A block of T v.
  BC_INLINE Block whole_product(const Lanes* v, int64_t first) const {
    const Lanes before = v[larger<int64_t>(first - 1, 0)];
    const Lanes after = v[smaller(first + kBlock, n_ - 1)];
    return Block::of(first, n_, [&](int64_t i) {
      return diagonal_[i] * v[i] + links_[i] * (i == first ? before : v[i - 1]) +
             links_[i + 1] * (i == first + kBlock - 1 ? after : v[i + 1]);
    });
  }

  void multiply(const Lanes* v, Lanes* out) {
    for (int64_t i = 0; i < n_; i += kBlock) whole_product(v, i).write(out);
    remove_columns(basis_.dual ? v : out, out);
  }

 private:
  static constexpr int64_t kNoColumn = -1;

  [[nodiscard]] Lanes* spare_probe() const { return probes_ + request_.n_components * most_; }

  [[nodiscard]] int64_t size_of(int64_t candidate) const {
    return request_.starts[candidate + 1] - request_.starts[candidate];
  }

  template <class ColumnOf>
  void fill_slot(int64_t slot, ColumnOf column_of) {
    // Square blocks are transposed, and the last may overlap the one before it.
    const auto gather = [&](const double* matrix, int64_t length, Lanes* out) {
      constexpr int kCount = kLanes<Lanes>;
      const double* columns[kCount];
      Lanes used{};
      for (int lane = 0; lane < kCount; ++lane) {
        columns[lane] = matrix + larger<int64_t>(column_of(lane), 0) * length;
        used[lane] = column_of(lane) == kNoColumn ? 0 : 1;
      }
      for (int64_t i = 0; i < length && length < kCount; ++i) {
        for (int lane = 0; lane < kCount; ++lane) out[i][lane] = columns[lane][i] * used[lane];
      }
      for (int64_t next = 0; next < length && length >= kCount; next += kCount) {
        const int64_t first = smaller(next, length - kCount);
        Lanes rows[kCount];
#pragma GCC unroll 16
        for (int lane = 0; lane < kCount; ++lane) rows[lane] = load<Lanes>(columns[lane] + first);
        transpose<kCount / 2>(rows);
#pragma GCC unroll 16
        for (int row = 0; row < kCount; ++row) out[first + row] = rows[row] * used;
      }
    };
    clear(removed_ + slot * n_ + basis_.rank, n_ - basis_.rank);
    gather(basis_.columns, basis_.rank, removed_ + slot * n_);
    if (basis_.dual)
      gather(basis_.test_columns, basis_.n_test, removed_test_ + slot * basis_.n_test);
  }

  const RemovalRequest& request_;
  const PlsBasis& basis_;
  int64_t n_;
  int64_t n_removed_ = 0;
  Lanes* removed_ = nullptr;
  Lanes* removed_test_ = nullptr;
  int64_t most_ = 0;
  Lanes* probes_ = nullptr;  // a row of z'v for each component, and a spare one
  double* diagonal_ = nullptr;
  double* links_ = nullptr;  // between each element and the one before it
};

}  // namespace
}  // namespace bc::BC_TARGET
