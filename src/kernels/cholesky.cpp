// Cholesky factors and triangular solves. Large ones are halved recursively, so that nearly all
// of their work is done by the dispatched product.
#include <Eigen/Cholesky>

#include "kernels/dense.h"
#include "kernels/eigen_map.h"

namespace lowtensor {
namespace {

constexpr Index leaf_size = 24;

template <class T>
void solve_lower(View<const T> factor, View<T> b, bool transposed, int threads) {
  const Index size = factor.rows;
  if (size <= leaf_size) {
    const auto mapped = as_eigen(factor);
    const auto lower = mapped.template triangularView<Eigen::Lower>();
    return transposed ? lower.adjoint().solveInPlace(as_eigen(b)) : lower.solveInPlace(as_eigen(b));
  }
  const Index half = size / 2;
  const Index rest = size - half;
  const View<const T> corner = factor.block(half, 0, rest, half);
  const View<T> top = b.block(0, 0, half, b.cols);
  const View<T> bottom = b.block(half, 0, rest, b.cols);
  if (transposed) {
    solve_lower(factor.block(half, half, rest, rest), bottom, true, threads);
    multiply(adjoint(corner), bottom, top, -1, 1, threads);
    solve_lower(factor.block(0, 0, half, half), top, true, threads);
  } else {
    solve_lower(factor.block(0, 0, half, half), top, false, threads);
    multiply(corner, top, bottom, -1, 1, threads);
    solve_lower(factor.block(half, half, rest, rest), bottom, false, threads);
  }
}

template <class T>
bool factor_lower(View<T> a, int threads) {
  if (a.rows <= leaf_size) {
    const Eigen::LLT<EigenMatrix<T>> leaf(as_eigen(a));
    as_eigen(a) = leaf.matrixLLT();
    return leaf.info() == Eigen::Success && leaf.matrixLLT().diagonal().allFinite();
  }
  const Index half = a.rows / 2;
  const Index rest = a.rows - half;
  const View<T> first = a.block(0, 0, half, half);
  const View<T> below = a.block(half, 0, rest, half);
  const View<T> beside = a.block(0, half, half, rest);
  const View<T> last = a.block(half, half, rest, rest);
  if (!factor_lower(first, threads)) return false;
  as_eigen(beside) = as_eigen(below).adjoint();
  solve_lower<T>(first, beside, false, threads);
  as_eigen(below) = as_eigen(beside).adjoint();
  gram_lower(below, last, -1, 1, threads);
  return factor_lower(last, threads);
}

}  // namespace

template <class T>
bool cholesky(Matrix<T>& a, int threads) {
  if (!factor_lower(a.view(), threads)) return false;
  for (Index j = 1; j < a.cols(); ++j) std::fill_n(a.column(j), j, T());
  return true;
}

template <class T>
void triangular_solve(const Matrix<T>& factor, View<T> b, bool adjoint, int threads) {
  if (factor.rows() != b.rows) throw std::invalid_argument("The shapes in a solve do not agree.");
  if (b.rows > 0 && b.cols > 0) solve_lower(factor.view(), b, adjoint, threads);
}

template <class T>
Matrix<T> cholesky_inverse(const Matrix<T>& factor, int threads) {
  constexpr Index width = 4 * leaf_size;
  const Index size = factor.rows();
  Matrix<T> inverse = Matrix<T>::identity(size);
  // From the diagonal down, a block of columns depends only on the trailing part of the factor.
  const auto solve_block = [&](Index block, int /*worker*/) {
    const Index first = block * width;
    const Index rest = size - first;
    const View<const T> trailing = factor.view().block(first, first, rest, rest);
    const View<T> columns = inverse.view().block(first, first, rest, std::min(width, rest));
    solve_lower(trailing, columns, false, 1);
    solve_lower(trailing, columns, true, 1);
  };
  parallel_for((size + width - 1) / width, threads, solve_block, Schedule::dynamic);
  mirror_lower(inverse.view());
  return inverse;
}

template bool cholesky(Matrix<double>&, int);
template bool cholesky(Matrix<Complex>&, int);
template void triangular_solve(const Matrix<double>&, View<double>, bool, int);
template void triangular_solve(const Matrix<Complex>&, View<Complex>, bool, int);
template Matrix<double> cholesky_inverse(const Matrix<double>&, int);
template Matrix<Complex> cholesky_inverse(const Matrix<Complex>&, int);

}  // namespace lowtensor
