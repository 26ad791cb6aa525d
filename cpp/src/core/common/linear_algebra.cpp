#include "core/common/linear_algebra.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <cstddef>
#include <mutex>

#include "core/common/error.hpp"

namespace bc {
namespace {

// The trailing size_t arguments are the lengths that Fortran passes beside each character
// argument. Routines written in C ignore them.
using Dgemm = void(const char*, const char*, const int*, const int*, const int*, const double*,
                   const double*, const int*, const double*, const int*, const double*, double*,
                   const int*, std::size_t, std::size_t);
using Dgemv = void(const char*, const int*, const int*, const double*, const double*, const int*,
                   const double*, const int*, const double*, double*, const int*, std::size_t);
using Dsyrk = void(const char*, const char*, const int*, const int*, const double*, const double*,
                   const int*, const double*, double*, const int*, std::size_t, std::size_t);
using Dsytrd = void(const char*, const int*, double*, const int*, double*, double*, double*,
                    double*, const int*, int*, std::size_t);
using Dorgtr = void(const char*, const int*, double*, const int*, const double*, double*,
                    const int*, int*, std::size_t);
using Dgeqrt = void(const int*, const int*, const int*, double*, const int*, double*, const int*,
                    double*, int*);

struct Routines {
  Dgemm* dgemm;
  Dgemv* dgemv;
  Dsyrk* dsyrk;
  Dsytrd* dsytrd;
  Dorgtr* dorgtr;
  Dgeqrt* dgeqrt;
  int (*get_num_threads)();
  void (*set_num_threads)(int);
};

}  // namespace

#ifdef BC_LINKED_OPENBLAS
extern "C" {
// NOLINTBEGIN(readability-identifier-naming): OpenBLAS's names
Dgemm dgemm_;
Dgemv dgemv_;
Dsyrk dsyrk_;
Dsytrd dsytrd_;
Dorgtr dorgtr_;
Dgeqrt dgeqrt_;
// NOLINTEND(readability-identifier-naming)
int openblas_get_num_threads();
void openblas_set_num_threads(int);
}
#endif

namespace {

#ifdef BC_LINKED_OPENBLAS
Routines blas{dgemm_,
              dgemv_,
              dsyrk_,
              dsytrd_,
              dorgtr_,
              dgeqrt_,
              openblas_get_num_threads,
              openblas_set_num_threads};
#else
Routines blas{};
#endif

// The thread count belongs to the whole process, so overlapping searches share one limit.
std::mutex limit_mutex;  // covers the two below
int n_limit_holders = 0;
int threads_before_limit = 1;

bool can_limit_threads() {
  return blas.get_num_threads != nullptr && blas.set_num_threads != nullptr;
}

constexpr double kOne = 1;
constexpr double kZero = 0;
constexpr int kWorkPerColumn = 64;  // at least LAPACK's block size
constexpr int kQrBlock = 16;

// MatrixView's limit on a side keeps every size within an int.
int size(Index count) { return static_cast<int>(count); }
int leading(const Matrix& a) { return std::max(1, size(a.rows())); }

void check_info(const char* routine, int info) {
  if (info != 0)
    throw Error(BC_INTERNAL_ERROR, text("LAPACK's ", routine, " gave info ", info, "."));
}

}  // namespace

SingleThreadedBlas::SingleThreadedBlas() {
  const std::lock_guard lock(limit_mutex);
  if (n_limit_holders++ > 0 || !can_limit_threads()) return;
  threads_before_limit = blas.get_num_threads();
  blas.set_num_threads(1);
}

SingleThreadedBlas::~SingleThreadedBlas() {
  const std::lock_guard lock(limit_mutex);
  if (--n_limit_holders == 0 && can_limit_threads()) blas.set_num_threads(threads_before_limit);
}

void set_blas(const bc_blas& routines) {
  blas = {reinterpret_cast<Dgemm*>(routines.dgemm),
          reinterpret_cast<Dgemv*>(routines.dgemv),
          reinterpret_cast<Dsyrk*>(routines.dsyrk),
          reinterpret_cast<Dsytrd*>(routines.dsytrd),
          reinterpret_cast<Dorgtr*>(routines.dorgtr),
          reinterpret_cast<Dgeqrt*>(routines.dgeqrt),
          routines.get_num_threads,
          routines.set_num_threads};
}

Vector product(const Matrix& a, Use use, const double* v) {
  const bool plain = use == Use::kAsIs;
  if (blas.dgemv == nullptr || a.size() == 0) {
    const Eigen::Map<const Vector> vector(v, plain ? a.cols() : a.rows());
    return plain ? Vector(a * vector) : Vector(a.transpose() * vector);
  }
  const auto trans = static_cast<char>(use);
  const int m = size(a.rows());
  const int n = size(a.cols());
  constexpr int kStep = 1;
  Vector result(plain ? m : n);
  blas.dgemv(&trans, &m, &n, &kOne, a.data(), &m, v, &kStep, &kZero, result.data(), &kStep, 1);
  return result;
}

Matrix product(const Matrix& a, Use use_a, const Matrix& b, Use use_b) {
  const bool plain_a = use_a == Use::kAsIs;
  const bool plain_b = use_b == Use::kAsIs;
  if (plain_b && b.cols() == 1) return product(a, use_a, b.data());
  if (blas.dgemm == nullptr) {
    if (plain_b) return plain_a ? Matrix(a * b) : Matrix(a.transpose() * b);
    return plain_a ? Matrix(a * b.transpose()) : Matrix(a.transpose() * b.transpose());
  }
  const int m = size(plain_a ? a.rows() : a.cols());
  const int k = size(plain_a ? a.cols() : a.rows());
  const int n = size(plain_b ? b.cols() : b.rows());
  Matrix c(m, n);
  const auto trans_a = static_cast<char>(use_a);
  const auto trans_b = static_cast<char>(use_b);
  const int lda = leading(a);
  const int ldb = leading(b);
  const int ldc = leading(c);
  blas.dgemm(&trans_a, &trans_b, &m, &n, &k, &kOne, a.data(), &lda, b.data(), &ldb, &kZero,
             c.data(), &ldc, 1, 1);
  return c;
}

Matrix gram(const Matrix& a, Use use) {
  const bool plain = use == Use::kAsIs;
  if (blas.dsyrk == nullptr) return product(a, use, a, plain ? Use::kTransposed : Use::kAsIs);
  const int n = size(plain ? a.rows() : a.cols());
  const int k = size(plain ? a.cols() : a.rows());
  Matrix c(n, n);
  const auto trans = static_cast<char>(use);
  const int lda = leading(a);
  const int ldc = leading(c);
  blas.dsyrk("L", &trans, &n, &k, &kOne, a.data(), &lda, &kZero, c.data(), &ldc, 1, 1);
  c.triangularView<Eigen::StrictlyUpper>() = c.transpose();
  return c;
}

Tridiagonal tridiagonalize(Matrix symmetric) {
  if (blas.dsytrd == nullptr || blas.dorgtr == nullptr) {
    const Eigen::Tridiagonalization<Matrix> form(symmetric);
    return {form.matrixQ(), form.diagonal(), form.subDiagonal()};
  }
  const int n = size(symmetric.rows());
  const int n_work = kWorkPerColumn * n;
  Vector diagonal(n);
  Vector off_diagonal(n - 1);
  Vector tau(n);
  Vector work(n_work);
  int info = 0;
  blas.dsytrd("L", &n, symmetric.data(), &n, diagonal.data(), off_diagonal.data(), tau.data(),
              work.data(), &n_work, &info, 1);
  check_info("dsytrd", info);
  blas.dorgtr("L", &n, symmetric.data(), &n, tau.data(), work.data(), &n_work, &info, 1);
  check_info("dorgtr", info);
  return {std::move(symmetric), std::move(diagonal), std::move(off_diagonal)};
}

Matrix triangular_factor(Matrix a) {
  const int m = size(a.rows());
  const int n = size(a.cols());
  if (blas.dgeqrt == nullptr) {
    const Eigen::HouseholderQR<Eigen::Ref<Matrix>> in_place(a);
  } else {
    const int block = std::min({kQrBlock, m, n});
    Matrix reflectors(block, n);
    Matrix work(block, n);
    int info = 0;
    blas.dgeqrt(&m, &n, &block, a.data(), &m, reflectors.data(), &block, work.data(), &info);
    check_info("dgeqrt", info);
  }
  return a.topRows(std::min(m, n)).triangularView<Eigen::Upper>();
}

}  // namespace bc
