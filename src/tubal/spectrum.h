// An order-3 array in the Fourier domain, where the t-product acts slice by slice.
#pragma once

#include <memory>

#include "kernels/tube_transform.h"

namespace lowtensor {

struct ArrayShape {
  Index rows;
  Index cols;
  Index depth;
  bool complex;
};

// The frontal slices of fft(x) along the tubes. A real array keeps only the first depth / 2 + 1,
// as the others are their conjugates. Real and imaginary parts lie in separate planes.
class Spectrum {
 public:
  // One slice, times `weight`. A slice that must be real has no `imag`.
  struct Planes {
    View<double> real;
    View<double> imag;
    double weight;
    bool complex() const { return imag.data != nullptr; }
  };

  // A spectrum whose slices are still to be set.
  explicit Spectrum(ArrayShape shape);
  // `values` is column-major; complex values are (real, imaginary) pairs.
  Spectrum(ArrayShape shape, const double* values, int threads);
  // The inverse transform, which uses up the spectrum.
  void write(double* values, int threads) &&;

  const ArrayShape& shape() const { return shape_; }
  Index slice_count() const { return shape_.complex ? shape_.depth : shape_.depth / 2 + 1; }
  Planes planes(Index k) const;
  Matrix<Complex> slice(Index k) const;
  // A slice that must be real takes the real part.
  void set_slice(Index k, View<const Complex> values);

 private:
  View<double> coefficients(Index part) const;
  void combine_parts(bool forward, int threads);

  ArrayShape shape_;
  TubeTransform transform_;
  std::unique_ptr<double[]> values_;
};

}  // namespace lowtensor
