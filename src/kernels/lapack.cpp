#include "kernels/lapack.h"

#include <RcppArmadillo.h>

#include <stdexcept>

namespace lowtensor {
namespace {

template <class T>
arma::Mat<T> to_armadillo(const Matrix<T>& a) {
  return arma::Mat<T>(a.data(), a.rows(), a.cols());
}

template <class T>
Matrix<T> from_armadillo(const arma::Mat<T>& a) {
  return Matrix<T>(View<const T>(a.memptr(), a.n_rows, a.n_cols));
}

}  // namespace

template <class T>
Eigenpairs<T> large_hermitian_eigen(const Matrix<T>& a) {
  arma::vec values;
  arma::Mat<T> vectors;
  if (!arma::eig_sym(values, vectors, arma::symmatl(to_armadillo(a)))) {
    throw std::runtime_error("An eigendecomposition failed.");
  }
  std::reverse(values.begin(), values.end());
  return {{values.begin(), values.end()}, from_armadillo<T>(arma::fliplr(vectors))};
}

template <class T>
Svd<T> large_svd(const Matrix<T>& a, Vectors vectors) {
  const arma::Mat<T> input = to_armadillo(a);
  arma::vec values;
  arma::Mat<T> u;
  arma::Mat<T> v;
  const bool solved = vectors == Vectors::none   ? arma::svd(values, input)
                      : vectors == Vectors::thin ? arma::svd_econ(u, values, v, input)
                                                 : arma::svd(u, values, v, input);
  if (!solved) throw std::runtime_error("A singular value decomposition failed.");
  return {from_armadillo(u), {values.begin(), values.end()}, from_armadillo(v)};
}

template Eigenpairs<double> large_hermitian_eigen(const Matrix<double>&);
template Eigenpairs<Complex> large_hermitian_eigen(const Matrix<Complex>&);
template Svd<double> large_svd(const Matrix<double>&, Vectors);
template Svd<Complex> large_svd(const Matrix<Complex>&, Vectors);

}  // namespace lowtensor
