#include "regression/frame.h"

#include <numeric>
#include <stdexcept>

namespace lowtensor {
namespace {

constexpr double least_shrinkage = 0.02;  // of a correlation matrix, towards the identity

// Calls visit(value, i) for each value, where i is its index along `mode`.
template <class Visit>
void for_each_along(Tensor& x, Index mode, const Visit& visit) {
  const Index before = volume(x.dim, 0, mode);
  for (double* value = x.data(); value < x.data() + x.size();) {
    for (Index i = 0; i < x.dim[mode]; ++i) {
      for (Index j = 0; j < before; ++j) visit(*value++, i);
    }
  }
}

// Divides each slice by its root mean square, which is returned. A slice of zeros counts as typical.
std::vector<double> equalise_slices(Tensor& x, Index mode) {
  std::vector<double> scales(x.dim[mode]);
  for_each_along(x, mode, [&](double value, Index i) { scales[i] += value * value; });
  const Index slice_size = x.size() / x.dim[mode];
  double log_total = 0;
  double live = 0;
  for (double& scale : scales) {
    scale = std::sqrt(scale / static_cast<double>(slice_size));
    if (!std::isfinite(scale)) throw std::invalid_argument("`x` holds values too large to square.");
    if (scale > 0) {
      log_total += std::log(scale);
      ++live;
    }
  }
  std::replace(scales.begin(), scales.end(), 0.0, std::exp(log_total / std::max(live, 1.0)));
  for_each_along(x, mode, [&](double& value, Index i) { value /= scales[i]; });
  return scales;
}

// The Cholesky factor of a mode's shrunken covariance, scaled to a mean variance of one.
Matrix<double> mode_root(const Tensor& x, Index mode, int threads) {
  Matrix<double> covariance = unfolding_gram(x, mode, threads);
  const auto length = static_cast<double>(x.dim[mode]);
  double trace = 0;
  for (Index i = 0; i < x.dim[mode]; ++i) trace += covariance(i, i);
  const double fibres = static_cast<double>(x.size()) / length;
  const double shrinkage = trace > 0 ? least_shrinkage + length / (length + fibres) / 2 : 1;
  for (double& value : covariance) value *= trace > 0 ? (1 - shrinkage) * length / trace : 0;
  for (Index i = 0; i < x.dim[mode]; ++i) covariance(i, i) += shrinkage;
  cholesky(covariance, threads);
  return covariance;
}

}  // namespace

std::vector<double> mean_array(const Rows& sample, Index entries) {
  std::vector<double> mean(entries);
  const double* first = sample.at(0).dense;
  for (const Row& row : sample) {
    for (Index i = 0; i < entries; ++i) mean[i] += row.dense[i] - first[i];
  }
  for (Index i = 0; i < entries; ++i) {
    mean[i] = first[i] + mean[i] / static_cast<double>(sample.size());
  }
  return mean;
}

// Slices are first brought to one scale, so that their units do not matter. Each mode's
// correlation is then taken with the modes before it already whitened.
Metric separable_metric(const Rows& sample, const Shape& dim, const double* shift,
                        const Execution& execution) {
  const Index entries = volume(dim);
  Shape stacked = dim;
  stacked.push_back(static_cast<Index>(sample.size()));
  Tensor x(stacked);
  for (Index j = 0; j < stacked.back(); ++j) {
    for (Index i = 0; i < entries; ++i) {
      x.values[i + j * entries] = sample[j].dense[i] - (shift != nullptr ? shift[i] : 0);
    }
  }
  std::vector<std::vector<double>> scales;
  for (const Index length : dim) scales.emplace_back(length, 1.0);
  for (Index turn = 0; turn < 2 * order_of(dim); ++turn) {
    const Index k = turn % order_of(dim);
    const std::vector<double> more = equalise_slices(x, k);
    for (Index i = 0; i < dim[k]; ++i) scales[k][i] *= more[i];
  }
  Metric metric;
  for (Index k = 0; k < order_of(dim); ++k) {
    execution.poll();
    metric.roots.push_back(mode_root(x, k, execution.threads));
    x = mode_product(x, metric.whitener(k), k, execution.threads);
    for (Index j = 0; j < dim[k]; ++j) {
      for (Index i = 0; i < dim[k]; ++i) metric.roots[k](i, j) *= i < j ? 0 : scales[k][i];
    }
  }
  const double power = std::inner_product(x.data(), x.data() + x.size(), x.data(), 0.0);
  for (double& value : metric.roots[0]) {
    value *= power > 0 ? std::sqrt(power / static_cast<double>(x.size())) : 1;
  }
  return metric;
}

}  // namespace lowtensor
