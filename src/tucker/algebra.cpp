#include "tucker/algebra.h"

#include <numeric>
#include <stdexcept>

#include "kernels/lapack.h"

namespace lowtensor {
namespace {

constexpr Index threaded_size = 50000;  // entries that repay starting threads
constexpr Index small_unfolding = 4096;
constexpr Index lapack_rows = 100;

// A tensor seen from one mode: `count` matrices of `before` x `length`.
struct Slabs {
  const double* data;
  Index before;
  Index length;
  Index count;

  Slabs(const TensorView& x, Index mode)
      : data(x.data),
        before(volume(x.dim, 0, mode)),
        length(x.dim.at(mode)),
        count(volume(x.dim, mode + 1, order_of(x.dim))) {}
  View<const double> operator[](Index slab) const {
    return {data + slab * before * length, before, length};
  }
  // The unfolding itself, when `before` is 1.
  View<const double> flat() const { return {data, length, count}; }
};

// An unfolding's left singular vectors and squared singular values, from
// whichever factorisation is cheaper.
Eigenpairs<double> left_pairs(const TensorView& x, Index mode, int threads) {
  const Index rows = x.dim[mode];
  const Index size = volume(x.dim);
  const bool large = std::min(rows, size / rows) >= lapack_rows;
  if (size > small_unfolding && rows <= size / rows) {
    const Matrix<double> square = unfolding_gram(x, mode, threads);
    return large ? large_hermitian_eigen(square) : hermitian_eigen(square);
  }
  Svd<double> parts = large ? large_svd(unfold(x, mode)) : svd(unfold(x, mode));
  for (double& value : parts.values) value *= value;
  return {std::move(parts.values), std::move(parts.u)};
}

}  // namespace

Index volume(const Shape& dim, Index first, Index last) {
  return std::accumulate(dim.begin() + first, dim.begin() + last, Index{1}, std::multiplies<>());
}

Shape Tucker::dim() const {
  Shape shape;
  for (const Matrix<double>& factor : factors) shape.push_back(factor.rows());
  return shape;
}

void mode_product(const TensorView& x, Operand<double> matrix, Index mode, double* out, double beta,
                  int threads) {
  const Slabs slabs(x, mode);
  const Index rows = matrix.rows();
  if (slabs.before == 1) {
    return multiply(matrix, slabs.flat(), {out, rows, slabs.count}, 1, beta, threads);
  }
  const auto one_slab = [&](Index slab, int /*worker*/) {
    const View<double> target(out + slab * slabs.before * rows, slabs.before, rows);
    multiply(slabs[slab], adjoint(matrix), target, 1, beta, threads);
  };
  if (slabs.count == 1) return one_slab(0, 0);
  parallel_for(slabs.count, volume(x.dim) < threaded_size ? 1 : threads, one_slab);
}

Tensor mode_product(const TensorView& x, Operand<double> matrix, Index mode, int threads) {
  Shape dim = x.dim;
  dim.at(mode) = matrix.rows();
  Tensor result(dim);
  mode_product(x, matrix, mode, result.data(), 0, threads);
  return result;
}

Matrix<double> unfold(const TensorView& x, Index mode) {
  const Slabs slabs(x, mode);
  Matrix<double> result(slabs.length, slabs.before * slabs.count);
  for (Index slab = 0; slab < slabs.count; ++slab) {
    const View<const double> from = slabs[slab];
    for (Index i = 0; i < slabs.before; ++i) {
      double* to = result.column(slab * slabs.before + i);
      for (Index j = 0; j < slabs.length; ++j) to[j] = from(i, j);
    }
  }
  return result;
}

Matrix<double> unfolding_gram(const TensorView& x, Index mode, int threads) {
  const Slabs slabs(x, mode);
  Matrix<double> result(slabs.length, slabs.length);
  if (slabs.before == 1) {
    gram_lower(slabs.flat(), result, 1, 0, threads);
  } else {
    for (Index slab = 0; slab < slabs.count; ++slab) {
      gram_lower(adjoint(slabs[slab]), result, 1, 1, threads);
    }
  }
  mirror_lower(result.view());
  return result;
}

Tensor project(const TensorView& x, const Factors& factors, Index skip, int threads) {
  Tensor result;
  TensorView current = x;
  for (Index mode = order_of(x.dim) - 1; mode >= 0; --mode) {
    if (mode == skip) continue;
    result = mode_product(current, adjoint(factors.at(mode)), mode, threads);
    current = result;
  }
  if (current.data == x.data) result = Tensor(x);
  return result;
}

Tensor expand_leading(const Tucker& point, int threads) {
  Tensor partial = point.core;
  for (Index mode = 0; mode < point.order() - 1; ++mode) {
    partial = mode_product(partial, point.factors[mode], mode, threads);
  }
  return partial;
}

void expand(const Tucker& point, double* out, double beta, int threads) {
  const Index last = point.order() - 1;
  mode_product(expand_leading(point, threads), point.factors[last], last, out, beta, threads);
}

Tensor expand(const Tucker& point, int threads) {
  Tensor result(point.dim());
  expand(point, result.data(), 0, threads);
  return result;
}

Eigenpairs<double> leading_directions(const TensorView& x, Index mode, Index count, int threads) {
  if (count > x.dim.at(mode)) throw std::invalid_argument("A rank is above its dimension.");
  Eigenpairs<double> pairs = left_pairs(x, mode, threads);
  pairs.values.resize(count);
  for (double& value : pairs.values) value = std::max(value, 0.0);
  pairs.vectors = count <= pairs.vectors.cols()
                      ? Matrix<double>(pairs.vectors.view().columns(0, count))
                      : orthonormal_basis(pairs.vectors, count);
  return pairs;
}

Tucker orthonormalise(const Tucker& point) {
  Tucker result{point.core, {}};
  for (Index mode = 0; mode < point.order(); ++mode) {
    const Matrix<double>& factor = point.factors[mode];
    result.factors.push_back(orthonormal_basis(factor, factor.cols()));
    result.core = mode_product(result.core, product(adjoint(result.factors[mode]), factor), mode);
  }
  Tucker inner = hosvd(result.core, result.rank());
  for (Index mode = 0; mode < point.order(); ++mode) {
    inner.factors[mode] = product(result.factors[mode], inner.factors[mode]);
  }
  return inner;
}

Tucker hosvd(const TensorView& x, const Shape& rank, int threads) {
  Tucker point;
  for (Index mode = 0; mode < order_of(x.dim); ++mode) {
    point.factors.push_back(leading_directions(x, mode, rank.at(mode), threads).vectors);
  }
  point.core = project(x, point.factors, -1, threads);
  return point;
}

HooiResult hooi(const TensorView& x, Factors start, const HooiLimits& limits,
                const Execution& execution) {
  HooiResult result;
  for (double captured = 0; result.sweeps < limits.sweeps && !result.converged; ++result.sweeps) {
    execution.poll();
    const double before = captured;
    for (Index mode = 0; mode < order_of(x.dim); ++mode) {
      const Tensor partial = project(x, start, mode, execution.threads);
      Eigenpairs<double> pairs =
          leading_directions(partial, mode, start[mode].cols(), execution.threads);
      start[mode] = std::move(pairs.vectors);
      captured = std::accumulate(pairs.values.begin(), pairs.values.end(), 0.0);
    }
    result.converged = captured - before <= limits.tolerance * captured;
  }
  result.point.core = project(x, start, -1, execution.threads);
  result.point.factors = std::move(start);
  return result;
}

HooiResult hooi(const TensorView& x, const Shape& rank, const HooiLimits& limits,
                const Execution& execution) {
  return hooi(x, hosvd(x, rank, execution.threads).factors, limits, execution);
}

}  // namespace lowtensor
