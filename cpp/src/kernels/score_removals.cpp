// Cross-validates PLS without each of many sets of columns, one candidate per SIMD lane.
//
// One-target PLS with A components is A steps of conjugate gradients on X'X (the primal form), or
// of conjugate residuals on XX' (the dual form). In the fold's basis that matrix is a tridiagonal
// T, and each removed column z changes its product with a vector by one rank-one term:
//
//     dual:    M v = T v - z (z'v)
//     primal:  M v = T v - z (z'T v)        which pins that column's coefficient at zero
//
// So a component costs O(rank), where a refit costs O(rows * columns). With several targets each
// step follows the leading singular vector of the deflated X'Y.
#include "kernels/lane_vectors.hpp"
#include "kernels/target.hpp"
#include "kernels/transpose.hpp"

namespace bc::BC_TARGET {
namespace {

// The matrix M of each lane's candidate.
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
    weights_ = arena.take<Lanes>(most);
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

  // These three make v -= z (z'probe) for each removed column z, a block at a time.
  void forget_probe() { clear(weights_, n_removed_); }
  BC_INLINE void add_probe(const Block& probe) { probe.add_dots(removed_, n_removed_, weights_); }
  BC_INLINE void remove_columns(Block& v) const { v.subtract(removed_, n_removed_, weights_); }

  void remove_columns(const Lanes* probe, Lanes* v) {
    dots(removed_, n_removed_, probe, n_, weights_);
    subtract(v, removed_, n_removed_, weights_, n_, v);
  }

