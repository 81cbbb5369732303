// The t-product algebra of Kilmer and Martin, on spectra.
#pragma once

#include "kernels/dense.h"
#include "tubal/spectrum.h"

namespace lowtensor {

// The spectra must be both real or both complex.
Spectrum tubal_product(const Spectrum& a, const Spectrum& b, const Execution& execution);

// The SVDs of a spectrum's slices, from which the t-SVD and its relatives are read.
class TubalSvd {
 public:
  // Keeps `rank` components of each slice; with Vectors::full, `rank` must be the smaller side.
  // Singular values up to `tolerance` times the largest count as zero.
  TubalSvd(const Spectrum& x, Index rank, Vectors vectors, double tolerance,
           const Execution& execution);

  // A column for each of the array's `depth` slices.
  Matrix<double> values() const;
  // The tubal rank: the most components that count in any slice.
  Index rank() const;

  // The factors of x = U * S * V', cut to the given sizes.
  Spectrum left(Index cols) const;
  Spectrum diagonal(Index rows, Index cols) const;
  Spectrum right(Index cols) const;
  Spectrum pseudo_inverse(const Execution& execution) const;
  // The least mu for which each row of each slice of U has squared norm at most mu rank / rows,
  // and likewise for V. Only components that count are used, as the others are arbitrary.
  double coherence() const;

 private:
  Index slice_rank(const Svd<Complex>& slice) const;
  Spectrum gather(Matrix<Complex> Svd<Complex>::*factor, Index rows, Index cols) const;

  ArrayShape shape_;
  std::vector<Svd<Complex>> slices_;
  double cutoff_ = 0;
};

}  // namespace lowtensor
