// An array of low tubal rank, held as two factors for each slice of its transform.
#pragma once

#include <random>

#include "kernels/long_vector.h"
#include "kernels/matrix.h"
#include "kernels/tube_transform.h"

namespace lowtensor {

// The real numbers in a scalar.
template <class T>
constexpr Index parts_of = std::is_same_v<std::remove_const_t<T>, Complex> ? 2 : 1;

// Transformed slice s is A^T B, with no conjugate: A is rank(s) x rows (side 0) and B is
// rank(s) x cols (side 1). Each slice has its own rank, which may be zero. All factors lie in one
// vector, with the offset last, so that an optimiser can treat them as a point.
class Factors {
 public:
  using Slice = TubeTransform::Slice;

  Factors() = default;
  // Zero factors.
  Factors(std::vector<Slice> slices, std::vector<Index> ranks, Index rows, Index cols);
  // Zero factors of other ranks, with the same offset.
  Factors with_ranks(std::vector<Index> ranks) const;

  Index slice_count() const { return static_cast<Index>(slices_.size()); }
  const Slice& slice(Index s) const { return slices_[s]; }
  // The columns of coefficients that a slice takes up: 2 if it is complex.
  Index parts(Index s) const { return slices_[s].complex ? 2 : 1; }
  const std::vector<Index>& ranks() const { return ranks_; }
  Index rank(Index s) const { return ranks_[s]; }
  Index largest_rank() const { return *std::max_element(ranks_.begin(), ranks_.end()); }
  // The real numbers in one column of a slice's factor.
  Index width(Index s) const { return parts(s) * ranks_[s]; }
  Index size(int side) const { return side == 0 ? rows_ : cols_; }

  // A constant that is added to every entry.
  double& offset() { return values_.back(); }
  double offset() const { return values_.back(); }

  LongVector& values() { return values_; }
  const LongVector& values() const { return values_; }

  // With T = double, a complex factor is seen as interleaved real and imaginary parts.
  template <class T = double>
  View<T> factor(Index s, int side) {
    return window(reinterpret_cast<T*>(values_.data() + start(s, side)), s, side);
  }
  template <class T = double>
  View<const T> factor(Index s, int side) const {
    return window(reinterpret_cast<const T*>(values_.data() + start(s, side)), s, side);
  }

  // Calls body(s, scalar) for each slice, in parallel; the scalar's type is that of the slice.
  template <class Body>
  void for_each_slice(int threads, const Body& body) const {
    const auto run = [&](Index s, int /*worker*/) {
      if (slices_[s].complex) {
        body(s, Complex());
      } else {
        body(s, 0.0);
      }
    };
    parallel_for(slice_count(), threads, run, Schedule::dynamic);
  }

 private:
  Index start(Index s, int side) const { return starts_[s] + side * width(s) * rows_; }
  template <class T>
  View<T> window(T* data, Index s, int side) const {
    return {data, parts_of<T> == 1 ? width(s) : rank(s), size(side)};
  }

  std::vector<Slice> slices_;
  std::vector<Index> ranks_;
  std::vector<Index> starts_;
  Index rows_ = 0;
  Index cols_ = 0;
  LongVector values_;
};

// Writes the block [rows, cols, ] of the array, less its offset, as (rows x cols) tubes.
void expand(const Factors& factors, const TubeTransform& transform, const std::vector<Index>& rows,
            const std::vector<Index>& cols, View<double> tubes, int threads);

template <class T>
Matrix<T> gather_columns(View<const T> from, const std::vector<Index>& columns) {
  Matrix<T> gathered(from.rows, static_cast<Index>(columns.size()));
  for (Index j = 0; j < gathered.cols(); ++j) {
    std::copy_n(from.column(columns[j]), from.rows, gathered.column(j));
  }
  return gathered;
}

// A matrix as real numbers, with the parts of a complex one interleaved.
template <class T>
View<double> real_view(Matrix<T>& matrix) {
  return {reinterpret_cast<double*>(matrix.data()), parts_of<T> * matrix.rows(), matrix.cols()};
}

template <class T>
Matrix<T> conjugated(Matrix<T> matrix) {
  for (T& value : matrix) value = conjugate(value);
  return matrix;
}

// A start for power iterations that is the same on every platform and leaves R's stream alone.
template <class T>
void fill_with_noise(View<T> matrix, Index seed) {
  std::mt19937 generator(seed);
  for (Index j = 0; j < matrix.cols; ++j) {
    for (Index i = 0; i < matrix.rows; ++i) matrix(i, j) = generator() * 0x1p-32 - 0.5;
  }
}

}  // namespace lowtensor
