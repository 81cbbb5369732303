// Matrix products that are safe inside threads and do not depend on the user's BLAS.
// They are built for float, double and Complex.
#pragma once

#include <type_traits>

#include "kernels/matrix.h"

namespace lowtensor {

// A factor of a product: a matrix or a view, or its adjoint.
template <class T>
struct Operand {
  View<const T> view;
  bool adjoint = false;

  Operand(View<const T> view) : view(view) {}
  Operand(View<T> view) : view(view) {}
  Operand(const Matrix<T>& matrix) : view(matrix.view()) {}

  Index rows() const { return adjoint ? view.cols : view.rows; }
  Index cols() const { return adjoint ? view.rows : view.cols; }
  T operator()(Index row, Index col) const {
    return adjoint ? conjugate(view(col, row)) : view(row, col);
  }
};

template <class T>
Operand(View<T>) -> Operand<std::remove_const_t<T>>;

// The transpose, conjugated if complex. Nothing is copied.
template <class A>
auto adjoint(const A& matrix) {
  Operand operand(matrix);
  operand.adjoint = !operand.adjoint;
  return operand;
}

// Sets c to alpha a b + beta c. With `lower`, entries above the diagonal are left unspecified.
template <class T>
void gemm(Operand<T> a, Operand<T> b, View<T> c, double alpha, double beta, int threads,
          bool lower);

template <class A>
using ScalarOf = decltype(Operand(std::declval<const A&>())(0, 0));

// c = alpha a b + beta c. `c` must not overlap `a` or `b`, and is not read when beta is zero.
template <class A, class B>
void multiply(const A& a, const B& b, View<ScalarOf<A>> c, double alpha = 1, double beta = 0,
              int threads = 1) {
  gemm<ScalarOf<A>>(a, b, c, alpha, beta, threads, false);
}

template <class A, class B>
Matrix<ScalarOf<A>> product(const A& a, const B& b, int threads = 1) {
  Matrix<ScalarOf<A>> c{Operand(a).rows(), Operand(b).cols()};
  multiply(a, b, c, 1, 0, threads);
  return c;
}

// Makes a square matrix Hermitian from its lower triangle.
template <class T>
void mirror_lower(View<T> c);

// The lower triangle of c = alpha a a' + beta c, at half the cost of a product.
template <class A>
void gram_lower(const A& a, View<ScalarOf<A>> c, double alpha = 1, double beta = 0,
                int threads = 1) {
  gemm<ScalarOf<A>>(a, adjoint(a), c, alpha, beta, threads, true);
}

// c = alpha a a' + beta c. For a' a, pass adjoint(a).
template <class A>
void gram(const A& a, View<ScalarOf<A>> c, double alpha = 1, double beta = 0, int threads = 1) {
  gram_lower(a, c, alpha, beta, threads);
  mirror_lower(c);
}

}  // namespace lowtensor
