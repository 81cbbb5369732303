#include "kernels/dense.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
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

template Matrix<double> orthonormal_basis(const Matrix<double>&, Index);
template Matrix<Complex> orthonormal_basis(const Matrix<Complex>&, Index);
template Eigenpairs<double> hermitian_eigen(const Matrix<double>&);
template Eigenpairs<Complex> hermitian_eigen(const Matrix<Complex>&);

}  // namespace lowtensor
