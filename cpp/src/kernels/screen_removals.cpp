// The error of one held-out row without each of many sets of columns, one candidate per SIMD lane.
//
// One-target PLS with A components is also A steps of GMRES on XX'. That keeps one set of vectors
// where score_removals keeps two, and in a basis that starts with y the first of them costs
// nothing. It does not stop where a fit is exact: the estimate of its rounding error is then huge,
// or NaN.
#include "kernels/lane_vectors.hpp"
#include "kernels/reduced_gram.hpp"
#include "kernels/target.hpp"

namespace bc::BC_TARGET {
namespace {

// Least squares on a Hessenberg matrix that arrives column by column, by Givens rotations.
class SmallProblem {
 public:
  explicit SmallProblem(int64_t size) : size_(size) {}

  void lay_out(Arena& arena) {
    columns_ = arena.take<Lanes>(size_ * size_);
    rotations_ = arena.take<Rotation>(size_);
    inverse_pivots_ = arena.take<Lanes>(size_);
  }

  // Room for the elements of column a down to the diagonal.
  [[nodiscard]] Lanes* column(int64_t a) const { return columns_ + a * size_; }

  // Returns the inverse of its pivot.
  BC_INLINE Lanes add_column(int64_t a, Lanes below_diagonal) {
    Lanes* h = column(a);
    Lanes last = h[0];
    for (int64_t b = 0; b < a; ++b) {
      const auto [cosine, sine] = rotations_[b];
      h[b] = cosine * last + sine * h[b + 1];
      last = cosine * h[b + 1] - sine * last;
    }
    inverse_pivots_[a] = 1 / square_root(last * last + below_diagonal * below_diagonal);
    rotations_[a] = {last * inverse_pivots_[a], below_diagonal * inverse_pivots_[a]};
    return inverse_pivots_[a];
  }

  // For a right-hand side of `first` and then zeros. Returns how much an error in the matrix is
  // magnified in the fitted values.
  BC_INLINE Lanes solve(double first, Lanes* x) const {
    Lanes left = Lanes{} + first;
    Lanes magnification{};
    for (int64_t a = 0; a < size_; ++a) {
      magnification += larger(left, -left) * inverse_pivots_[a];
      x[a] = rotations_[a].cosine * left;
      left *= -rotations_[a].sine;
    }
    for (int64_t a = size_ - 1; a >= 0; --a) {
      const Lanes found = x[a] * inverse_pivots_[a];
      for (int64_t b = 0; b < a; ++b) x[b] -= column(a)[b] * found;
      x[a] = found;
      magnification += larger(found, -found);
    }
    return magnification;
  }

 private:
  struct Rotation {
    Lanes cosine;
    Lanes sine;
  };

  int64_t size_;
  Lanes* columns_ = nullptr;
  Rotation* rotations_ = nullptr;
  Lanes* inverse_pivots_ = nullptr;
};

// The vectors v[a] are orthogonal, and v[0] is the first unit vector, which is not stored.
class RemovalScreen {
 public:
  RemovalScreen(const RemovalRequest& request, const PlsBasis& basis, Scratch scratch)
      : basis_(basis),
        n_components_(request.n_components),
        n_(padded(basis.rank)),
        gram_(request, basis, n_),
        problem_(n_components_) {
    Arena::place(scratch, [&](Arena& arena) {
      gram_.lay_out(arena);
      problem_.lay_out(arena);
      vectors_ = arena.take<Lanes>((n_components_ - 1) * n_);
      first_product_ = arena.take<Lanes>(n_);
      predictor_ = arena.take<double>(n_);
      inverse_norms_ = arena.take<Lanes>(n_components_);
      predictions_ = arena.take<Lanes>(n_components_);
      weights_ = arena.take<Lanes>(n_components_);
    });
    gram_.start();
    copy_padded(basis.predictor, basis.rank, predictor_, n_);
    Lanes* first_unit = vector(1);  // for now
    clear(first_unit, n_);
    first_unit[0] += 1;
    gram_.multiply(first_unit, first_product_);
    gram_.terms_for(0, false).probe_first(n_);
    inverse_norms_[0] = Lanes{} + 1;
    predictions_[0] = Lanes{} + predictor_[0];
  }

