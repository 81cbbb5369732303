#include "metrics/ssim.h"

#include <cmath>
#include <numeric>

#include "kernels/gemm.h"

namespace lowtensor {
namespace {

Matrix<double> gaussian_window(Index side) {
  const Index radius = std::min<Index>(5, (side - 1) / 2);
  Matrix<double> window(2 * radius + 1, 1);
  for (Index i = -radius; i <= radius; ++i) {
    window(i + radius, 0) = std::exp(-static_cast<double>(i * i) / (2 * 1.5 * 1.5));
  }
  const double total = std::accumulate(window.begin(), window.end(), 0.0);
  for (double& weight : window) weight /= total;
  return window;
}

}  // namespace

double structural_similarity(View<const double> x, View<const double> y, double range) {
  constexpr double mean_floor = 0.01 * 0.01;
  constexpr double variance_floor = 0.03 * 0.03;
  const Matrix<double> down = gaussian_window(x.rows);
  const Matrix<double> across = gaussian_window(x.cols);
  const Index height = x.rows - down.rows() + 1;
  const Index width = x.cols - across.rows() + 1;
  const Index span = across.rows();

  // A column holds x, y, x^2 + y^2 and x y, one after another. The last `span` columns are kept,
  // each twice, so that they always lie side by side.
  const Index part = x.rows;
  Matrix<double> recent(4 * part, 2 * span);
  Matrix<double> blurred(4 * part, 1);
  Matrix<double> local(4 * part - down.rows() + 1, 1);
  double total = 0;
  for (Index j = 0; j < x.cols; ++j) {
    double* terms = recent.column(j % span);
    for (Index i = 0; i < part; ++i) {
      const double a = terms[i] = x(i, j) / range;
      const double b = terms[part + i] = y(i, j) / range;
      terms[2 * part + i] = a * a + b * b;
      terms[3 * part + i] = a * b;
    }
    std::copy_n(terms, recent.rows(), recent.column(j % span + span));
    if (j + 1 < span) continue;
    multiply(recent.view().columns((j + 1) % span, span), across, blurred);
    // With a stride of one, each column is the one before it moved up a row.
    multiply(View<const double>(blurred.data(), local.rows(), down.rows(), 1), down, local);
    for (Index i = 0; i < height; ++i) {
      const double means = local(i, 0) * local(part + i, 0);
      const double squares = local(i, 0) * local(i, 0) + local(part + i, 0) * local(part + i, 0);
      total += (2 * means + mean_floor) * (2 * (local(3 * part + i, 0) - means) + variance_floor) /
               ((squares + mean_floor) * (local(2 * part + i, 0) - squares + variance_floor));
    }
  }
  return total / static_cast<double>(height * width);
}

}  // namespace lowtensor
