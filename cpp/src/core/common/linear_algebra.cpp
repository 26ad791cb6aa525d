#include "core/common/linear_algebra.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <utility>

#include "core/common/error.hpp"
#include "core/common/execution.hpp"

namespace bc {
namespace {

constexpr double kOne = 1;
constexpr double kMinusOne = -1;
constexpr double kZero = 0;
constexpr int kWorkPerColumn = 64;  // at least LAPACK's block size
constexpr int kPanel = 16;
// A symmetric matrix up to this size is reduced by one call.
constexpr int kLargestInOneCall = 1000;

// MatrixView's limit on a side keeps every size within an int.
int size(Index count) { return static_cast<int>(count); }
int leading(const Matrix& a) { return std::max(1, size(a.rows())); }

void check_info(const char* routine, int info) {
  if (info != 0)
    throw Error(BC_INTERNAL_ERROR, text("LAPACK's ", routine, " gave info ", info, "."));
}

// Calls use(first, count) on parts of [0, n) that take about a tenth of a second each.
template <class Use>
void in_parts(Index n, Index products_each, Use use) {
  constexpr Index kProducts = 2'000'000'000;
  const Index step = std::max<Index>(kProducts / std::max<Index>(products_each, 1), 32);
  for (Index first = 0; first < n; first += step) {
    checkpoint();
    use(size(first), size(std::min(step, n - first)));
  }
}

// Multiplies `c` by the first `count` of the reflectors that are packed below a diagonal.
void reflect(Eigen::Ref<Matrix> packed, const Vector& tau, int count, Use use,
             Eigen::Ref<Matrix> c) {
  constexpr int kForBlockReflector = 65 * 64;
  const int m = size(c.rows());
  const int n = size(c.cols());
  const int lda = size(packed.outerStride());
  const int ldc = size(c.outerStride());
  const int n_work = kWorkPerColumn * n + kForBlockReflector;
  const auto trans = static_cast<char>(use);
  Vector work(n_work);
  int info = 0;
  blas()->dormqr("L", &trans, &m, &n, &count, packed.data(), &lda, tau.data(), c.data(), &ldc,
                 work.data(), &n_work, &info, 1, 1);
  check_info("dormqr", info);
}

// Turns the first columns of the identity into those of Q. No later reflector acts on them.
void form_q(const Eigen::Ref<Matrix>& packed, const Vector& tau, Eigen::Ref<Matrix> identity) {
  in_parts(identity.cols(), 2 * identity.size(), [&](int first, int count) {
    reflect(packed, tau, first + count, Use::kAsIs, identity.middleCols(first, count));
  });
}

// Leaves R and the reflectors in `a`, and returns their factors.
Vector factor_qr(Matrix& a) {
  const int lda = leading(a);
  Vector tau(std::min(a.rows(), a.cols()));
  in_parts(a.cols(), a.size(), [&](int first, int count) {
    if (first > 0)
      reflect(a, tau, std::min(first, size(tau.size())), Use::kTransposed,
              a.middleCols(first, count));
    const int m = size(a.rows()) - first;
    const int block = std::min({kPanel, m, count});
    if (block < 1) return;
    Matrix factors(block, count);
    Matrix work(block, count);
    int info = 0;
    blas()->dgeqrt(&m, &count, &block, &a(first, first), &lda, factors.data(), &block, work.data(),
                   &info);
    check_info("dgeqrt", info);
    for (int j = 0; j < std::min(m, count); ++j) tau[first + j] = factors(j % block, j);
  });
  return tau;
}

// One turn of dsytrd's own loop: it reduces kPanel columns from `first` on, and updates the rest.
void reduce_panel(Matrix& a, int first, Tridiagonal& form, Vector& tau) {
  const int lda = leading(a);
  const int n = lda - first;
  const int rest = n - kPanel;
  Matrix update(n, kPanel);
  blas()->dlatrd("L", &n, &kPanel, &a(first, first), &lda, &form.off_diagonal[first], &tau[first],
                 update.data(), &n, 1);
  blas()->dsyr2k("L", "N", &rest, &kPanel, &kMinusOne, &a(first + kPanel, first), &lda,
                 &update(kPanel, 0), &n, &kOne, &a(first + kPanel, first + kPanel), &lda, 1, 1);
  form.diagonal.segment(first, kPanel) = a.diagonal().segment(first, kPanel);
}

}  // namespace

Vector product(const Matrix& a, Use use, const double* v) {
  checkpoint();
  const bool plain = use == Use::kAsIs;
  if (blas() == nullptr || a.size() == 0) {
    const Eigen::Map<const Vector> vector(v, plain ? a.cols() : a.rows());
    return plain ? Vector(a * vector) : Vector(a.transpose() * vector);
  }
  const auto trans = static_cast<char>(use);
  const int m = size(a.rows());
  const int n = size(a.cols());
  constexpr int kStep = 1;
  Vector result(plain ? m : n);
  blas()->dgemv(&trans, &m, &n, &kOne, a.data(), &m, v, &kStep, &kZero, result.data(), &kStep, 1);
  return result;
}

Matrix product(const Matrix& a, Use use_a, const Matrix& b, Use use_b) {
  const bool plain_a = use_a == Use::kAsIs;
  const bool plain_b = use_b == Use::kAsIs;
  if (plain_b && b.cols() == 1) return product(a, use_a, b.data());
  const int m = size(plain_a ? a.rows() : a.cols());
  const int k = size(plain_a ? a.cols() : a.rows());
  Matrix c(m, plain_b ? b.cols() : b.rows());
  in_parts(c.cols(), a.size(), [&](int first, int n) {
    auto part = c.middleCols(first, n);
    if (blas() == nullptr || a.size() == 0) {
      const auto times = [&](const auto& left) {
        if (plain_b) {
          part.noalias() = left * b.middleCols(first, n);
        } else {
          part.noalias() = left * b.middleRows(first, n).transpose();
        }
      };
      return plain_a ? times(a) : times(a.transpose());
    }
    const auto trans_a = static_cast<char>(use_a);
    const auto trans_b = static_cast<char>(use_b);
    const int lda = leading(a);
    const int ldb = leading(b);
    blas()->dgemm(&trans_a, &trans_b, &m, &n, &k, &kOne, a.data(), &lda,
                  plain_b ? &b(0, first) : &b(first, 0), &ldb, &kZero, part.data(), &m, 1, 1);
  });
  return c;
}

Matrix gram(const Matrix& a, Use use) {
  const bool plain = use == Use::kAsIs;
  const int n = size(plain ? a.rows() : a.cols());
  Matrix c = Matrix::Zero(n, n);
  if (n == 0) return c;
  in_parts(plain ? a.cols() : a.rows(), c.size() / 2, [&](int first, int k) {
    if (blas() != nullptr) {
      const auto trans = static_cast<char>(use);
      const int lda = leading(a);
      blas()->dsyrk("L", &trans, &n, &k, &kOne, plain ? &a(0, first) : &a(first, 0), &lda, &kOne,
                    c.data(), &n, 1, 1);
    } else if (plain) {
      c.selfadjointView<Eigen::Lower>().rankUpdate(a.middleCols(first, k));
    } else {
      c.selfadjointView<Eigen::Lower>().rankUpdate(a.middleRows(first, k).transpose());
    }
  });
  c.triangularView<Eigen::StrictlyUpper>() = c.transpose();
  return c;
}

Tridiagonal tridiagonalize(Matrix symmetric) {
  if (blas() == nullptr) {
    const Eigen::Tridiagonalization<Matrix> form(symmetric);
    return {form.matrixQ(), form.diagonal(), form.subDiagonal()};
  }
  const int n = size(symmetric.rows());
  Tridiagonal form{{}, Vector(n), Vector(n - 1)};
  Vector tau(n);
  int first = 0;
  for (; n - first > kLargestInOneCall; first += kPanel) {
    checkpoint();
    reduce_panel(symmetric, first, form, tau);
  }
  const int rest = n - first;
  const int n_work = kWorkPerColumn * n;
  Vector work(n_work);
  int info = 0;
  // dsytrd fits its panels to the room that it is told of. Small matrices want narrow ones.
  const int for_panels = std::clamp(n / 32, 8, 32) * n;
  blas()->dsytrd("L", &rest, &symmetric(first, first), &n, &form.diagonal[first],
                 form.off_diagonal.data() + first, &tau[first], work.data(), &for_panels, &info, 1);
  check_info("dsytrd", info);
  if (first > 0) {
    form.basis.setIdentity(n, n);
    form_q(symmetric.bottomRows(n - 1), tau, form.basis.bottomRightCorner(n - 1, n - 1));
    return form;
  }
  blas()->dorgtr("L", &n, symmetric.data(), &n, tau.data(), work.data(), &n_work, &info, 1);
  check_info("dorgtr", info);
  form.basis = std::move(symmetric);
  return form;
}

// The reduction keeps a matrix's first unit vector, and takes the second along its first column.
Tridiagonal tridiagonalize(const Matrix& symmetric, const Vector& first) {
  const Index n = first.size();
  Matrix bordered(n + 1, n + 1);
  bordered << 0, first.transpose(), first, symmetric;
  const Tridiagonal form = tridiagonalize(std::move(bordered));
  return {form.basis.bottomRightCorner(n, n), form.diagonal.tail(n), form.off_diagonal.tail(n - 1)};
}

Matrix triangular_factor(Matrix a) {
  if (blas() == nullptr) {
    const Eigen::HouseholderQR<Eigen::Ref<Matrix>> in_place(a);
  } else {
    factor_qr(a);
  }
  return a.topRows(std::min(a.rows(), a.cols())).triangularView<Eigen::Upper>();
}

ThinQr thin_qr(Matrix a) {
  Matrix q = Matrix::Identity(a.rows(), a.cols());
  if (blas() == nullptr) {
    q.applyOnTheLeft(Eigen::HouseholderQR<Eigen::Ref<Matrix>>(a).householderQ());
  } else {
    const Vector tau = factor_qr(a);
    form_q(a, tau, q);
  }
  return {std::move(q), a.topRows(a.cols()).triangularView<Eigen::Upper>()};
}

}  // namespace bc
