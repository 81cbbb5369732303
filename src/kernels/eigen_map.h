// Shows the package's matrices to Eigen. Slow to compile: for the files behind dense.h only.
#pragma once

#include <Eigen/Core>

#include "kernels/matrix.h"

namespace lowtensor {

template <class T>
using EigenMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
auto as_eigen(View<T> view) {
  using Plain = EigenMatrix<std::remove_const_t<T>>;
  using Mapped = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;
  return Eigen::Map<Mapped, Eigen::Unaligned, Eigen::OuterStride<>>(
      view.data, view.rows, view.cols, Eigen::OuterStride<>(view.stride));
}

template <class T>
Matrix<T> from_eigen(const EigenMatrix<T>& matrix) {
  return Matrix<T>(View<const T>(matrix.data(), matrix.rows(), matrix.cols()));
}

}  // namespace lowtensor
