#include "regression/newton.h"

#include <numeric>
#include <stdexcept>

namespace lowtensor {
namespace {

double dot(const double* a, const double* b, Index size) {
  return std::inner_product(a, a + size, b, 0.0);
}

// How much longer Newton's step is than Gauss-Newton's, along a direction of relative bend
// `value`. Near a saddle or a weak component the quadratic is not to be trusted, so it is bounded.
double newton_gain(double value) {
  return 1 / std::clamp(std::abs(1 - value), 0.15, value > 1 ? 0.5 : 3.0);
}

void add_to_diagonal(Matrix<double>& square, double value) {
  for (Index i = 0; i < square.rows(); ++i) square(i, i) += value;
}

}  // namespace

Matrix<double> Local::penalised_score(const Chart& chart) const {
  Matrix<double> open = penalty_score(model.point, penalty);
  for (Index i = 0; i < open.rows(); ++i) open(i, 0) = score(i, 0) - ridge * open(i, 0);
  return chart.to_open().times(open, true);
}

Matrix<double> Local::with_penalty(View<const double> sum, double weight,
                                   const Chart& chart) const {
  Matrix<double> open(sum);
  for (Index i = 0; i < open.size(); ++i) open.data()[i] += weight * penalty.data()[i];
  return chart.to_open().around(open, true, threads);
}

Matrix<double> Local::bend(const Chart& chart) const {
  const PenalisedResidual penalised(residual, model.point, metric, ridge);
  return residual_hessian(penalised.tensor(), model.point, chart, gram.rows, threads);
}

double largest_diagonal(const Matrix<double>& square) {
  double largest = 1e-100;
  for (Index i = 0; i < square.rows(); ++i) largest = std::max(largest, square(i, i));
  return largest;
}

Matrix<double> safe_cholesky(const Matrix<double>& square, double floor, int threads) {
  for (int attempt = 0; attempt < 6; ++attempt, floor *= 100) {
    Matrix<double> factor = square;
    add_to_diagonal(factor, floor);
    if (cholesky(factor, threads)) return factor;
  }
  throw std::runtime_error("The fit's sums are not valid: values overflowed, or it is damaged.");
}

Eigenpairs<double> relative_bend(const Matrix<double>& factor, const Chart& chart,
                                 const Matrix<double>& bend, const Matrix<double>& start,
                                 Index steps) {
  const Index size = factor.rows();
  Matrix<double> basis(size, std::min(steps, size));
  Matrix<double> images(size, basis.cols());
  Matrix<double> next = start;
  Index count = 0;
  for (; count < basis.cols(); ++count) {
    const double before = dot(next.data(), next.data(), size);
    for (Index j = 0; j < count; ++j) {
      const double overlap = dot(basis.column(j), next.data(), size);
      for (Index i = 0; i < size; ++i) next(i, 0) -= overlap * basis(i, j);
    }
    const double after = dot(next.data(), next.data(), size);
    if (!(after > 1e-12 * before)) break;
    for (double& value : next) value /= std::sqrt(after);
    std::copy(next.begin(), next.end(), basis.column(count));
    triangular_solve(factor, next.view(), true);
    next = chart.to_open().times(product(bend, chart.to_open().times(next, false)), true);
    triangular_solve(factor, next.view());
    std::copy(next.begin(), next.end(), images.column(count));
  }
  if (count == 0) return {};
  const View<double> used = basis.view().columns(0, count);
  auto pairs = hermitian_eigen(product(adjoint(used), images.view().columns(0, count)));
  pairs.vectors = product(used, pairs.vectors);
  return pairs;
}

Step take_step(const Local& local, double damping) {
  const Chart chart = local.chart();
  Matrix<double> gram = local.with_penalty(local.gram, local.ridge, chart);
  const Index size = gram.rows();
  double trace = 0;
  for (Index i = 0; i < size; ++i) trace += gram(i, i);
  add_to_diagonal(gram, damping * trace / static_cast<double>(size));
  const Matrix<double> factor = safe_cholesky(gram, 1e-12 * largest_diagonal(gram), local.threads);

  const Matrix<double> score = local.penalised_score(chart);
  Matrix<double> step = score;
  triangular_solve(factor, step.view());
  if (local.residual.values != nullptr) {
    const auto pairs = relative_bend(factor, chart, local.bend(chart), step, 10);
    for (Index j = 0; j < pairs.vectors.cols(); ++j) {
      const double* direction = pairs.vectors.column(j);
      const double more = (newton_gain(pairs.values[j]) - 1) * dot(direction, step.data(), size);
      for (Index i = 0; i < size; ++i) step(i, 0) += more * direction[i];
    }
  }
  triangular_solve(factor, step.view(), true);

  Step result{local.model, dot(step.data(), score.data(), size)};
  if (!std::isfinite(result.decrement)) {
    throw std::runtime_error("The fit's sums are not finite: values overflowed, or it is damaged.");
  }
  result.model.point = chart.retract(step.data());
  const double* change = step.data() + chart.offsets().back();
  for (double& scalar : result.model.scalars) scalar += *change++;
  return result;
}

}  // namespace lowtensor
