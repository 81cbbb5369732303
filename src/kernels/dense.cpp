#include "kernels/dense.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <stdexcept>

#include "kernels/eigen_map.h"

namespace lowtensor {
namespace {

template <class T>
EigenMatrix<T> finite_copy(const Matrix<T>& a) {
  EigenMatrix<T> copy = as_eigen(a.view());
  if (!copy.allFinite()) throw std::runtime_error("The computation overflowed.");
  return copy;
}

}  // namespace

template <class T>
Matrix<T> orthonormal_basis(const Matrix<T>& a, Index cols) {
  EigenMatrix<T> basis = EigenMatrix<T>::Identity(a.rows(), cols);
  if (a.size() > 0) {
    const Eigen::HouseholderQR<EigenMatrix<T>> qr(finite_copy(a));
    qr.householderQ().applyThisOnTheLeft(basis);
  }
  return from_eigen(basis);
}

template <class T>
Eigenpairs<T> hermitian_eigen(const Matrix<T>& a) {
  if (a.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<EigenMatrix<T>> solver(finite_copy(a));
  Eigenpairs<T> pairs{std::vector<double>(a.rows()),
                      from_eigen<T>(solver.eigenvectors().rowwise().reverse())};
  std::reverse_copy(solver.eigenvalues().data(), solver.eigenvalues().data() + a.rows(),
                    pairs.values.begin());
  return pairs;
}

template <class T>
Svd<T> svd(const Matrix<T>& a, Vectors vectors) {
  if (a.size() == 0) return {Matrix<T>(a.rows(), 0), {}, Matrix<T>(a.cols(), 0)};
  unsigned options = 0;
  if (vectors == Vectors::thin) options = Eigen::ComputeThinU | Eigen::ComputeThinV;
  if (vectors == Vectors::full) options = Eigen::ComputeFullU | Eigen::ComputeFullV;
  const Eigen::BDCSVD<EigenMatrix<T>> solver(finite_copy(a), options);
  const auto& values = solver.singularValues();
  Svd<T> parts{{}, {values.data(), values.data() + values.size()}, {}};
  if (vectors != Vectors::none) {
    parts.u = from_eigen(solver.matrixU());
    parts.v = from_eigen(solver.matrixV());
  }
  return parts;
}

template Matrix<double> orthonormal_basis(const Matrix<double>&, Index);
template Matrix<Complex> orthonormal_basis(const Matrix<Complex>&, Index);
template Eigenpairs<double> hermitian_eigen(const Matrix<double>&);
template Eigenpairs<Complex> hermitian_eigen(const Matrix<Complex>&);
template Svd<double> svd(const Matrix<double>&, Vectors);
template Svd<Complex> svd(const Matrix<Complex>&, Vectors);

}  // namespace lowtensor
