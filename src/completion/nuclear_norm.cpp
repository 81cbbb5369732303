#include "completion/nuclear_norm.h"

#include <cmath>
#include <numeric>

#include "kernels/lapack.h"

namespace lowtensor {
namespace {

constexpr double decay = 1 / 1.1;  // of the threshold, at each iteration
// From this side, LAPACK on one slice at a time beats the threads' own eigensolver.
constexpr Index lapack_side = 160;

struct Shrunk {
  double largest = 0;  // singular value, before shrinking
  Index rank = 0;
};

// With a a' = U S^2 U', the result is U (1 - threshold / S) U' a; likewise for a tall `a`.
template <class T>
Shrunk shrink(Matrix<T>& a, double threshold, int threads) {
  const bool wide = a.rows() <= a.cols();
  const Index side = std::min(a.rows(), a.cols());
  Matrix<T> filter(side, side);
  gram(wide ? Operand(a) : adjoint(a), filter, 1, 0, threads);
  Eigenpairs<T> pairs =
      side >= lapack_side ? large_hermitian_eigen(filter) : hermitian_eigen(filter);
  Shrunk result{std::sqrt(std::abs(pairs.values[0]))};
  for (Index& j = result.rank; j < side && pairs.values[j] > threshold * threshold; ++j) {
    const double root = std::sqrt(1 - threshold / std::sqrt(pairs.values[j]));
    for (Index i = 0; i < side; ++i) pairs.vectors(i, j) *= root;
  }
  if (result.rank == 0) {
    a = Matrix<T>(a.rows(), a.cols());
    return result;
  }
  gram(pairs.vectors.view().columns(0, result.rank), filter, 1, 0, threads);
  a = wide ? product(filter, a, threads) : product(a, filter, threads);
  return result;
}

// A complex slice stands for itself and its conjugate, so it is held times the root of two.
Shrunk shrink_slice(View<double> coefficients, TubeTransform::Slice slice, Index rows,
                    double threshold, int threads) {
  double* real = coefficients.column(slice.column);
  const Index cols = coefficients.rows / rows;
  if (!slice.complex) {
    Matrix<double> values(View<const double>(real, rows, cols));
    const Shrunk result = shrink(values, threshold, threads);
    std::copy(values.begin(), values.end(), real);
    return result;
  }
  double* imag = coefficients.column(slice.column + 1);
  const double weight = std::sqrt(2.0);
  Matrix<Complex> values(rows, cols);
  for (Index i = 0; i < values.size(); ++i) values.data()[i] = Complex(real[i], imag[i]) / weight;
  const Shrunk result = shrink(values, threshold, threads);
  for (Index i = 0; i < values.size(); ++i) {
    real[i] = weight * values.data()[i].real();
    imag[i] = weight * values.data()[i].imag();
  }
  return result;
}

Shrunk shrink_tubes(View<double> tubes, Index rows, const TubeTransform& transform,
                    double threshold, int threads) {
  const std::vector<TubeTransform::Slice>& slices = transform.slices();
  const bool large = std::min(rows, tubes.rows / rows) >= lapack_side;
  std::vector<Shrunk> results(slices.size());
  transform.forward(tubes, tubes, threads);
  const auto visit = [&](Index k, int /*worker*/) {
    results[k] = shrink_slice(tubes, slices[k], rows, threshold, large ? threads : 1);
  };
  parallel_for(static_cast<Index>(slices.size()), large ? 1 : threads, visit, Schedule::dynamic);
  transform.inverse(tubes, tubes, threads);
  return std::accumulate(results.begin(), results.end(), Shrunk{}, [](Shrunk a, Shrunk b) {
    return Shrunk{std::max(a.largest, b.largest), std::max(a.rank, b.rank)};
  });
}

double root_mean_square_difference(const Matrix<double>& a, const Matrix<double>& b) {
  const double squares =
      std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus<>(),
                            [](double x, double y) { return (x - y) * (x - y); });
  return std::sqrt(squares / static_cast<double>(a.size()));
}

}  // namespace

NuclearNormFit minimise_nuclear_norm(const Observed& observed, const TubeTransform& transform,
                                     int iterations, double tolerance, const Execution& execution) {
  NuclearNormFit fit;
  fit.estimate = Matrix<double>(observed.rows * observed.cols, observed.length);
  std::vector<double> multiplier(observed.count);  // times the threshold
  Matrix<double> next;
  const auto next_at = [&](Index entry) -> double& {
    return next(observed.row(entry) + observed.rows * observed.col(entry), observed.depth(entry));
  };
  const auto advance = [&](double threshold) {
    next = fit.estimate;
    for (Index at = 0; at < observed.count; ++at) next_at(at) = observed.value(at) + multiplier[at];
    return shrink_tubes(next, observed.rows, transform, threshold, execution.threads);
  };
  double threshold = advance(HUGE_VAL).largest;
  for (int iteration = 0; iteration < iterations && !fit.converged; ++iteration) {
    threshold *= decay;
    fit.rank = advance(threshold).rank;
    double squares = 0;
    for (Index at = 0; at < observed.count; ++at) {
      const double residual = observed.value(at) - next_at(at);
      multiplier[at] = decay * (multiplier[at] + residual);
      squares += residual * residual;
    }
    fit.residuals.push_back(std::sqrt(squares / static_cast<double>(observed.count)));
    const double error =
        std::max(fit.residuals.back(), root_mean_square_difference(next, fit.estimate));
    fit.converged = error <= tolerance;
    std::swap(fit.estimate, next);
    execution.poll();
    execution.report(std::clamp(std::log(error) / std::log(tolerance), 0.0, 1.0));
  }
  return fit;
}

}  // namespace lowtensor
