// Singular value decompositions by way of the Gram matrix, which puts most of the work in the
// dispatched product. Both routines win back the accuracy that squaring loses.
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <random>
#include <stdexcept>

#include "kernels/dense.h"

namespace lowtensor {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

template <class T>
double norm(View<const T> a) {
  double squares = 0;
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) squares += std::norm(a(i, j));
  }
  return std::sqrt(squares);
}

template <class T>
void scale_column(Matrix<T>& a, Index col, T factor) {
  for (Index i = 0; i < a.rows(); ++i) a(i, col) *= factor;
}

template <class T>
Matrix<T> gram_of_columns(const Matrix<T>& a) {
  Matrix<T> result(a.cols(), a.cols());
  gram(adjoint(a), result);
  return result;
}

// Runs `decompose` on a copy of `a` that is at least as tall as wide, with entries near one.
template <class T, class Decompose>
Svd<T> on_standard_form(const Matrix<T>& a, Decompose decompose) {
  double largest = std::numeric_limits<double>::min();
  for (const T value : a) {
    largest = std::max({largest, std::abs(std::real(value)), std::abs(std::imag(value))});
  }
  const double shrink = std::ldexp(1.0, -std::ilogb(largest));
  const bool wide = a.rows() < a.cols();
  const Operand<T> source = wide ? adjoint(a) : Operand(a);
  Matrix<T> tall(source.rows(), source.cols());
  for (Index j = 0; j < tall.cols(); ++j) {
    for (Index i = 0; i < tall.rows(); ++i) tall(i, j) = source(i, j) * shrink;
  }
  Svd<T> parts = decompose(tall);
  for (double& value : parts.values) value /= shrink;
  if (wide) std::swap(parts.u, parts.v);
  return parts;
}

template <class T>
void sort_triplets(Svd<T>& parts) {
  if (std::is_sorted(parts.values.rbegin(), parts.values.rend())) return;
  std::vector<Index> order(parts.values.size());
  std::iota(order.begin(), order.end(), 0);
  const Svd<T> old = parts;
  std::stable_sort(order.begin(), order.end(),
                   [&](Index i, Index j) { return old.values[i] > old.values[j]; });
  for (Index j = 0; j < parts.v.cols(); ++j) {
    parts.values[j] = old.values[order[j]];
    std::copy_n(old.u.column(order[j]), old.u.rows(), parts.u.column(j));
    std::copy_n(old.v.column(order[j]), old.v.rows(), parts.v.column(j));
  }
}

template <class T>
void rotate_columns(Matrix<T>& a, Index first, const Matrix<T>& rotation) {
  const View<T> columns = a.view().columns(first, rotation.rows());
  multiply(Matrix<T>(columns), rotation, columns);
}

// With V the eigenvectors of a'a and a V = Q R, row i of R is diagonal up to eps s_1^2 / s_i. That
// is rounding for the strong components. The weak ones' block of R is decomposed in its turn,
// unless it is under `negligible`.
template <class T>
Svd<T> tall_svd(const Matrix<T>& a, Index left_cols, double negligible) {
  constexpr double weak_share = 1e-2;
  const Index size = a.cols();
  Svd<T> parts{{}, std::vector<double>(size), hermitian_eigen(gram_of_columns(a)).vectors};
  const Matrix<T> rotated = product(a, parts.v);
  parts.u = orthonormal_basis(rotated, left_cols);
  for (Index j = 0; j < size; ++j) {
    T diagonal = 0;
    for (Index i = 0; i < a.rows(); ++i) diagonal += conjugate(parts.u(i, j)) * rotated(i, j);
    parts.values[j] = std::abs(diagonal);
    if (parts.values[j] > 0) scale_column(parts.u, j, diagonal / parts.values[j]);
  }
  Index strong = 1;
  while (strong < size && parts.values[strong] > weak_share * parts.values[0]) ++strong;
  const Index weak = size - strong;
  if (weak > 1) {
    const Matrix<T> block = product(adjoint(parts.u.view().columns(strong, weak)),
                                    rotated.view().columns(strong, weak));
    negligible = std::max(negligible, 16 * epsilon * parts.values[0]);
    if (norm(block.view()) > negligible) {
      const Svd<T> inner = tall_svd(block, weak, negligible);
      std::copy(inner.values.begin(), inner.values.end(), parts.values.begin() + strong);
      rotate_columns(parts.u, strong, inner.u);
      rotate_columns(parts.v, strong, inner.v);
    }
  }
  sort_triplets(parts);
  return parts;
}

// Makes a column of `basis` a unit vector orthogonal to those before it, and returns the length
// that it had once orthogonal. If that is under `negligible`, a new direction is taken.
template <class T>
double extend_basis(Matrix<T>& basis, Index col, double negligible, std::minstd_rand& random) {
  const View<T> earlier = basis.view().columns(0, col);
  const View<T> next = basis.view().columns(col, 1);
  for (int pass = 0; pass < 2; ++pass) {
    multiply(earlier, product(adjoint(earlier), next), next, -1, 1);
  }
  const double length = norm<T>(next);
  if (length > negligible) {
    scale_column(basis, col, T(1 / length));
    return length;
  }
  for (Index i = 0; i < next.rows; ++i) next(i, 0) = static_cast<double>(random() % 2001) - 1000;
  extend_basis(basis, col, 0, random);
  return 0;
}

