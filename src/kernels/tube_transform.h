// Orthogonal transforms along the tubes of a real array.
#pragma once

#include <memory>

#include "kernels/matrix.h"

namespace lowtensor {

// Takes real tubes to as many real coefficients, keeping their norm. Tubes are the rows of a
// matrix, so an n1 x n2 x n3 array is an (n1 n2) x n3 view, and a tile is a block of its rows.
// Make transforms on the main thread; forward() and inverse() are then safe in any thread.
class TubeTransform {
 public:
  // The columns of coefficients that make up one slice of the transformed array.
  struct Slice {
    Index column;
    bool complex;  // if so, `column` has the real parts and the next one the imaginary parts
  };

  // The half spectrum. With X = fft(x), the columns are X_0 / sqrt(n); then the real and the
  // imaginary part of X_k sqrt(2 / n) for 0 < k < n / 2; then X_(n/2) / sqrt(n) if n is even.
  static TubeTransform fourier(Index length);
  // The orthonormal DCT-II.
  static TubeTransform cosine(Index length);
  // coefficients = tubes basis, for an orthogonal `basis`.
  static TubeTransform orthogonal(Matrix<double> basis);

  Index length() const { return length_; }
  const std::vector<Slice>& slices() const { return slices_; }

  // Input and output have one shape, and may be the same memory.
  void forward(View<const double> tubes, View<double> coefficients, int threads = 1) const;
  void inverse(View<const double> coefficients, View<double> tubes, int threads = 1) const;

  // Transforms one tile of tubes.
  struct Engine;

 private:
  TubeTransform(Index length, bool paired, std::shared_ptr<const Engine> engine);
  void apply(View<const double> in, View<double> out, bool forward, int threads) const;

  Index length_;
  std::vector<Slice> slices_;
  std::shared_ptr<const Engine> engine_;
};

}  // namespace lowtensor
