// Factorisations that are safe inside threads. They rest on Eigen and on gemm.h, and are compiled
// once, for double and Complex. For a large eigenproblem or SVD outside a parallel region, see
// lapack.h.
#pragma once

#include "kernels/gemm.h"

namespace lowtensor {

// a = vectors diag(values) vectors', with values falling.
template <class T>
struct Eigenpairs {
  std::vector<double> values;
  Matrix<T> vectors;
};

// a = u diag(values) v', with values falling.
template <class T>
struct Svd {
  Matrix<T> u;
  std::vector<double> values;
  Matrix<T> v;
};

enum class Vectors { none, thin, full };

// Overwrites a Hermitian matrix (its lower triangle is read) with the lower triangular L of
// a = L L'. Returns false, with `a` spoilt, if it is not positive definite.
template <class T>
bool cholesky(Matrix<T>& a, int threads = 1);

// Overwrites b with L^-1 b, or with L'^-1 b if `adjoint`.
template <class T>
void triangular_solve(const Matrix<T>& factor, View<T> b, bool adjoint = false, int threads = 1);

// Overwrites b with (L L')^-1 b.
template <class T>
void cholesky_solve(const Matrix<T>& factor, View<T> b, int threads = 1) {
  triangular_solve(factor, b, false, threads);
  triangular_solve(factor, b, true, threads);
}

// (L L')^-1.
template <class T>
Matrix<T> cholesky_inverse(const Matrix<T>& factor, int threads = 1);

// The first `cols` columns (at most a.rows()) of Q in a = Q R. They are orthonormal even when `a`
// is rank deficient; those past a.cols() complete the basis.
template <class T>
Matrix<T> orthonormal_basis(const Matrix<T>& a, Index cols);

// Reads the lower triangle.
template <class T>
Eigenpairs<T> hermitian_eigen(const Matrix<T>& a);

template <class T>
Svd<T> svd(const Matrix<T>& a, Vectors vectors = Vectors::thin);

// The `rank` leading triplets, at most min(rows, cols). Much faster than svd() when they are few.
template <class T>
Svd<T> truncated_svd(const Matrix<T>& a, Index rank);

// The pseudo-inverse from a thin SVD. Singular values up to `cutoff` count as zero.
template <class T>
Matrix<T> pseudo_inverse(const Svd<T>& parts, double cutoff) {
  Matrix<T> scaled = parts.v;
  for (Index j = 0; j < scaled.cols(); ++j) {
    const double weight = parts.values[j] > cutoff ? 1 / parts.values[j] : 0;
    for (Index i = 0; i < scaled.rows(); ++i) scaled(i, j) *= weight;
  }
  return product(scaled, adjoint(parts.u));
}

}  // namespace lowtensor
