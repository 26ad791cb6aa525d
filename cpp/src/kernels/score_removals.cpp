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
    removed_ = arena.take<Doubles>(most * n_);
    removed_test_ = arena.take<Doubles>(basis_.dual ? most * basis_.n_test : 0);
    weights_ = arena.take<Doubles>(most);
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
  void remove_columns(const Doubles* probe, Doubles* v) {
    dots(removed_, n_removed_, probe, n_, weights_);
    subtract(removed_, n_removed_, weights_, n_, v);
  }

  // The dual predictor is that of all columns. This takes out the removed ones' share.
  void correct_predictions(const Doubles* solution, Doubles* predictions) {
    dots(removed_, n_removed_, solution, n_, weights_);
    subtract(removed_test_, n_removed_, weights_, basis_.n_test, predictions);
  }

  void multiply(const Doubles* v, Doubles* out) {
    const int64_t last = basis_.rank - 1;
    const double* diagonal = basis_.diagonal;
    const double* off_diagonal = basis_.off_diagonal;
    out[n_ - 1] = Doubles{};
    Doubles from_above{};
#pragma GCC unroll 2
    for (int64_t i = 0; i < last; ++i) {
      const Doubles value = v[i];
      const double link = off_diagonal[i];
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
    const auto gather = [&](const double* matrix, int64_t length, Doubles* out) {
      const double* columns[kLanes<Doubles>];
      Doubles used{};
      for (int lane = 0; lane < kLanes<Doubles>; ++lane) {
        columns[lane] = matrix + larger<int64_t>(column_of(lane), 0) * length;
        used[lane] = column_of(lane) == kNoColumn ? 0 : 1;
      }
      for (int64_t i = 0; i < length; ++i) {
        Doubles values{};
#pragma GCC unroll 8
        for (int lane = 0; lane < kLanes<Doubles>; ++lane) values[lane] = columns[lane][i];
        out[i] = values * used;
      }
    };
    removed_[(slot + 1) * n_ - 1] = Doubles{};
    gather(basis_.columns, basis_.rank, removed_ + slot * n_);
    if (basis_.dual)
      gather(basis_.test_columns, basis_.n_test, removed_test_ + slot * basis_.n_test);
  }

  const RemovalRequest& request_;
  const PlsBasis& basis_;
  int64_t n_;
  int64_t n_removed_ = 0;
  Doubles* removed_ = nullptr;
  Doubles* removed_test_ = nullptr;
  Doubles* weights_ = nullptr;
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
    own_guide_ = arena.take<Doubles>(q_ * n_);
    product_ = arena.take<Doubles>(n_);
    loadings_ = arena.take<Doubles>(n_components_ * n_);
    inverse_norms_ = arena.take<Doubles>(n_components_);
    weights_ = arena.take<Doubles>(larger(q_, n_components_));
    cross_ = arena.take<Doubles>(2 * q_ * q_);
  }

  void start(const Doubles* residuals) {
    for (int64_t i = 0; i < q_ * n_ && simpls_; ++i) own_guide_[i] = residuals[i];
    guide_ = simpls_ ? own_guide_ : residuals;
  }

  // Returns how much the choice magnifies rounding errors.
  Doubles choose(Doubles* direction) {
    for (int64_t j = 0; j < q_; ++j)
      dots(guide_, q_, weighted(guide_ + j * n_), n_, cross_ + j * q_);
    const Doubles magnification = leading_eigenvector(cross_, cross_ + q_ * q_, q_, weights_);
    for (int64_t i = 0; i < n_; ++i) direction[i] = Doubles{};
    subtract(guide_, q_, weights_, n_, direction);
    return magnification;
  }

  void deflate(int64_t a, const Doubles* loading) {
    if (!simpls_) return;
    Doubles* v = loadings_ + a * n_;
    for (int64_t i = 0; i < n_; ++i) v[i] = loading[i];
    for (int pass = 0; pass < 2 && a > 0; ++pass) {
      dots(loadings_, a, weighted(v), n_, weights_);
      for (int64_t b = 0; b < a; ++b) weights_[b] *= inverse_norms_[b];
      subtract(loadings_, a, weights_, n_, v);
    }
    const Doubles* probe = weighted(v);
    inverse_norms_[a] = quotient_or_zero(Doubles{} + 1, dot(v, probe, n_));
    dots(own_guide_, q_, probe, n_, weights_);
    for (int64_t j = 0; j < q_; ++j) {
      const Doubles share = weights_[j] * inverse_norms_[a];
      subtract_together<1>(v, &share, n_, own_guide_ + j * n_, own_guide_ + j * n_);
    }
  }

 private:
  // u'weighted(v) is the inner product of u and v as vectors over the columns of X.
  const Doubles* weighted(const Doubles* v) {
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
  const Doubles* guide_ = nullptr;
  Doubles* own_guide_ = nullptr;
  Doubles* product_ = nullptr;
  Doubles* loadings_ = nullptr;
  Doubles* inverse_norms_ = nullptr;
  Doubles* weights_ = nullptr;
  Doubles* cross_ = nullptr;
};

