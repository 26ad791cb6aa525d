// The BLAS and LAPACK routines that are at hand, and their threads.
#pragma once

#include <cstddef>

#include "beamcore/types.h"

namespace bc {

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
using Dsyr2k = void(const char*, const char*, const int*, const int*, const double*, const double*,
                    const int*, const double*, const int*, const double*, double*, const int*,
                    std::size_t, std::size_t);
using Dlatrd = void(const char*, const int*, const int*, double*, const int*, double*, double*,
                    double*, const int*, std::size_t);
using Dormqr = void(const char*, const char*, const int*, const int*, const int*, double*,
                    const int*, const double*, double*, const int*, double*, const int*, int*,
                    std::size_t, std::size_t);

struct Routines {
  Dgemm* dgemm;
  Dgemv* dgemv;
  Dsyrk* dsyrk;
  Dsyr2k* dsyr2k;
  Dsytrd* dsytrd;
  Dlatrd* dlatrd;
  Dorgtr* dorgtr;
  Dgeqrt* dgeqrt;
  Dormqr* dormqr;
};

// Null unless there are all of them.
const Routines* blas();

void set_blas(const bc_blas& given);

// While one exists, BLAS runs on one thread. The search is already parallel, and a threaded BLAS
// would make its results depend on the thread count.
class SingleThreadedBlas {
 public:
  SingleThreadedBlas();
  ~SingleThreadedBlas();
  SingleThreadedBlas(const SingleThreadedBlas&) = delete;
  SingleThreadedBlas& operator=(const SingleThreadedBlas&) = delete;
};

}  // namespace bc