  // The dual predictor is that of all columns. With the solution as the probe, this takes out the
  // removed ones' share.
  template <class Rows>
  BC_INLINE void correct_predictions(Rows& predictions) const {
    predictions.subtract(removed_test_, n_removed_, weights_);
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

  [[nodiscard]] int64_t size_of(int64_t candidate) const {
    return request_.starts[candidate + 1] - request_.starts[candidate];
  }

  template <class ColumnOf>
  void fill_slot(int64_t slot, ColumnOf column_of) {
    // Square blocks are transposed, and the last may overlap the one before it.
    const auto gather = [&](const double* matrix, int64_t length, double sign, Lanes* out) {
      constexpr int kCount = kLanes<Lanes>;
      const double* columns[kCount];
      Lanes used{};
      for (int lane = 0; lane < kCount; ++lane) {
        columns[lane] = matrix + larger<int64_t>(column_of(lane), 0) * length;
        used[lane] = column_of(lane) == kNoColumn ? 0 : sign;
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
    gather(basis_.columns, basis_.rank, 1, removed_ + slot * n_);
    if (basis_.dual)
      gather(basis_.test_columns, basis_.n_test, -1, removed_test_ + slot * basis_.n_test);
  }

  const RemovalRequest& request_;
  const PlsBasis& basis_;
  int64_t n_;
  int64_t n_removed_ = 0;
  Lanes* removed_ = nullptr;
  Lanes* removed_test_ = nullptr;  // negated
  Lanes* weights_ = nullptr;
  double* diagonal_ = nullptr;
  double* links_ = nullptr;  // between each element and the one before it
};

// Chooses each component's direction among several targets. The deflated X'Y is the `guide`
// itself in the primal form, and X' times it in the dual form. NIPALS's guide is the residuals.
// SIMPLS (de Jong 1993) has its own, which is kept orthogonal to the earlier loadings.
class Steering {
 public:
  Steering(const RemovalRequest& request, const PlsBasis& basis, ReducedGram& gram, int64_t n)
      : gram_(gram),
        n_(n),
        q_(basis.n_targets),
        n_components_(request.n_components),
        dual_(basis.dual),
        simpls_(request.simpls) {}

  void lay_out(Arena& arena) {
    if (q_ == 1) return;
    own_guide_ = arena.take<Lanes>(q_ * n_);
    product_ = arena.take<Lanes>(n_);
    loadings_ = arena.take<Lanes>(n_components_ * n_);
    inverse_norms_ = arena.take<Lanes>(n_components_);
    weights_ = arena.take<Lanes>(larger(q_, n_components_));
    cross_ = arena.take<Lanes>(2 * q_ * q_);
  }

  void start(const Lanes* residuals) {
    for (int64_t i = 0; i < q_ * n_ && simpls_; ++i) own_guide_[i] = residuals[i];
    guide_ = simpls_ ? own_guide_ : residuals;
  }

  // Returns how much the choice magnifies rounding errors.
  Lanes choose(Lanes* direction) {
    for (int64_t j = 0; j < q_; ++j)
      dots(guide_, q_, weighted(guide_ + j * n_), n_, cross_ + j * q_);
    const Lanes magnification = leading_eigenvector(cross_, cross_ + q_ * q_, q_, weights_);
    clear(direction, n_);
    subtract(direction, guide_, q_, weights_, n_, direction);
    return magnification;
  }

  void deflate(int64_t a, const Lanes* loading) {
    if (!simpls_) return;
    Lanes* v = loadings_ + a * n_;
    for (int64_t i = 0; i < n_; ++i) v[i] = loading[i];
    for (int pass = 0; pass < 2 && a > 0; ++pass) {
      dots(loadings_, a, weighted(v), n_, weights_);
      for (int64_t b = 0; b < a; ++b) weights_[b] *= inverse_norms_[b];
      subtract(v, loadings_, a, weights_, n_, v);
    }
    const Lanes* probe = weighted(v);
    inverse_norms_[a] = quotient_or_zero(Lanes{} + 1, dot(v, probe, n_));
    dots(own_guide_, q_, probe, n_, weights_);
    for (int64_t j = 0; j < q_; ++j) {
      const Lanes share = weights_[j] * inverse_norms_[a];
      subtract(own_guide_ + j * n_, v, 1, &share, n_, own_guide_ + j * n_);
    }
  }

 private:
  // u'weighted(v) is the inner product of u and v as vectors over the columns of X.
  const Lanes* weighted(const Lanes* v) {
    if (!dual_) return v;
    gram_.multiply(v, product_);
    return product_;
  }

  ReducedGram& gram_;
  int64_t n_;
  int64_t q_;
  int64_t n_components_;
  bool dual_;
  bool simpls_;
  const Lanes* guide_ = nullptr;
  Lanes* own_guide_ = nullptr;
  Lanes* product_ = nullptr;
  Lanes* loadings_ = nullptr;
  Lanes* inverse_norms_ = nullptr;
  Lanes* weights_ = nullptr;
  Lanes* cross_ = nullptr;
};

// Component a has the direction d[a] = e[a] - sum of overlaps[a][b] * d[b], where e[a] is the
// residual before it, or the steered blend of the residuals. Only e[a] and t[a] = M d[a] are
// stored. Each is made orthogonal to all earlier ones, since on spectra a short recurrence loses
// that within a few steps.
class RemovalSolver {
 public:
  RemovalSolver(const RemovalRequest& request, const PlsBasis& basis, Scratch scratch,
                double* errors)
      : basis_(basis),
        errors_out_(errors),
        n_components_(request.n_components),
        fewest_(request.fewest_components),
        q_(basis.n_targets),
        n_((basis.rank + kBlock - 1) / kBlock * kBlock),
        gram_(request, basis, n_),
        steering_(request, basis, gram_, n_) {
    Arena::place(scratch, [this](Arena& arena) {
      gram_.lay_out(arena);
      steering_.lay_out(arena);
      directions_ = arena.take<Lanes>(n_components_ * n_);
      products_ = arena.take<Lanes>(n_components_ * n_);
      residuals_ = arena.take<Lanes>(q_ * n_);
      overlaps_ = arena.take<Lanes>(n_components_ * n_components_);
      inverse_norms_ = arena.take<Lanes>(n_components_);
      steps_ = arena.take<Lanes>(n_components_ * q_);
      weights_ = arena.take<Lanes>(n_components_);
      rounding_ = arena.take<Lanes>(n_components_);
    });
    gram_.start();
  }

  void score(int64_t first, int64_t n_lanes, RemovalScore* out) {
    gram_.set_candidates(first, n_lanes);
    extract_components();
    const int64_t n_counts = n_components_ - fewest_ + 1;
    for (int64_t count = fewest_; count <= n_components_; ++count) {
      Lanes total{};
      for (int64_t j = 0; j < q_; ++j) total += basis_.target_weights[j] * held_out_error(count, j);
      for (int lane = 0; lane < n_lanes; ++lane) {
        out[(first + lane) * n_counts + count - fewest_] = {total[lane],
                                                            rounding_[count - 1][lane]};
      }
    }
  }

 private:
  // With one target, the residuals before component a are its direction e[a].
  [[nodiscard]] Lanes* residuals_before(int64_t a) const {
    return q_ == 1 ? directions_ + a * n_ : residuals_;
  }

  void start_residuals() {
    for (int64_t j = 0; j < q_; ++j) {
      Lanes* residual = residuals_before(0) + j * n_;
      clear(residual + basis_.rank, n_ - basis_.rank);
      for (int64_t i = 0; i < basis_.rank; ++i)
        residual[i] = Lanes{} + basis_.start[j * basis_.rank + i];
      if (!basis_.dual) gram_.remove_columns(residual, residual);
    }
    if (q_ > 1) steering_.start(residuals_);
  }

  struct Norms {
    Lanes direction;  // e'e
    Lanes product;    // t't in the dual form, and t'e in the primal one
  };

  // With one target, this is where the last component's step is taken.
  BC_INLINE Block direction_block(int64_t a, int64_t first) const {
    const bool steps = q_ == 1 && a > 0;
    auto e = Block::read(first, n_, directions_ + (steps ? a - 1 : a) * n_);
    if (steps) {
      e.subtract(products_ + (a - 1) * n_, 1, steps_ + a - 1);
      e.write(directions_ + a * n_);
    }
    return e;
  }

  // Sets t[a] and its overlaps, and leaves in its steps the residuals' products with t (dual) or
  // with e (primal). Each loop needs the sums of the one before it.
  template <bool kDual>
  Norms make_product(int64_t a) {
    const Lanes* e = directions_ + a * n_;
    Lanes* t = products_ + a * n_;
    Lanes* overlaps = overlaps_ + a * n_components_;
    Lanes* steps = steps_ + a * q_;
    Norms norms{};
    clear(overlaps, a);
    clear(steps, q_);
    gram_.forget_probe();
    for (int64_t i = 0; i < n_; i += kBlock) {
      const Block block = direction_block(a, i);
      norms.direction += block.squared_norm();
      if constexpr (kDual) {
        gram_.add_probe(block);
      } else {
        block.add_dots(products_, a, overlaps);
        block.add_dots(residuals_before(a), q_, steps);
      }
    }
    for (int64_t i = 0; i < n_; i += kBlock) {
      Block block = gram_.whole_product(e, i);
      if constexpr (kDual) {
        gram_.remove_columns(block);
        block.add_dots(products_, a, overlaps);
      } else {
        gram_.add_probe(block);
      }
      block.write(t);
    }
    for (int64_t b = 0; b < a; ++b) overlaps[b] *= inverse_norms_[b];
    for (int64_t i = 0; i < n_; i += kBlock) {
      auto block = Block::read(i, n_, t);
      if constexpr (!kDual) gram_.remove_columns(block);
      block.subtract(products_, a, overlaps);
      block.write(t);
      if constexpr (kDual) {
        norms.product += block.squared_norm();
        block.add_dots(residuals_before(a), q_, steps);
      } else {
        block.add_dots(e, 1, &norms.product);
      }
    }
    return norms;
  }

  void extract_components() {
    const bool dual = basis_.dual;
    start_residuals();
    Lanes rounding{};
    // X'Y is known only to eps times its norm before any removal, as if the solution were this big.
    Lanes solution_size = Lanes{} + basis_.start_size;
    auto going = Lanes{} == 0;
    for (int64_t a = 0; a < n_components_; ++a) {
      const Lanes* t = products_ + a * n_;
      Lanes* steps = steps_ + a * q_;
      const Lanes magnification = q_ > 1 ? steering_.choose(directions_ + a * n_) : Lanes{} + 1;
      const auto [ee, norm] = dual ? make_product<true>(a) : make_product<false>(a);
      const Lanes left = q_ == 1 ? ee : dot(residuals_, residuals_, q_ * n_);
      const Lanes inverse_norm = 1 / norm;
      const auto was_going = going;
      going &= left > basis_.negligible;
      inverse_norms_[a] = going ? inverse_norm : Lanes{};

      Lanes squared_steps{};
      for (int64_t j = 0; j < q_; ++j) {
        steps[j] *= inverse_norms_[a];
        squared_steps += steps[j] * steps[j];
      }
      if (q_ > 1 && a + 1 < n_components_) {
        for (int64_t j = 0; j < q_; ++j)
          subtract(residuals_ + j * n_, t, 1, steps + j, n_, residuals_ + j * n_);
        steering_.deflate(a, t);
      }

      // An error of eps * |T| in M is magnified by the length of the normalised direction. It acts
      // on the residuals in the dual form, and on the solution so far in the primal one. A primal
      // residual may look negligible only beside a removed column, so its last test counts too.
      solution_size += square_root(squared_steps * ee);
      const Lanes error = magnification * square_root(ee * inverse_norm) *
                          (dual ? square_root(left) : solution_size);
      rounding += (dual ? going : was_going) ? error : Lanes{};
      rounding_[a] = rounding * basis_.rounding_unit;
    }
  }

  // Takes the place of the residuals, which are no longer needed.
  const Lanes* solution_of(int64_t count, int64_t target) {
    for (int64_t a = 0; a < count; ++a) weights_[a] = -steps_[a * q_ + target];
    for (int64_t a = count - 1; a > 0; --a) {
      for (int64_t b = 0; b < a; ++b) weights_[b] -= overlaps_[a * n_components_ + b] * weights_[a];
    }
    gram_.forget_probe();
    for (int64_t i = 0; i < n_; i += kBlock) {
      auto block = Block::of(i, n_, [](int64_t /*i*/) { return Lanes{}; });
      block.subtract(directions_, count, weights_);
      block.write(residuals_);
      if (basis_.dual) gram_.add_probe(block);
    }
    return residuals_;
  }

  // Over the kRows held-out rows that end at `end`, or the last `n_new` of them.
  template <int kRows>
  BC_INLINE Lanes squared_error(const Lanes* solution, const double* truth, int64_t end,
                                int64_t n_new) const {
    auto errors = BlockOf<kRows>::of(end - kRows, basis_.n_test,
                                     [truth](int64_t row) { return truth[row] - Lanes{}; });
    if (kRows == 1 && basis_.n_test == 1) {
      errors.at[0] -= weighted_sum(basis_.predictor, solution, basis_.rank);
    } else {
      errors.subtract(basis_.predictor, basis_.rank, solution);
    }
    if (basis_.dual) gram_.correct_predictions(errors);
    if (errors_out_ != nullptr) {
#pragma GCC unroll 12
      for (int row = 0; row < kRows; ++row) errors_out_[end - kRows + row] = errors.at[row][0];
    }
#pragma GCC unroll 12
    for (int row = 0; row < kRows; ++row)
      errors.at[row] = row < kRows - n_new ? Lanes{} : errors.at[row];
    return errors.squared_norm();
  }

  // Fewer rows than a block take as long, since each sum waits for its last term.
  Lanes held_out_error(int64_t count, int64_t target) {
    const int64_t n_test = basis_.n_test;
    const Lanes* solution = solution_of(count, target);
    const double* truth = basis_.test_targets + target * n_test;
    Lanes sum{};
    for (int64_t done = 0, end = 0; done < n_test; done = end) {
      const int64_t left = n_test - done;
      if (n_test >= 12 && left > 8) {
        end = smaller(done + 12, n_test);
        sum += squared_error<12>(solution, truth, end, end - done);
      } else if (n_test >= 4) {
        end = smaller(done + 4, n_test);
        sum += squared_error<4>(solution, truth, end, end - done);
      } else {
        end = done + 1;
        sum += squared_error<1>(solution, truth, end, 1);
      }
    }
    return sum;
  }

  const PlsBasis& basis_;
  double* errors_out_;
  int64_t n_components_;
  int64_t fewest_;
  int64_t q_;
  int64_t n_;  // the rank, padded with zeros to whole blocks
  ReducedGram gram_;
  Steering steering_;
  Lanes* directions_ = nullptr;
  Lanes* products_ = nullptr;
  Lanes* residuals_ = nullptr;
  Lanes* overlaps_ = nullptr;
  Lanes* inverse_norms_ = nullptr;
  Lanes* steps_ = nullptr;
  Lanes* weights_ = nullptr;
  Lanes* rounding_ = nullptr;
};

}  // namespace

void score_removals(const RemovalRequest& request, const PlsBasis& basis, Scratch scratch,
                    RemovalScore* out, double* errors) {
  constexpr int64_t kCount = kLanes<Lanes>;
  RemovalSolver solver(request, basis, scratch, errors);
  for (int64_t first = 0; first < request.n_candidates; first += kCount) {
    solver.score(first, smaller(kCount, request.n_candidates - first), out);
  }
}

}  // namespace bc::BC_TARGET
