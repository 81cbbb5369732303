#include "tubal/spectrum.h"

#include <cmath>

namespace lowtensor {

// The storage is left unset, so that its pages are first touched by the threads that fill them.
Spectrum::Spectrum(ArrayShape shape)
    : shape_(shape),
      transform_(TubeTransform::fourier(shape.depth)),
      values_(new double[shape.rows * shape.cols * shape.depth * (shape.complex ? 2 : 1)]) {}

Spectrum::Spectrum(ArrayShape shape, const double* values, int threads) : Spectrum(shape) {
  const View<double> real = coefficients(0);
  if (!shape.complex) {
    transform_.forward({values, real.rows, real.cols}, real, threads);
    return;
  }
  for (const Index part : {0, 1}) {
    const View<double> tubes = coefficients(part);
    for (Index i = 0; i < tubes.rows * tubes.cols; ++i) tubes.data[i] = values[2 * i + part];
    transform_.forward(tubes, tubes, threads);
  }
  combine_parts(true, threads);
}

void Spectrum::write(double* values, int threads) && {
  const View<double> real = coefficients(0);
  if (!shape_.complex) {
    transform_.inverse(real, {values, real.rows, real.cols}, threads);
    return;
  }
  combine_parts(false, threads);
  for (const Index part : {0, 1}) {
    const View<double> tubes = coefficients(part);
    transform_.inverse(tubes, tubes, threads);
    for (Index i = 0; i < tubes.rows * tubes.cols; ++i) values[2 * i + part] = tubes.data[i];
  }
}

View<double> Spectrum::coefficients(Index part) const {
  const Index tubes = shape_.rows * shape_.cols;
  return {values_.get() + part * tubes * shape_.depth, tubes, shape_.depth};
}

// For x = a + ib, X_k = A_k + i B_k takes the place of A_k, and X_-k = conj(A_k) + i conj(B_k)
// that of B_k.
void Spectrum::combine_parts(bool forward, int threads) {
  parallel_for((shape_.depth - 1) / 2, threads, [&](Index task, int /*worker*/) {
    const Planes first = planes(task + 1);
    const Planes second = planes(shape_.depth - task - 1);
    for (Index i = 0; i < shape_.rows * shape_.cols; ++i) {
      const Complex p(first.real.data[i], first.imag.data[i]);
      const Complex q(second.real.data[i], second.imag.data[i]);
      const auto turn = [](Complex z) { return Complex(-z.imag(), z.real()); };
      const Complex x = forward ? p + turn(q) : (p + std::conj(q)) / 2.0;
      const Complex y = forward ? std::conj(p - turn(q)) : turn(std::conj(q) - p) / 2.0;
      first.real.data[i] = x.real();
      first.imag.data[i] = x.imag();
      second.real.data[i] = y.real();
      second.imag.data[i] = y.imag();
    }
  });
}

Spectrum::Planes Spectrum::planes(Index k) const {
  const bool mirrored = 2 * k > shape_.depth;
  const TubeTransform::Slice slice = transform_.slices()[mirrored ? shape_.depth - k : k];
  const auto plane = [&](Index part, Index column) {
    return View<double>(coefficients(part).column(column), shape_.rows, shape_.cols);
  };
  const double weight = std::sqrt((slice.complex ? 2.0 : 1.0) / static_cast<double>(shape_.depth));
  const Index part = mirrored ? 1 : 0;
  if (slice.complex) return {plane(part, slice.column), plane(part, slice.column + 1), weight};
  return {plane(0, slice.column), shape_.complex ? plane(1, slice.column) : View<double>(), weight};
}

Matrix<Complex> Spectrum::slice(Index k) const {
  const Planes from = planes(k);
  const double scale = 1 / from.weight;
  Matrix<Complex> result(shape_.rows, shape_.cols);
  for (Index i = 0; i < result.size(); ++i) {
    result.data()[i] = scale * Complex(from.real.data[i], from.complex() ? from.imag.data[i] : 0);
  }
  return result;
}

void Spectrum::set_slice(Index k, View<const Complex> values) {
  const Planes to = planes(k);
  for (Index j = 0; j < shape_.cols; ++j) {
    for (Index i = 0; i < shape_.rows; ++i) {
      to.real(i, j) = to.weight * values(i, j).real();
      if (to.complex()) to.imag(i, j) = to.weight * values(i, j).imag();
    }
  }
}

}  // namespace lowtensor
