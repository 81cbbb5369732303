#include "regression/residual.h"

#include <cstdint>
#include <numeric>

#include "tucker/gradient.h"

namespace lowtensor {
namespace {

constexpr int sweeps = 6;

// E times the transpose of each factor. A factor with no columns leaves its mode whole.
Tensor contract(const ResidualTensor& residual, const Factors& factors, int threads) {
  const auto order = static_cast<Index>(factors.size());
  Shape dim;
  Shape kept;
  for (const auto& factor : factors) {
    dim.push_back(factor.rows());
    kept.push_back(factor.cols() > 0 ? factor.cols() : factor.rows());
  }
  if (residual.entries.data == nullptr) {
    Tensor result;
    TensorView current{residual.values, dim};
    for (Index k = order - 1; k >= 0; --k) {
      if (factors[k].cols() == 0) continue;
      result = mode_product(current, adjoint(factors[k]), k, threads);
      current = result;
    }
    return current.data == residual.values ? Tensor(current) : result;
  }
  std::vector<Index> places{0};  // of the Kronecker row's values, from an entry's own place
  Shape strides(order);
  for (Index k = 0; k < order; ++k) {
    const auto known = static_cast<Index>(places.size());
    const Index stride = volume(kept, 0, k);
    for (Index c = known; c < known * factors[k].cols(); ++c) {
      places.push_back(places[c - known] + stride);
    }
    if (factors[k].cols() == 0) strides[k] = stride;
  }
  Tensor result(kept);
  std::vector<double> row(places.size());
  for (Index i = 0; i < residual.entries.cols; ++i) {
    const int* index = residual.entries.column(i);
    double* corner = result.data();
    for (Index k = 0; k < order; ++k) corner += (index[k] - 1) * strides[k];
    kronecker_row(factors, index, row.data());
    for (std::size_t c = 0; c < row.size(); ++c) corner[places[c]] += residual.values[i] * row[c];
  }
  return result;
}

Factors leaving_whole(Factors factors, std::initializer_list<Index> modes) {
  for (const Index k : modes) factors[k] = Matrix<double>(factors[k].rows(), 0);
  return factors;
}

// Adds sum over the other modes of pair[i, j, ...] core[a, b, ...] to out[(i, a), (j, b)], where i
// and a run along mode k, and j and b along the later mode l.
void add_pair_block(const Tensor& pair, const Tensor& core, Index k, Index l, double scale,
                    View<double> out) {
  const Index before = volume(core.dim, 0, k);
  const Index between = volume(core.dim, k + 1, l);
  const Index height = pair.dim[k];
  const Index width = pair.dim[l];
  for (Index cell = 0; cell < core.size(); ++cell) {
    const Index a = cell / before % core.dim[k];
    const Index outer = cell / before / core.dim[k];
    const Index b = outer / between % core.dim[l];
    const Index slab = outer % between + outer / between / core.dim[l] * between * width;
    const double* from = pair.data() + cell % before + slab * before * height;
    const double weight = scale * core.values[cell];
    for (Index j = 0; j < width; ++j, from += before * height * between) {
      double* to = &out(a * height, j + b * width);
      for (Index i = 0; i < height; ++i) to[i] += weight * from[i * before];
    }
  }
}

// The gram of an unfolding of scattered entries, without its diagonal, which is mostly noise.
Matrix<double> scattered_gram(const ResidualTensor& residual, const Shape& dim, Index mode) {
  const View<const int> entries = residual.entries;
  std::vector<std::pair<std::uint64_t, Index>> order(entries.cols);  // by fibre, then along it
  for (Index i = 0; i < entries.cols; ++i) {
    std::uint64_t key = 0;
    for (Index k = 0; k < entries.rows; ++k) key = k == mode ? key : key * dim[k] + entries(k, i);
    order[i] = {key * dim[mode] + entries(mode, i) - 1, i};
  }
  std::sort(order.begin(), order.end());
  Matrix<double> result(dim[mode], dim[mode]);
  std::vector<std::pair<Index, double>> fibre;
  for (auto next = order.begin(); next != order.end();) {
    const std::uint64_t key = next->first;
    const Index position = entries(mode, next->second) - 1;
    double value = 0;
    for (; next != order.end() && next->first == key; ++next)
      value += residual.values[next->second];
    for (const auto& [earlier, other] : fibre) result(position, earlier) += value * other;
    fibre.emplace_back(position, value);
    if (next != order.end() && next->first / dim[mode] != key / dim[mode]) fibre.clear();
  }
  mirror_lower(result.view());
  return result;
}

// The gram of each unfolding of the whitened E. The metric of entries is a multiple of the plain
// one.
Factors mode_grams(const ResidualTensor& residual, const Factors& whiteners, const Shape& dim,
                   int threads) {
  const bool dense = residual.entries.data == nullptr;
  Tensor whitened;
  TensorView current{residual.values, dim};
  for (Index k = 0; dense && k < order_of(dim); ++k) {
    whitened = mode_product(current, whiteners[k], k, threads);
    current = whitened;
  }
  Factors grams;
  for (Index k = 0; k < order_of(dim); ++k) {
    grams.push_back(dense ? unfolding_gram(whitened, k, threads)
                          : scattered_gram(residual, dim, k));
  }
  return grams;
}

// Higher-order orthogonal iteration on the whitened E, with the columns of `kept` held fixed.
Factors grow_factors(const Factors& kept, const Metric& metric, const Shape& rank,
                     const ResidualTensor& residual, const Execution& execution) {
  const Index order = order_of(rank);
  Shape dim;
  Factors whiteners;
  for (Index k = 0; k < order; ++k) {
    dim.push_back(kept[k].rows());
    whiteners.push_back(metric.whitener(k));
  }
  Factors grams = mode_grams(residual, whiteners, dim, execution.threads);
  Factors factors = kept;
  Factors free(order);  // the directions that are orthogonal to the kept ones
  for (Index k = 0; k < order; ++k) {
    if (rank[k] == kept[k].cols()) continue;
    const Matrix<double> plain = complement_of(metric.to_plain(kept[k], k));
    const auto pairs = symmetric_eigen(product(adjoint(plain), product(grams[k], plain)));
    free[k] = metric.from_plain(plain, k);
    const auto leading = pairs.vectors.view().columns(0, rank[k] - kept[k].cols());
    factors[k] = join_columns(kept[k], product(free[k], leading));
  }
  for (Index turn = 0; turn < sweeps * order; ++turn) {
    const Index k = turn % order;
    if (rank[k] == kept[k].cols()) continue;
    execution.poll();
    const Tensor partial = contract(residual, leaving_whole(factors, {k}), execution.threads);
    const auto leading =
        leading_directions(mode_product(partial, adjoint(free[k]), k), k, rank[k] - kept[k].cols());
    factors[k] = join_columns(kept[k], product(free[k], leading.vectors));
  }
  return factors;
}

}  // namespace

Matrix<double> residual_hessian(const ResidualTensor& residual, const Tucker& point,
                                const Chart& chart, Index width, int threads) {
  const std::vector<Index> offsets = parameter_offsets(point);
  Matrix<double> hessian(width, width);
  for (Index k = 0; k < point.order(); ++k) {
    const Tensor half = mode_product(point.core, chart.inverse_scale(k), k);
    for (Index l = k + 1; l < point.order(); ++l) {
      const Index rows = point.factors[k].size();
      const Index cols = point.factors[l].size();
      add_pair_block(contract(residual, leaving_whole(point.factors, {k, l}), threads),
                     mode_product(half, chart.inverse_scale(l), l), k, l, residual.scale,
                     hessian.view().block(offsets[k], offsets[l], rows, cols));
    }
  }
  for (Index j = 0; j < width; ++j) {
    for (Index i = 0; i < j; ++i) hessian(j, i) = hessian(i, j);
  }
  return hessian;
}

Resized resize_rank(const Tucker& point, const Metric& metric, const Shape& keep, const Shape& rank,
                    const ResidualTensor& residual, double step, const Execution& execution) {
  const Tucker principal = hosvd(point.core, point.rank());
  Resized result;
  Factors& factors = result.point.factors;
  for (Index k = 0; k < point.order(); ++k) {
    const Matrix<double> turned = product(point.factors[k], principal.factors[k]);
    factors.emplace_back(turned.view().columns(0, keep[k]));
  }
  const Shape corner(point.order());
  Tensor kept(keep);
  add_block(principal.core, corner, kept);
  Tensor& core = result.point.core = Tensor(rank);
  if (keep != rank) {
    factors = grow_factors(factors, metric, rank, residual, execution);
    core = contract(residual, factors, execution.threads);
    Tensor overlap(keep);
    add_block(core, corner, overlap);
    for (double& value : overlap.values) value = -value;
    add_block(overlap, corner, core);
    for (double& value : core.values) {
      value *= residual.scale;
      result.gain += value * value;
      value *= step;
    }
  }
  add_block(kept, corner, core);
  return result;
}

}  // namespace lowtensor
