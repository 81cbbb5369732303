#include "regression/distributions.h"

#include <cmath>
#include <numeric>
#include <random>

#include "kernels/gemm.h"

namespace lowtensor {
namespace {

constexpr Index tails_per_task = 1 << 14;
constexpr Index draws_at_once = 240;

double normal_distance(double distance, double df) {
  if (std::isinf(df)) return distance;
  const double shifted = df - 0.5;
  const double square = shifted * std::log1p(distance * distance / df);
  return std::sqrt(square) * (1 + (square + 3) / (48 * shifted * shifted));
}

}  // namespace

void two_sided_tails(const double* distances, Index count, double df, double* out, int threads) {
  const Index tasks = (count + tails_per_task - 1) / tails_per_task;
  parallel_for(tasks, threads, [&](Index task, int /*worker*/) {
    const Index end = std::min((task + 1) * tails_per_task, count);
    for (Index i = task * tails_per_task; i < end; ++i) {
      // A missing value is copied, so that NA does not turn into NaN.
      const double distance = distances[i];
      out[i] = std::isnan(distance) ? distance
                                    : std::erfc(normal_distance(distance, df) * std::sqrt(0.5));
    }
  });
}

std::vector<double> largest_projections(View<const double> root, Index draws,
                                        const Execution& execution) {
  std::mt19937_64 generator;
  std::normal_distribution<double> normal;
  std::vector<double> largest;
  for (Index done = 0; done < draws; done += draws_at_once) {
    execution.poll();
    Matrix<double> directions(root.cols, std::min(draws_at_once, draws - done));
    for (double& value : directions) value = normal(generator);
    const Matrix<double> images = product(root, directions, execution.threads);
    for (Index j = 0; j < images.cols(); ++j) {
      const double* direction = directions.column(j);
      const auto [low, high] = std::minmax_element(images.column(j), images.column(j) + root.rows);
      const double length = std::inner_product(direction, direction + root.cols, direction, 0.0);
      largest.push_back(std::max(-*low, *high) / std::sqrt(length));
    }
  }
  return largest;
}

}  // namespace lowtensor
