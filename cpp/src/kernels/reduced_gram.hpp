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
      : request_(request), basis_(basis), n_(n), n_gone_(request.n_gone) {}

  void lay_out(Arena& arena) {
    int64_t most = 0;
    for (int64_t c = 0; c < request_.n_candidates; ++c) most = larger(most, size_of(c));
    gone_ = arena.take<double>(n_gone_ * n_);
    gone_test_ = arena.take<double>(basis_.dual ? n_gone_ * basis_.n_test : 0);
    own_ = arena.take<Lanes>(most * n_);
    own_test_ = arena.take<Lanes>(basis_.dual ? most * basis_.n_test : 0);
    most_removed_ = n_gone_ + most;
    probes_ = arena.take<Lanes>((request_.n_components + 1) * most_removed_);
    diagonal_ = arena.take<double>(n_);
    links_ = arena.take<double>(n_ + 1);
  }

  void start() {
    copy_padded(basis_.diagonal, basis_.rank, diagonal_, n_);
    links_[0] = 0;
    copy_padded(basis_.off_diagonal, basis_.rank - 1, links_ + 1, n_);
    const int64_t n_test = basis_.dual ? basis_.n_test : 0;
    for (int64_t j = 0; j < n_gone_; ++j) {
      const int64_t column = request_.gone[j];
      copy_padded(basis_.columns + column * basis_.rank, basis_.rank, gone_ + j * n_, n_);
      copy_padded(basis_.test_columns + column * n_test, n_test, gone_test_ + j * n_test, n_test);
    }
  }

  // Lanes whose candidate has fewer columns than another's remove zeros.
  void set_candidates(int64_t first, int64_t count) {
    n_own_ = 0;
    for (int64_t lane = 0; lane < count; ++lane) n_own_ = larger(n_own_, size_of(first + lane));
    for (int64_t i = 0; i < n_own_; ++i) {
      fill_slot(i, [&](int lane) {
        const int64_t candidate = first + smaller<int64_t>(lane, count - 1);
        return i < size_of(candidate) ? request_.columns[request_.starts[candidate] + i]
                                      : kNoColumn;
      });
    }
  }

  // Some vectors z, with room for their products with one vector. The first are alike in all lanes.
  struct Terms {
    const double* shared;
    int64_t n_shared;
    const Lanes* own;
    int64_t n_own;
    Lanes* products;

    // These two make v -= z (z'probe), a block at a time.
    BC_INLINE void add_probe(const Block& probe) const {
      probe.add_dots(own, n_own, products + n_shared);
      probe.add_dots(shared, n_shared, products);
    }
    template <class Rows>
    BC_INLINE void take_from(Rows& v) const {
      v.subtract(shared, n_shared, products);
      v.subtract(own, n_own, products + n_shared);
    }
    // The whole probe is the first unit vector of length n.
    BC_INLINE void probe_first(int64_t n) const {
      for (int64_t j = 0; j < n_shared; ++j) products[j] = Lanes{} + shared[j * n];
      for (int64_t j = 0; j < n_own; ++j) products[n_shared + j] = own[j * n];
    }
  };

  // The removed columns, with the products that a component's probe left.
  [[nodiscard]] BC_INLINE Terms terms_of(int64_t component) const {
    return {gone_, n_gone_, own_, n_own_, probes_ + component * most_removed_};
  }

  // For a new probe. `own_only` keeps what the last one found for the columns that are gone.
  BC_INLINE Terms terms_for(int64_t component, bool own_only) {
    Terms terms = terms_of(component);
    if (own_only) terms = {gone_, 0, own_, n_own_, terms.products + n_gone_};
    clear(terms.products, terms.n_shared + n_own_);
    return terms;
  }

  void remove_columns(const Lanes* probe, Lanes* v) {
    const Terms removed = terms_for(request_.n_components, false);
    for (int64_t i = 0; i < n_; i += kBlock) removed.add_probe(Block::read(i, n_, probe));
    for (int64_t i = 0; i < n_; i += kBlock) {
      auto block = Block::read(i, n_, v);
      removed.take_from(block);
      block.write(v);
    }
  }

  // The dual predictor is that of all columns. These two take out the removed ones' share, where
  // the solution is minus the sum of weights[a] times the probe of component a.
  void probe_solution(const Lanes* weights, int64_t count) {
    for (int64_t j = 0; j < n_gone_ + n_own_; ++j) {
      Lanes sum{};
      for (int64_t a = 0; a < count; ++a) sum += weights[a] * probes_[a * most_removed_ + j];
      spare_probe()[j] = sum;
    }
  }
  template <class Rows>
  BC_INLINE void correct_errors(Rows& errors) const {
    Terms{gone_test_, n_gone_, own_test_, n_own_, spare_probe()}.take_from(errors);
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

  [[nodiscard]] Lanes* spare_probe() const {
    return probes_ + request_.n_components * most_removed_;
  }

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
    clear(own_ + slot * n_ + basis_.rank, n_ - basis_.rank);
    gather(basis_.columns, basis_.rank, own_ + slot * n_);
    if (basis_.dual) gather(basis_.test_columns, basis_.n_test, own_test_ + slot * basis_.n_test);
  }

  const RemovalRequest& request_;
  const PlsBasis& basis_;
  int64_t n_;
  int64_t n_gone_;
  int64_t n_own_ = 0;
  int64_t most_removed_ = 0;
  double* gone_ = nullptr;
  double* gone_test_ = nullptr;
  Lanes* own_ = nullptr;
  Lanes* own_test_ = nullptr;
  Lanes* probes_ = nullptr;  // a row of z'v for each component, and a spare one
  double* diagonal_ = nullptr;
  double* links_ = nullptr;  // between each element and the one before it
};

}  // namespace
}  // namespace bc::BC_TARGET
