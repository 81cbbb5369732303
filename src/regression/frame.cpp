#include "regression/frame.h"

#include <iterator>
#include <numeric>
#include <stdexcept>

namespace lowtensor {
namespace {

constexpr double least_shrinkage = 0.02;  // of a correlation matrix, towards the identity
constexpr double usual_tail_ratio = 3;    // of one slice's kurtosis to another's

std::vector<double> slice_sums(const Tensor& x, Index mode) {
  const Index before = volume(x.dim, 0, mode);
  std::vector<double> sums(x.dim[mode]);
  for (Index run = 0; run < x.size() / before; ++run) {
    const double* values = x.data() + run * before;
    sums[run % x.dim[mode]] += std::accumulate(values, values + before, 0.0);
  }
  return sums;
}

// Divides each slice by its root mean square, which is returned. A slice of zeros counts as
// typical. `squares` holds each entry's mean square, and stands for the observations.
std::vector<double> equalise_slices(Tensor& squares, Index mode) {
  const Index before = volume(squares.dim, 0, mode);
  const Index length = squares.dim[mode];
  std::vector<double> scales = slice_sums(squares, mode);
  const Index slice_size = squares.size() / length;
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
  for (Index run = 0; run < squares.size() / before; ++run) {
    const double factor = 1 / (scales[run % length] * scales[run % length]);
    for (Index j = 0; j < before; ++j) squares.values[j + run * before] *= factor;
  }
  return scales;
}

// Brings the slices of stacked arrays of shape `dim` to one scale, and returns their old scales.
std::vector<std::vector<double>> standardise_slices(Tensor& x, const Shape& dim) {
  const Index entries = volume(dim);
  const Index count = x.dim.back();
  Tensor squares(dim);
  for (const double* array = x.data(); array < x.data() + x.size(); array += entries) {
    for (Index i = 0; i < entries; ++i) squares.values[i] += array[i] * array[i];
  }
  for (double& square : squares.values) square /= static_cast<double>(count);
  std::vector<double> factors = squares.values;
  std::vector<std::vector<double>> scales;
  for (const Index length : dim) scales.emplace_back(length, 1.0);
  for (Index turn = 0; turn < 2 * order_of(dim); ++turn) {
    const Index k = turn % order_of(dim);
    const std::vector<double> more = equalise_slices(squares, k);
    for (Index i = 0; i < dim[k]; ++i) scales[k][i] *= more[i];
  }
  for (Index i = 0; i < entries; ++i) {
    if (factors[i] > 0) factors[i] = std::sqrt(squares.values[i] / factors[i]);
  }
  for (double* array = x.data(); array < x.data() + x.size(); array += entries) {
    for (Index i = 0; i < entries; ++i) array[i] *= factors[i];
  }
  return scales;
}

// For each mode and slice of standardised arrays, how far its kurtosis is above that of most
// slices. A slice that is nearly always constant, such as the edge of an image, will show far
// larger values than its variance suggests.
std::vector<std::vector<double>> excess_tails(const Tensor& x, const Shape& dim) {
  const Index entries = volume(dim);
  Tensor powers(dim);
  for (const double* array = x.data(); array < x.data() + x.size(); array += entries) {
    for (Index i = 0; i < entries; ++i) powers.values[i] += std::pow(array[i] * array[i], 2);
  }
  std::vector<std::vector<double>> tails;
  for (Index k = 0; k < order_of(dim); ++k) {
    std::vector<double> sums = slice_sums(powers, k);
    std::vector<double> live;
    std::copy_if(sums.begin(), sums.end(), std::back_inserter(live),
                 [](double s) { return s > 0; });
    std::sort(live.begin(), live.end());
    const double usual = live.empty() ? 1 : usual_tail_ratio * live[live.size() / 4];
    for (double& sum : sums) sum = std::max(sum / usual, 1.0);
    tails.push_back(std::move(sums));
  }
  return tails;
}

// The Cholesky factor of a mode's shrunken covariance, scaled to a mean variance of one.
Matrix<double> mode_root(const Tensor& x, Index mode, const std::vector<double>& tails,
                         int threads) {
  Matrix<double> covariance = unfolding_gram(x, mode, threads);
  const auto length = static_cast<double>(x.dim[mode]);
  double trace = 0;
  for (Index i = 0; i < x.dim[mode]; ++i) trace += covariance(i, i);
  const double fibres = static_cast<double>(x.size()) / length;
  const double shrinkage = trace > 0 ? least_shrinkage + length / (length + fibres) / 2 : 1;
  for (double& value : covariance) value *= trace > 0 ? (1 - shrinkage) * length / trace : 0;
  for (Index i = 0; i < x.dim[mode]; ++i) covariance(i, i) += shrinkage + tails[i] - 1;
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
  Shape stacked = dim;
  stacked.push_back(static_cast<Index>(sample.size()));
  Tensor x(stacked);
  for (Index j = 0; j < stacked.back(); ++j) {
    double* array = x.data() + j * volume(dim);
    std::copy_n(sample[j].dense, volume(dim), array);
    if (shift != nullptr) std::transform(array, array + volume(dim), shift, array, std::minus<>());
  }
  const std::vector<std::vector<double>> scales = standardise_slices(x, dim);
  const std::vector<std::vector<double>> tails = excess_tails(x, dim);
  Metric metric;
  for (Index k = 0; k < order_of(dim); ++k) {
    execution.poll();
    metric.roots.push_back(mode_root(x, k, tails[k], execution.threads));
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
