// Cross-validates PLS without each of many sets of columns, one candidate per SIMD lane.
//
// One-target PLS with A components is A steps of conjugate gradients on X'X (the primal form), or
// of conjugate residuals on XX' (the dual form). With a ReducedGram a component costs O(rank),
// where a refit costs O(rows * columns). With several targets each step follows the leading
// singular vector of the deflated X'Y.
#include "kernels/lane_vectors.hpp"
#include "kernels/reduced_gram.hpp"
#include "kernels/target.hpp"

namespace bc::BC_TARGET {
namespace {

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
        n_(padded(basis.rank)),
        gram_(request, basis, n_),
        steering_(request, basis, gram_, n_) {
    Lanes* shared = nullptr;
    Arena::place(scratch, [&](Arena& arena) {
      shared = arena.take<Lanes>(n_);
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
    if (!basis.dual || q_ > 1) return;
    // The first direction is then y for every candidate.
    start_residuals();
    make_product<true>(0);
    for (int64_t i = 0; i < n_; ++i) shared[i] = products_[i];
    shared_product_ = shared;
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
      if (errors_out_ != nullptr) errors_out_ += basis_.n_test;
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
    const bool is_shared = kDual && a == 0 && shared_product_ != nullptr;
    const ReducedGram::Terms removed = gram_.terms_for(a, is_shared);
    for (int64_t i = 0; i < n_; i += kBlock) {
      const Block block = direction_block(a, i);
      norms.direction += block.squared_norm();
      if constexpr (kDual) {
        removed.add_probe(block);
      } else {
        block.add_dots(products_, a, overlaps);
        block.add_dots(residuals_before(a), q_, steps);
      }
    }
    for (int64_t i = 0; i < n_; i += kBlock) {
      Block block = is_shared ? Block::read(i, n_, shared_product_) : gram_.whole_product(e, i);
      if constexpr (kDual) {
        removed.take_from(block);
        block.add_dots(products_, a, overlaps);
      } else {
        removed.add_probe(block);
      }
      block.write(t);
    }
    for (int64_t b = 0; b < a; ++b) overlaps[b] *= inverse_norms_[b];
    for (int64_t i = 0; i < n_; i += kBlock) {
      auto block = Block::read(i, n_, t);
      if constexpr (!kDual) removed.take_from(block);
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
    if (shared_product_ == nullptr) start_residuals();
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
      if (!dual) solution_size += square_root(squared_steps * ee);
      const Lanes acted_on = dual ? left : solution_size * solution_size;
      const Lanes error = magnification * square_root(ee * inverse_norm * acted_on);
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
    if (basis_.dual) gram_.probe_solution(weights_, count);
    for (int64_t i = 0; i < n_; i += kBlock) {
      auto block = Block::of(i, n_, [](int64_t /*i*/) { return Lanes{}; });
      block.subtract(directions_, count, weights_);
      block.write(residuals_);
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
    if (basis_.dual) gram_.correct_errors(errors);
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
  const Lanes* shared_product_ = nullptr;  // the first t, but for each candidate's own columns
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