  void score(int64_t first, int64_t n_lanes, RemovalScore* out) {
    gram_.set_candidates(first, n_lanes);
    const Terms own = gram_.terms_for(0, true);
    own.probe_first(n_);
    finish_vector(1, first_product_, own);
    for (int64_t a = 1; a < n_components_ - 1; ++a) {
      multiply(a, [&](const Block& block) { block.write(vector(a + 1)); });
      finish_vector(a + 1, vector(a + 1), {predictor_, 0, vectors_, a, weights_});
    }
    const Lanes cancellation = add_last_column();
    const Lanes rounding =
        kMargin * basis_.rounding_unit * cancellation * problem_.solve(basis_.start[0], weights_);
    BlockOf<1> error{0, 1, {Lanes{} + basis_.test_targets[0]}};
    for (int64_t a = 0; a < n_components_; ++a) {
      weights_[a] *= -inverse_norms_[a];
      error.at[0] += weights_[a] * predictions_[a];
    }
    gram_.probe_solution(weights_, n_components_);
    gram_.correct_errors(error);
    const Lanes squared_error = error.squared_norm();
    for (int lane = 0; lane < n_lanes; ++lane)
      out[first + lane] = {squared_error[lane], rounding[lane]};
  }

 private:
  using Terms = ReducedGram::Terms;

  // A screen can afford to overstate its error.
  static constexpr double kMargin = 64;
  // The last squared norm goes as the fourth power of the Gram matrix, and so can underflow.
  static constexpr double kLeastWithAllDigits = 1e-290;

  [[nodiscard]] Lanes* vector(int64_t a) const { return vectors_ + (a - 1) * n_; }

  // Passes the blocks of M v[a] to `use`, and leaves its parts along v[1] to v[a] in the weights.
  template <class Use>
  BC_INLINE void multiply(int64_t a, Use use) {
    const Terms removed = gram_.terms_of(a);
    clear(weights_, a);
    for (int64_t i = 0; i < n_; i += kBlock) {
      Block block = gram_.whole_product(vector(a), i);
      removed.take_from(block);
      block.add_dots(vectors_, a, weights_);
      use(block);
    }
    for (int64_t b = 1; b <= a; ++b) {
      problem_.column(a)[b] = weights_[b - 1] * (inverse_norms_[a] * inverse_norms_[b]);
      weights_[b - 1] *= inverse_norms_[b] * inverse_norms_[b];
    }
  }

  // Sets v[a] to `product` less `parts` and less its first element, over the norm of v[a - 1].
  BC_INLINE void finish_vector(int64_t a, const Lanes* product, const Terms& parts) {
    const Terms removed = gram_.terms_for(a, false);
    const Lanes scale = inverse_norms_[a - 1];
    Lanes squared_norm{};
    Lanes prediction{};
    for (int64_t i = 0; i < n_; i += kBlock) {
      auto block = Block::read(i, n_, product);
      parts.take_from(block);
      block.multiply(scale);
      if (i == 0) {
        problem_.column(a - 1)[0] = block.at[0];
        block.at[0] = Lanes{};
      }
      squared_norm += block.squared_norm();
      block.write(vector(a));
      removed.add_probe(block);
      block.add_dots(predictor_, 1, &prediction);
    }
    const Lanes norm = square_root(squared_norm);
    inverse_norms_[a] = 1 / norm;
    predictions_[a] = prediction;
    problem_.add_column(a - 1, norm);
  }

  // No vector follows the last, so what is left of its product is found by Pythagoras. Returns how
  // much that magnifies errors.
  BC_INLINE Lanes add_last_column() {
    const int64_t a = n_components_ - 1;
    Lanes* h = problem_.column(a);
    Lanes whole{};
    multiply(a, [&](const Block& block) {
      if (block.first == 0) h[0] = block.at[0] * inverse_norms_[a];
      whole += block.squared_norm();
    });
    whole = whole > kLeastWithAllDigits ? whole * inverse_norms_[a] * inverse_norms_[a]
                                        : Lanes{} + __builtin_nan("");
    Lanes left = whole;
    for (int64_t b = 0; b <= a; ++b) left -= h[b] * h[b];
    const Lanes inverse_pivot = problem_.add_column(a, square_root(larger(left, Lanes{})));
    return whole * inverse_pivot * inverse_pivot;
  }

  const PlsBasis& basis_;
  int64_t n_components_;
  int64_t n_;
  ReducedGram gram_;
  SmallProblem problem_;
  Lanes* vectors_ = nullptr;
  Lanes* first_product_ = nullptr;  // M v[0], but for each candidate's own columns
  double* predictor_ = nullptr;
  Lanes* inverse_norms_ = nullptr;
  Lanes* predictions_ = nullptr;  // from each vector, with no column removed
  Lanes* weights_ = nullptr;
};

}  // namespace

void screen_removals(const RemovalRequest& request, const PlsBasis& basis, Scratch scratch,
                     RemovalScore* out) {
  constexpr int64_t kCount = kLanes<Lanes>;
  RemovalScreen screen(request, basis, scratch);
  for (int64_t first = 0; first < request.n_candidates; first += kCount) {
    screen.score(first, smaller(kCount, request.n_candidates - first), out);
  }
}

}  // namespace bc::BC_TARGET
