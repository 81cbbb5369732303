// Dense tensors of any order, and the Tucker format. Storage is column-major, as in R, and the
// columns of an unfolding run over the other modes in rising order, the lowest fastest.
#pragma once

#include <vector>

#include "kernels/dense.h"

namespace lowtensor {

using Shape = std::vector<Index>;

// The product of dim[first], ..., dim[last - 1].
Index volume(const Shape& dim, Index first, Index last);
inline Index order_of(const Shape& dim) { return static_cast<Index>(dim.size()); }
inline Index volume(const Shape& dim) { return volume(dim, 0, order_of(dim)); }

// A window on a tensor that something else owns.
struct TensorView {
  const double* data = nullptr;
  Shape dim;
};

// Owns its values, which start at zero.
struct Tensor {
  Shape dim;
  std::vector<double> values;

  Tensor() = default;
  explicit Tensor(const Shape& dim) : dim(dim), values(volume(dim)) {}
  explicit Tensor(const TensorView& from)
      : dim(from.dim), values(from.data, from.data + volume(from.dim)) {}

  Index size() const { return static_cast<Index>(values.size()); }
  double* data() { return values.data(); }
  const double* data() const { return values.data(); }
  operator TensorView() const { return {data(), dim}; }
};

using Factors = std::vector<Matrix<double>>;

// The tensor core x_1 factors[0] x_2 factors[1] ..., where factors[k] is dim[k] x rank[k].
struct Tucker {
  Tensor core;
  Factors factors;

  Index order() const { return order_of(core.dim); }
  const Shape& rank() const { return core.dim; }
  Shape dim() const;
};

// Sets out to x x_mode matrix + beta out, where `matrix` has x.dim[mode] columns.
void mode_product(const TensorView& x, Operand<double> matrix, Index mode, double* out, double beta,
                  int threads);
Tensor mode_product(const TensorView& x, Operand<double> matrix, Index mode, int threads = 1);

Matrix<double> unfold(const TensorView& x, Index mode);

// unfold(x, mode) unfold(x, mode)', without the copy.
Matrix<double> unfolding_gram(const TensorView& x, Index mode, int threads = 1);

// x times the transpose of each factor, but for that of mode `skip`.
Tensor project(const TensorView& x, const Factors& factors, Index skip = -1, int threads = 1);

// The core times every factor but the last.
Tensor expand_leading(const Tucker& point, int threads = 1);

// Sets out, of volume(point.dim()) values, to the full tensor + beta out.
void expand(const Tucker& point, double* out, double beta = 0, int threads = 1);
Tensor expand(const Tucker& point, int threads = 1);

// The leading `count` left singular vectors of an unfolding, with its squared singular values.
// The vectors are orthonormal even where the unfolding has a lower rank.
Eigenpairs<double> leading_directions(const TensorView& x, Index mode, Index count,
                                      int threads = 1);

// The same tensor, with orthonormal factors and a core whose unfoldings have orthogonal rows of
// falling length.
Tucker orthonormalise(const Tucker& point);

// The truncated higher-order SVD (De Lathauwer, De Moor and Vandewalle).
Tucker hosvd(const TensorView& x, const Shape& rank, int threads = 1);

struct HooiLimits {
  int sweeps = 50;
  double tolerance = 1e-10;  // on the relative gain in the core's squared norm in one sweep
};

struct HooiResult {
  Tucker point;
  int sweeps = 0;
  bool converged = false;
};

// Higher-order orthogonal iteration from orthonormal factors, or from those of the HOSVD.
HooiResult hooi(const TensorView& x, Factors start, const HooiLimits& limits = {},
                const Execution& execution = {});
HooiResult hooi(const TensorView& x, const Shape& rank, const HooiLimits& limits = {},
                const Execution& execution = {});

}  // namespace lowtensor