// The leading eigenvectors of a positive semidefinite matrix by Lanczos steps, if they converge.
template <class T>
std::optional<Matrix<T>> lanczos_vectors(const Matrix<T>& a, Index rank) {
  const Index most = a.rows() * 2 / 3;
  const double negligible = 16 * epsilon * norm(a.view());
  std::minstd_rand random;
  Matrix<T> basis(a.rows(), most + 1);
  Matrix<double> tridiagonal(most + 1, most);
  extend_basis(basis, 0, negligible, random);
  for (Index size = 1, checkpoint = 2 * rank + 8; size <= most; ++size) {
    const Index last = size - 1;
    multiply(a, basis.view().columns(last, 1), basis.view().columns(size, 1));
    for (Index i = 0; i < a.rows(); ++i) {
      tridiagonal(last, last) += std::real(conjugate(basis(i, last)) * basis(i, size));
    }
    tridiagonal(size, last) = extend_basis(basis, size, negligible, random);
    if (size < checkpoint && size < most) continue;
    checkpoint = size * 3 / 2;

    const auto ritz = hermitian_eigen(Matrix<double>(tridiagonal.view().block(0, 0, size, size)));
    const double tolerance = std::max(negligible, 1e-12 * ritz.values[rank - 1]);
    if (tridiagonal(size, last) * norm(ritz.vectors.view().block(last, 0, 1, rank)) <= tolerance) {
      Matrix<T> weights(size, rank);
      std::copy_n(ritz.vectors.data(), weights.size(), weights.data());
      return product(basis.view().columns(0, size), weights);
    }
  }
  return std::nullopt;
}

// Lanczos steps can miss a copy of a repeated value, and the Gram matrix hides tiny ones. So the
// triplets must satisfy a v = s u, and what they leave must have no larger singular value.
template <class T>
bool are_leading(const Matrix<T>& a, const Svd<T>& parts) {
  const double rounding = 1e-11 * parts.values.front();
  Matrix<T> scaled = parts.u;
  for (Index j = 0; j < scaled.cols(); ++j) scale_column(scaled, j, T(parts.values[j]));
  Matrix<T> rest = a;
  multiply(scaled, adjoint(parts.v), rest, -1, 1);
  if (norm<T>(product(rest, parts.v).view()) > rounding) return false;

  const double bound = parts.values.back() + rounding;
  if (norm<T>(rest.view()) <= bound) return true;
  Matrix<T> margin = Matrix<T>::identity(a.cols());
  gram_lower(adjoint(rest), margin, -1, bound * bound);
  return cholesky(margin);
}

template <class T>
Svd<T> tall_truncated_svd(const Matrix<T>& a, Index rank) {
  if (a.cols() >= 6 * rank + 24) {
    if (const auto vectors = lanczos_vectors(gram_of_columns(a), rank)) {
      const Matrix<T> basis = orthonormal_basis(product(a, *vectors), rank);
      Svd<T> small = tall_svd(product(adjoint(a), basis), rank, 0);
      Svd<T> parts{product(basis, small.v), std::move(small.values), std::move(small.u)};
      if (are_leading(a, parts)) return parts;
    }
  }
  const Svd<T> all = tall_svd(a, a.cols(), 0);
  return {leading_columns(all.u, rank),
          {all.values.begin(), all.values.begin() + rank},
          leading_columns(all.v, rank)};
}

}  // namespace

template <class T>
Svd<T> svd(const Matrix<T>& a, Vectors vectors) {
  if (a.size() == 0) return {Matrix<T>(a.rows(), 0), {}, Matrix<T>(a.cols(), 0)};
  Svd<T> parts = on_standard_form(a, [&](const Matrix<T>& tall) {
    return tall_svd(tall, vectors == Vectors::full ? tall.rows() : tall.cols(), 0);
  });
  if (vectors == Vectors::none) parts.u = parts.v = {};
  return parts;
}

template <class T>
Svd<T> truncated_svd(const Matrix<T>& a, Index rank) {
  if (rank < 1 || rank > std::min(a.rows(), a.cols())) {
    throw std::invalid_argument("The rank must be between 1 and the matrix's smaller side.");
  }
  return on_standard_form(a, [&](const Matrix<T>& tall) { return tall_truncated_svd(tall, rank); });
}

template Svd<double> svd(const Matrix<double>&, Vectors);
template Svd<Complex> svd(const Matrix<Complex>&, Vectors);
template Svd<double> truncated_svd(const Matrix<double>&, Index);
template Svd<Complex> truncated_svd(const Matrix<Complex>&, Index);

}  // namespace lowtensor
