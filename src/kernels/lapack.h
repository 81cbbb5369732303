// Large factorisations through Armadillo and R's LAPACK, for double and Complex. From about 100
// rows they beat those of dense.h, but they must not be called inside a parallel region.
#pragma once

#include "kernels/dense.h"

namespace lowtensor {

// Reads the lower triangle.
template <class T>
Eigenpairs<T> large_hermitian_eigen(const Matrix<T>& a);

template <class T>
Svd<T> large_svd(const Matrix<T>& a, Vectors vectors = Vectors::thin);

}  // namespace lowtensor
