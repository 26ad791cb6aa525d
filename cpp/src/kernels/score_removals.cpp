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
template <class Real>
class ReducedGram {
  using Lanes = LanesOf<Real>;

 public:
  ReducedGram(const RemovalRequest& request, const PlsBasis<Real>& basis, int64_t n)
      : request_(request), basis_(basis), n_(n) {}

  void lay_out(Arena& arena) {
    int64_t most = 0;
    for (int64_t c = 0; c < request_.n_candidates; ++c) most = larger(most, size_of(c));
    most += request_.n_gone;
    removed_ = arena.take<Lanes>(most * n_);
    removed_test_ = arena.take<Lanes>(basis_.dual ? most * basis_.n_test : 0);
    weights_ = arena.take<Lanes>(most);
  }

  void start() {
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

  // v -= z (z'probe) for each removed column z.
  void remove_columns(const Lanes* probe, Lanes* v) {
    dots(removed_, n_removed_, probe, n_, weights_);
    subtract(removed_, n_removed_, weights_, n_, v);
  }

  // The dual predictor is that of all columns. This takes out the removed ones' share.
  void correct_predictions(const Lanes* solution, Lanes* predictions) {
    dots(removed_, n_removed_, solution, n_, weights_);
    subtract(removed_test_, n_removed_, weights_, basis_.n_test, predictions);
  }

  void multiply(const Lanes* v, Lanes* out) {
    const int64_t last = basis_.rank - 1;
    const Real* diagonal = basis_.diagonal;
    const Real* off_diagonal = basis_.off_diagonal;
    out[n_ - 1] = Lanes{};
    Lanes from_above{};
#pragma GCC unroll 2
    for (int64_t i = 0; i < last; ++i) {
      const Lanes value = v[i];
      const Real link = off_diagonal[i];
      out[i] = from_above + diagonal[i] * value + link * v[i + 1];
      from_above = link * value;
    }
    out[last] = from_above + diagonal[last] * v[last];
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
    const auto gather = [&](const Real* matrix, int64_t length, Lanes* out) {
      constexpr int kCount = kLanes<Lanes>;
      const Real* columns[kCount];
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
    removed_[(slot + 1) * n_ - 1] = Lanes{};
    gather(basis_.columns, basis_.rank, removed_ + slot * n_);
    if (basis_.dual)
      gather(basis_.test_columns, basis_.n_test, removed_test_ + slot * basis_.n_test);
  }

  const RemovalRequest& request_;
  const PlsBasis<Real>& basis_;
  int64_t n_;
  int64_t n_removed_ = 0;
  Lanes* removed_ = nullptr;
  Lanes* removed_test_ = nullptr;
  Lanes* weights_ = nullptr;
};

// Chooses each component's direction among several targets. The deflated X'Y is the `guide`
// itself in the primal form, and X' times it in the dual form. NIPALS's guide is the residuals.
// SIMPLS (de Jong 1993) has its own, which is kept orthogonal to the earlier loadings.
template <class Real>
class Steering {
  using Lanes = LanesOf<Real>;

 public:
  Steering(const RemovalRequest& request, const PlsBasis<Real>& basis, ReducedGram<Real>& gram,
           int64_t n)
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
    for (int64_t i = 0; i < n_; ++i) direction[i] = Lanes{};
    subtract(guide_, q_, weights_, n_, direction);
    return magnification;
  }

  void deflate(int64_t a, const Lanes* loading) {
    if (!simpls_) return;
    Lanes* v = loadings_ + a * n_;
    for (int64_t i = 0; i < n_; ++i) v[i] = loading[i];
    for (int pass = 0; pass < 2 && a > 0; ++pass) {
      dots(loadings_, a, weighted(v), n_, weights_);
      for (int64_t b = 0; b < a; ++b) weights_[b] *= inverse_norms_[b];
      subtract(loadings_, a, weights_, n_, v);
    }
    const Lanes* probe = weighted(v);
    inverse_norms_[a] = quotient_or_zero(Lanes{} + 1, dot(v, probe, n_));
    dots(own_guide_, q_, probe, n_, weights_);
    for (int64_t j = 0; j < q_; ++j) {
      const Lanes share = weights_[j] * inverse_norms_[a];
      subtract_together<1>(v, &share, n_, own_guide_ + j * n_, own_guide_ + j * n_);
    }
  }

 private:
  // u'weighted(v) is the inner product of u and v as vectors over the columns of X.
  const Lanes* weighted(const Lanes* v) {
    if (!dual_) return v;
    gram_.multiply(v, product_);
    return product_;
  }

  ReducedGram<Real>& gram_;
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
template <class Real>
class RemovalSolver {
  using Lanes = LanesOf<Real>;

 public:
  RemovalSolver(const RemovalRequest& request, const PlsBasis<Real>& basis, Scratch scratch)
      : basis_(basis),
        n_components_(request.n_components),
        fewest_(request.fewest_components),
        q_(basis.n_targets),
        n_(basis.rank + basis.rank % 2),
        gram_(request, basis, n_),
        steering_(request, basis, gram_, n_) {
    Arena::place(scratch, [this](Arena& arena) {
      gram_.lay_out(arena);
      steering_.lay_out(arena);
      directions_ = arena.take<Lanes>(n_components_ * n_);
      products_ = arena.take<Lanes>(n_components_ * n_);
      residuals_ = arena.take<Lanes>(q_ * n_);
      errors_ = arena.take<Lanes>(basis_.n_test);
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
      residual[n_ - 1] = Lanes{};
      for (int64_t i = 0; i < basis_.rank; ++i)
        residual[i] = Lanes{} + basis_.start[j * basis_.rank + i];
      if (!basis_.dual) gram_.remove_columns(residual, residual);
    }
    if (q_ > 1) steering_.start(residuals_);
  }

  void extract_components() {
    const bool dual = basis_.dual;
    start_residuals();
    Lanes rounding{};
    // X'Y is known only to eps times its norm before any removal, as if the solution were this big.
    Lanes solution_size = Lanes{} + basis_.start_size;
    auto going = Lanes{} == 0;
    for (int64_t a = 0; a < n_components_; ++a) {
      Lanes* e = directions_ + a * n_;
      Lanes* t = products_ + a * n_;
      const Lanes magnification = q_ > 1 ? steering_.choose(e) : Lanes{} + 1;
      gram_.multiply(e, t);
      Lanes* overlaps = overlaps_ + a * n_components_;
      dots(products_, a, dual ? t : e, n_, overlaps);
      for (int64_t b = 0; b < a; ++b) overlaps[b] *= inverse_norms_[b];
      subtract(products_, a, overlaps, n_, t);

      const Lanes* residuals = residuals_before(a);
      const Lanes* probe = dual ? t : e;
      Lanes* steps = steps_ + a * q_;
      dots(residuals, q_, probe, n_, steps);
      const Lanes ee = q_ == 1 && !dual ? steps[0] : dot(e, e, n_);
      const Lanes left = q_ == 1 ? ee : dot(residuals, residuals, q_ * n_);
      const Lanes inverse_norm = 1 / dot(t, probe, n_);
      const auto was_going = going;
      going &= left > basis_.negligible;
      inverse_norms_[a] = going ? inverse_norm : Lanes{};

      Lanes squared_steps{};
      for (int64_t j = 0; j < q_; ++j) {
        steps[j] *= inverse_norms_[a];
        squared_steps += steps[j] * steps[j];
        if (a + 1 == n_components_) continue;
        subtract_together<1>(t, steps + j, n_, residuals + j * n_,
                             residuals_before(a + 1) + j * n_);
      }
      if (q_ > 1 && a + 1 < n_components_) steering_.deflate(a, t);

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
  const Lanes* negated_solution(int64_t count, int64_t target) {
    for (int64_t a = 0; a < count; ++a) weights_[a] = steps_[a * q_ + target];
    for (int64_t a = count - 1; a > 0; --a) {
      for (int64_t b = 0; b < a; ++b) weights_[b] -= overlaps_[a * n_components_ + b] * weights_[a];
    }
    for (int64_t i = 0; i < n_; ++i) residuals_[i] = Lanes{};
    subtract(directions_, count, weights_, n_, residuals_);
    return residuals_;
  }

  template <int kRows>
  BC_INLINE void predict_rows(const Lanes* negated, const Real* truth, int64_t first) {
    Lanes errors[kRows];
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) errors[row] = Lanes{} + truth[first + row];
    const Real* entries = basis_.predictor + first;
    for (int64_t i = 0, rank = basis_.rank; i < rank; ++i, entries += basis_.n_test) {
#pragma GCC unroll 8
      for (int row = 0; row < kRows; ++row) errors[row] += entries[row] * negated[i];
    }
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) errors_[first + row] = errors[row];
  }

  Lanes held_out_error(int64_t count, int64_t target) {
    const int64_t n_test = basis_.n_test;
    const Lanes* negated = negated_solution(count, target);
    const Real* truth = basis_.test_targets + target * n_test;
    int64_t row = 0;
    for (; row + 8 <= n_test; row += 8) predict_rows<8>(negated, truth, row);
    for (; row + 4 <= n_test; row += 4) predict_rows<4>(negated, truth, row);
    for (; row < n_test; ++row) predict_rows<1>(negated, truth, row);
    if (basis_.dual) gram_.correct_predictions(negated, errors_);
    Lanes sum{};
    for (int64_t i = 0; i < n_test; ++i) sum += errors_[i] * errors_[i];
    return sum;
  }

  const PlsBasis<Real>& basis_;
  int64_t n_components_;
  int64_t fewest_;
  int64_t q_;
  int64_t n_;  // the rank, padded with a zero to an even length
  ReducedGram<Real> gram_;
  Steering<Real> steering_;
  Lanes* directions_ = nullptr;
  Lanes* products_ = nullptr;
  Lanes* residuals_ = nullptr;
  Lanes* errors_ = nullptr;
  Lanes* overlaps_ = nullptr;
  Lanes* inverse_norms_ = nullptr;
  Lanes* steps_ = nullptr;
  Lanes* weights_ = nullptr;
  Lanes* rounding_ = nullptr;
};

template <class Real>
void score_all(const RemovalRequest& request, const PlsBasis<Real>& basis, Scratch scratch,
               RemovalScore* out) {
  constexpr int64_t kCount = kLanes<LanesOf<Real>>;
  RemovalSolver<Real> solver(request, basis, scratch);
  for (int64_t first = 0; first < request.n_candidates; first += kCount) {
    solver.score(first, smaller(kCount, request.n_candidates - first), out);
  }
}

}  // namespace

void score_removals(const RemovalRequest& request, const PlsBasis<double>& basis, Scratch scratch,
                    RemovalScore* out) {
  score_all(request, basis, scratch, out);
}

void screen_removals(const RemovalRequest& request, const PlsBasis<float>& basis, Scratch scratch,
                     RemovalScore* out) {
  score_all(request, basis, scratch, out);
}

}  // namespace bc::BC_TARGET
