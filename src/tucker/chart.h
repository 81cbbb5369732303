// Coordinates on the tensors of one Tucker rank, near a point.
//
// A tangent vector is dG x_all U_j + sum_k V_k x_k W_k x_{j != k} U_j, where V_k is the core with
// the singular values of its unfolding k set to one. Sums over observations are kept in the
// "open" coordinates vec(dG), vec(W_1), ..., vec(W_K), scalars, which one pass gives and which do
// not shrink with a weak component. The chart removes their redundancy, by keeping W_k orthogonal
// to U_k, and turns them to the core's principal axes. Its coordinates are orthonormal.
#pragma once

#include "tucker/algebra.h"

namespace lowtensor {

// A separable inner product: <A, B> is the plain one of A and B times roots[k]' along each mode.
// When roots[k] roots[k]' is the covariance of mode k, it is the covariance of <X, A> and <X, B>.
struct Metric {
  Factors roots;  // lower triangular

  // A factor, to and from the basis in which the inner product is the plain one.
  Matrix<double> to_plain(const Matrix<double>& factor, Index mode) const;
  Matrix<double> from_plain(Matrix<double> factor, Index mode) const;
  // The inverse of a root, which whitens observations along its mode.
  Matrix<double> whitener(Index mode) const;
};

// By whichever library is faster at that size. Not for use inside a parallel region.
Eigenpairs<double> symmetric_eigen(const Matrix<double>& a);

// V_k for each mode.
std::vector<Tensor> unit_cores(const Tensor& core);

// Columns that complete orthonormal ones to a basis.
Matrix<double> complement_of(const Matrix<double>& basis);

Matrix<double> join_columns(View<const double> left, View<const double> right);

// Adds `from` to the block of `to` that starts at `corner`, as far as it fits.
void add_block(const Tensor& from, const Shape& corner, Tensor& to);

// A block-diagonal matrix whose blocks are Kronecker products, the first factor fastest.
struct BlockMap {
  std::vector<Factors> blocks;

  // This matrix, or its transpose, times x.
  Matrix<double> times(View<const double> x, bool transposed, int threads = 1) const;
  // The same on both sides of a symmetric x.
  Matrix<double> around(View<const double> x, bool transposed, int threads = 1) const;
};

class Chart {
 public:
  // The factors of `point` must be orthonormal in `metric`.
  Chart(const Tucker& point, const Metric& metric, Index scalar_count);

  // Where each mode's coordinates start, followed by where the scalars do.
  const std::vector<Index>& offsets() const { return offsets_; }
  // The core on its principal axes.
  const Tensor& core() const { return core_; }
  // From the chart's coordinates to open ones.
  const BlockMap& to_open() const { return to_open_; }
  // From the chart's coordinates to changes in the core, the factors and the scalars.
  BlockMap to_parameters() const;
  // (G_k G_k')^(-1/2), which turns W_k into the change in factor k.
  Matrix<double> inverse_scale(Index mode) const;

  // The tensor of the same rank nearest to the point plus a tangent vector. Its factors are turned
  // to match the point's, so that open coordinates keep their meaning.
  Tucker retract(const double* step) const;

 private:
  Matrix<double> scaled_axes(Index mode) const;

  const Metric& metric_;
  Factors bases_;        // the factors, in the plain basis
  Factors complements_;  // likewise
  Factors axes_;         // left singular vectors of the core's unfoldings
  std::vector<std::vector<double>> singular_values_;
  std::vector<Tensor> unit_cores_;  // on the principal axes
  Tensor core_;
  std::vector<Index> offsets_;
  BlockMap to_open_;
};

}  // namespace lowtensor
