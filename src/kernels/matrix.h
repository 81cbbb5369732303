// Column-major matrices with no algebra of their own, cheap enough for every file to include.
#pragma once

#include <algorithm>
#include <complex>
#include <vector>

#include "kernels/parallel.h"

namespace lowtensor {

using Complex = std::complex<double>;

template <class T>
T conjugate(T value) {
  return value;
}
inline Complex conjugate(Complex value) { return std::conj(value); }

// A window on memory that something else owns. T may be const.
template <class T>
struct View {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;  // from one column to the next

  View() = default;
  View(T* data, Index rows, Index cols) : View(data, rows, cols, rows) {}
  View(T* data, Index rows, Index cols, Index stride)
      : data(data), rows(rows), cols(cols), stride(stride) {}
  operator View<const T>() const { return {data, rows, cols, stride}; }

  T& operator()(Index row, Index col) const { return data[row + col * stride]; }
  T* column(Index col) const { return data + col * stride; }
  View block(Index row, Index col, Index height, Index width) const {
    return {data + row + col * stride, height, width, stride};
  }
  View columns(Index first, Index count) const { return block(0, first, rows, count); }
};

// Owns its values, which start at zero.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index cols) : rows_(rows), cols_(cols), values_(rows * cols) {}
  explicit Matrix(View<const T> from) : Matrix(from.rows, from.cols) {
    for (Index j = 0; j < cols_; ++j) std::copy_n(from.column(j), rows_, column(j));
  }
  static Matrix identity(Index size) {
    Matrix result(size, size);
    for (Index i = 0; i < size; ++i) result(i, i) = 1;
    return result;
  }

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index size() const { return rows_ * cols_; }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size(); }
  const T* end() const { return data() + size(); }
  T* column(Index col) { return data() + col * rows_; }
  const T* column(Index col) const { return data() + col * rows_; }
  T& operator()(Index row, Index col) { return values_[row + col * rows_]; }
  const T& operator()(Index row, Index col) const { return values_[row + col * rows_]; }

  View<T> view() { return {data(), rows_, cols_}; }
  View<const T> view() const { return {data(), rows_, cols_}; }
  operator View<T>() { return view(); }
  operator View<const T>() const { return view(); }

 private:
  Index rows_ = 0;
  Index cols_ = 0;
  std::vector<T> values_;
};

template <class T>
Matrix<T> leading_columns(const Matrix<T>& a, Index count) {
  return Matrix<T>(a.view().columns(0, count));
}

}  // namespace lowtensor
