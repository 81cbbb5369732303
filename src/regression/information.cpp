#include "regression/information.h"

#include <numeric>

namespace lowtensor {
namespace {

constexpr double least_information = 1e-10;  // as a share of the most
constexpr double least_hessian = 0.25;       // as a share of the gram

double trace_of(const Matrix<double>& square) {
  double total = 0;
  for (Index i = 0; i < square.rows(); ++i) total += square(i, i);
  return total;
}

// The trace of a b, for symmetric matrices.
double trace_of_product(View<const double> a, View<const double> b) {
  double total = 0;
  for (Index j = 0; j < a.cols; ++j) {
    total = std::inner_product(a.column(j), a.column(j) + a.rows, b.column(j), total);
  }
  return total;
}

Matrix<double> combine(Matrix<double> a, double weight, const Matrix<double>& b) {
  for (Index i = 0; i < a.size(); ++i) a.data()[i] = weight * a.data()[i] - b.data()[i];
  return a;
}

// The eigenvectors of a gram along which there is no information.
Matrix<double> unidentified_directions(const Matrix<double>& gram, int threads) {
  const double least = least_information * largest_diagonal(gram);
  Matrix<double> shifted = gram;
  for (Index i = 0; i < gram.rows(); ++i) shifted(i, i) -= least;
  if (cholesky(shifted, threads)) return {gram.rows(), 0};
  const Eigenpairs<double> pairs = symmetric_eigen(gram);
  const auto count = std::count_if(pairs.values.begin(), pairs.values.end(),
                                   [&](double value) { return value < least; });
  return Matrix<double>(pairs.vectors.view().columns(gram.rows() - count, count));
}

Index position_along(const Shape& dim, Index cell, Index mode) {
  return cell / volume(dim, 0, mode) % dim[mode];
}

struct SliceSize {
  double wald = 0;    // with the other parameters free, for a noise of one
  double signal = 0;  // with them held
};

SliceSize measure_slice(const Tensor& core, Index mode, Index slice, const Matrix<double>& gram,
                        const Matrix<double>& inverse) {
  std::vector<Index> cells;
  for (Index cell = 0; cell < core.size(); ++cell) {
    if (position_along(core.dim, cell, mode) == slice) cells.push_back(cell);
  }
  const auto count = static_cast<Index>(cells.size());
  Matrix<double> covariance(count, count);
  Matrix<double> values(count, 1);
  SliceSize size;
  for (Index j = 0; j < count; ++j) {
    values(j, 0) = core.values[cells[j]];
    for (Index i = 0; i < count; ++i) {
      covariance(i, j) = inverse(cells[i], cells[j]);
      size.signal += core.values[cells[i]] * gram(cells[i], cells[j]) * values(j, 0);
    }
  }
  triangular_solve(safe_cholesky(covariance, 1e-12 * largest_diagonal(covariance), 1),
                   values.view());
  size.wald = trace_of_product(values, values);
  return size;
}

}  // namespace

// The largest singular value of a noise tensor is under the sum of the roots of its lengths.
double noise_level(const Shape& dim, const Shape& rank) {
  double roots = 0;
  for (const Index length : dim) roots += std::sqrt(static_cast<double>(length - 1));
  const Index slice = volume(rank) / *std::max_element(rank.begin(), rank.end());
  return roots * roots + static_cast<double>(slice) + 8;
}

Information::Information(const Local& local)
    : local_(local),
      chart_(local.chart()),
      gram_(local.with_penalty(local.gram, local.ridge, chart_)),
      unidentified_(
          unidentified_directions(local.with_penalty(local.gram, 0, chart_), local.threads)) {
  const double largest = largest_diagonal(gram_);
  if (unidentified_.cols() > 0) gram(unidentified_, gram_, largest, 1, local.threads);
  factor_ = safe_cholesky(gram_, least_information * largest / 100, local.threads);
  inverse_ = cholesky_inverse(factor_, local.threads);
}

Matrix<double> Information::open_inverse() const {
  return chart_.to_open().around(inverse_, false, local_.threads);
}

Quality Information::quality(double least_noise) const {
  Quality quality;
  quality.free = static_cast<double>(std::max<Index>(gram_.rows() - unidentified_.cols(), 1));
  const Matrix<double> inverse = open_inverse();
  quality.effective = std::max(trace_of_product(inverse, local_.gram), 1e-3);
  quality.noise = std::max(trace_of_product(inverse, local_.meat) / quality.effective, least_noise);
  measure_components(quality);
  if (local_.residual.values != nullptr) {
    Matrix<double> start(gram_.rows(), 1);  // any vector with a part in every direction
    for (Index i = 0; i < start.rows(); ++i) start(i, 0) = std::sin(static_cast<double>(1 + i * i));
    for (const double value :
         relative_bend(factor_, chart_, local_.bend(chart_), start, 12).values) {
      quality.misfit = std::max(quality.misfit, std::abs(value));
    }
  }
  return quality;
}

// A step that turns a component by angles with squared sines s_k and s_l in two modes leaves a
// remainder of s_k s_l times its signal. All three are measured through the gram, so that
// directions in which the covariates hardly vary do not count.
void Information::measure_components(Quality& quality) const {
  const Tensor& core = chart_.core();
  const Index order = order_of(core.dim);
  const double level = quality.noise * noise_level(local_.model.point.dim(), core.dim);
  std::vector<std::vector<double>> sines(order);
  quality.strengths.resize(order);
  for (Index k = 0; k < order; ++k) {
    const Index length = (chart_.offsets()[k + 1] - chart_.offsets()[k]) / core.dim[k];
    for (Index a = 0; a < core.dim[k]; ++a) {
      const SliceSize size = measure_slice(core, k, a, gram_, inverse_);
      const Index first = chart_.offsets()[k] + a * length;
      quality.strengths[k].push_back(size.wald / level);
      double sine = 0;
      if (size.wald > supported_strength * level && length > 0) {
        sine = trace_of_product(inverse_.view().block(first, first, length, length),
                                gram_.view().block(first, first, length, length)) *
               quality.noise / size.signal;
      }
      sines[k].push_back(sine);
      quality.spread = std::max(quality.spread, sine);
    }
  }
  for (Index cell = 0; cell < core.size(); ++cell) {
    const double signal = core.values[cell] * core.values[cell] * gram_(cell, cell);
    double earlier = 0;
    for (Index k = 0; k < order; ++k) {
      const double sine = sines[k][position_along(core.dim, cell, k)];
      quality.curvature += signal * earlier * sine / (quality.noise * quality.free);
      earlier += sine;
    }
  }
}

// The Hessian is floored: along a weak component it is nearly singular, and says little.
Matrix<double> Information::inverse_hessian() const {
  const int threads = local_.threads;
  Matrix<double> bend = chart_.to_open().around(local_.bend(chart_), true, threads);
  Matrix<double> trial = combine(gram_, 1 - least_hessian, bend);
  if (cholesky(trial, threads)) {
    const double floor = 1e-14 * largest_diagonal(gram_);
    return cholesky_inverse(safe_cholesky(combine(gram_, 1, bend), floor, threads), threads);
  }
  triangular_solve(factor_, bend.view(), false, threads);
  bend = unfold({bend.data(), {bend.rows(), bend.cols()}}, 1);
  triangular_solve(factor_, bend.view(), false, threads);
  Eigenpairs<double> pairs = symmetric_eigen(bend);
  for (Index j = 0; j < bend.cols(); ++j) {
    const double root = std::sqrt(std::clamp(1 - pairs.values[j], least_hessian, 2.0));
    for (Index i = 0; i < bend.rows(); ++i) pairs.vectors(i, j) /= root;
  }
  triangular_solve(factor_, pairs.vectors.view(), true, threads);
  gram(pairs.vectors, bend, 1, 0, threads);
  return bend;
}

// The ridge's share of the meat allows for the bias that it brings.
Covariance Information::covariance(double dispersion) const {
  const int threads = local_.threads;
  const Matrix<double> bread = local_.residual.values != nullptr ? inverse_hessian() : inverse_;
  const Matrix<double> meat = local_.with_penalty(local_.meat, local_.ridge * dispersion, chart_);
  Matrix<double> sandwich(bread.rows(), bread.cols());
  gemm<double>(product(bread, meat, threads), bread, sandwich, 1, 0, threads, true);
  mirror_lower(sandwich.view());

  const BlockMap map = chart_.to_parameters();
  Covariance result{map.around(sandwich, false, threads), map.times(unidentified_, false)};
  const double typical = trace_of(sandwich) / static_cast<double>(sandwich.rows());
  for (double& value : result.unidentified) value *= std::sqrt(std::max(typical, 1e-100));
  return result;
}

}  // namespace lowtensor