// Component a has the direction d[a] = e[a] - sum of overlaps[a][b] * d[b], where e[a] is the
// residual before it, or the steered blend of the residuals. Only e[a] and t[a] = M d[a] are
// stored. Each is made orthogonal to all earlier ones, since on spectra a short recurrence loses
// that within a few steps.
class RemovalSolver {
 public:
  RemovalSolver(const RemovalRequest& request, const PlsBasis& basis, Scratch scratch)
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
      directions_ = arena.take<Doubles>(n_components_ * n_);
      products_ = arena.take<Doubles>(n_components_ * n_);
      residuals_ = arena.take<Doubles>(q_ * n_);
      errors_ = arena.take<Doubles>(basis_.n_test);
      overlaps_ = arena.take<Doubles>(n_components_ * n_components_);
      inverse_norms_ = arena.take<Doubles>(n_components_);
      steps_ = arena.take<Doubles>(n_components_ * q_);
      weights_ = arena.take<Doubles>(n_components_);
      rounding_ = arena.take<Doubles>(n_components_);
    });
    gram_.start();
  }

  void score(int64_t first, int64_t n_lanes, RemovalScore* out) {
    gram_.set_candidates(first, n_lanes);
    extract_components();
    const int64_t n_counts = n_components_ - fewest_ + 1;
    for (int64_t count = fewest_; count <= n_components_; ++count) {
      Doubles total{};
      for (int64_t j = 0; j < q_; ++j) total += basis_.target_weights[j] * held_out_error(count, j);
      for (int lane = 0; lane < n_lanes; ++lane) {
        out[(first + lane) * n_counts + count - fewest_] = {total[lane],
                                                            rounding_[count - 1][lane]};
      }
    }
  }

 private:
  // With one target, the residuals before component a are its direction e[a].
  [[nodiscard]] Doubles* residuals_before(int64_t a) const {
    return q_ == 1 ? directions_ + a * n_ : residuals_;
  }

  void start_residuals() {
    for (int64_t j = 0; j < q_; ++j) {
      Doubles* residual = residuals_before(0) + j * n_;
      residual[n_ - 1] = Doubles{};
      for (int64_t i = 0; i < basis_.rank; ++i)
        residual[i] = Doubles{} + basis_.start[j * basis_.rank + i];
      if (!basis_.dual) gram_.remove_columns(residual, residual);
    }
    if (q_ > 1) steering_.start(residuals_);
  }

  void extract_components() {
    const bool dual = basis_.dual;
    start_residuals();
    Doubles rounding{};
    // X'Y is known only to eps times its norm before any removal, as if the solution were this big.
    Doubles solution_size = Doubles{} + basis_.start_size;
    auto going = Doubles{} == 0;
    for (int64_t a = 0; a < n_components_; ++a) {
      Doubles* e = directions_ + a * n_;
      Doubles* t = products_ + a * n_;
      const Doubles magnification = q_ > 1 ? steering_.choose(e) : Doubles{} + 1;
      gram_.multiply(e, t);
      Doubles* overlaps = overlaps_ + a * n_components_;
      dots(products_, a, dual ? t : e, n_, overlaps);
      for (int64_t b = 0; b < a; ++b) overlaps[b] *= inverse_norms_[b];
      subtract(products_, a, overlaps, n_, t);

      const Doubles* residuals = residuals_before(a);
      const Doubles* probe = dual ? t : e;
      Doubles* steps = steps_ + a * q_;
      dots(residuals, q_, probe, n_, steps);
      const Doubles ee = q_ == 1 && !dual ? steps[0] : dot(e, e, n_);
      const Doubles left = q_ == 1 ? ee : dot(residuals, residuals, q_ * n_);
      const Doubles inverse_norm = 1 / dot(t, probe, n_);
      const auto was_going = going;
      going &= left > basis_.negligible;
      inverse_norms_[a] = going ? inverse_norm : Doubles{};

      Doubles squared_steps{};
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
      const Doubles error = magnification * square_root(ee * inverse_norm) *
                            (dual ? square_root(left) : solution_size);
      rounding += (dual ? going : was_going) ? error : Doubles{};
      rounding_[a] = rounding * basis_.rounding_unit;
    }
  }

  // Takes the place of the residuals, which are no longer needed.
  const Doubles* negated_solution(int64_t count, int64_t target) {
    for (int64_t a = 0; a < count; ++a) weights_[a] = steps_[a * q_ + target];
    for (int64_t a = count - 1; a > 0; --a) {
      for (int64_t b = 0; b < a; ++b) weights_[b] -= overlaps_[a * n_components_ + b] * weights_[a];
    }
    for (int64_t i = 0; i < n_; ++i) residuals_[i] = Doubles{};
    subtract(directions_, count, weights_, n_, residuals_);
    return residuals_;
  }

  template <int kRows>
  BC_INLINE void predict_rows(const Doubles* negated, const double* truth, int64_t first) {
    Doubles errors[kRows];
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) errors[row] = Doubles{} + truth[first + row];
    const double* entries = basis_.predictor + first;
    for (int64_t i = 0, rank = basis_.rank; i < rank; ++i, entries += basis_.n_test) {
#pragma GCC unroll 8
      for (int row = 0; row < kRows; ++row) errors[row] += entries[row] * negated[i];
    }
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) errors_[first + row] = errors[row];
  }

  Doubles held_out_error(int64_t count, int64_t target) {
    const int64_t n_test = basis_.n_test;
    const Doubles* negated = negated_solution(count, target);
    const double* truth = basis_.test_targets + target * n_test;
    int64_t row = 0;
    for (; row + 8 <= n_test; row += 8) predict_rows<8>(negated, truth, row);
    for (; row + 4 <= n_test; row += 4) predict_rows<4>(negated, truth, row);
    for (; row < n_test; ++row) predict_rows<1>(negated, truth, row);
    if (basis_.dual) gram_.correct_predictions(negated, errors_);
    Doubles sum{};
    for (int64_t i = 0; i < n_test; ++i) sum += errors_[i] * errors_[i];
    return sum;
  }

  const PlsBasis& basis_;
  int64_t n_components_;
  int64_t fewest_;
  int64_t q_;
  int64_t n_;  // the rank, padded with a zero to an even length
  ReducedGram gram_;
  Steering steering_;
  Doubles* directions_ = nullptr;
  Doubles* products_ = nullptr;
  Doubles* residuals_ = nullptr;
  Doubles* errors_ = nullptr;
  Doubles* overlaps_ = nullptr;
  Doubles* inverse_norms_ = nullptr;
  Doubles* steps_ = nullptr;
  Doubles* weights_ = nullptr;
  Doubles* rounding_ = nullptr;
};

}  // namespace

void score_removals(const RemovalRequest& request, const PlsBasis& basis, Scratch scratch,
                    RemovalScore* out) {
  RemovalSolver solver(request, basis, scratch);
  for (int64_t first = 0; first < request.n_candidates; first += kLanes<Doubles>) {
    solver.score(first, smaller<int64_t>(kLanes<Doubles>, request.n_candidates - first), out);
  }
}

}  // namespace bc::BC_TARGET
