#include "regression/moments.h"

#include <numeric>

#include "tucker/chart.h"
#include "tucker/gradient.h"

namespace lowtensor {
namespace {

Matrix<double> transpose(const Matrix<double>& a) {
  return unfold({a.data(), {a.rows(), a.cols()}}, 1);
}

}  // namespace

void add_moments(const Rows& rows, const double* residuals, const Centring& centring,
                 const Moments& moments, const Execution& execution) {
  const auto total = static_cast<Index>(rows.size());
  const Index width = moments.products.rows;
  const Index entries = width - centring.scalar_count() - 1;
  Matrix<double> tile(width, std::min<Index>(total, 256));
  for (Index first = 0; first < total; first += tile.cols()) {
    execution.poll();
    const View<double> a = tile.view().columns(0, std::min(tile.cols(), total - first));
    const int threads = threads_for(a.rows * a.cols, execution.threads);
    parallel_for(a.cols, threads, [&](Index j, int /*worker*/) {
      const Row& row = rows[first + j];
      std::copy_n(row.dense, entries, a.column(j));
      for (Index i = 0; centring.shift != nullptr && i < entries; ++i) a(i, j) -= centring.shift[i];
      centring.standardise(row.scalars, &a(entries, j));
      a(width - 1, j) = row.y - centring.offset;
    });
    gram_lower(a, moments.products, 1, 1, execution.threads);
    parallel_for(a.cols, threads, [&](Index j, int /*worker*/) {
      const double residual = residuals[first + j];
      for (Index i = 0; i < width; ++i) a(i, j) *= residual;
    });
    if (moments.meat.data != nullptr) gram_lower(a, moments.meat, 1, 1, execution.threads);
    for (Index j = 0; moments.clusters.data != nullptr && j < a.cols; ++j) {
      for (Index i = 0; i < width; ++i) moments.clusters(i, rows[first + j].cluster) += a(i, j);
    }
  }
  mirror_lower(moments.products);
  mirror_lower(moments.meat);
}

Matrix<double> open_columns(View<const double> columns, const Model& model, int threads) {
  const TuckerGradient gradient(model.point, unit_cores(model.point.core));
  const auto scalars = static_cast<Index>(model.scalars.size());
  const Index entries = volume(model.point.dim());
  Matrix<double> result(gradient.size() + scalars, columns.cols);
  std::vector<std::vector<double>> scratch(threads);
  parallel_for(
      columns.cols, threads_for(columns.cols * entries, threads), [&](Index j, int worker) {
        gradient(columns.column(j), result.column(j), scratch[worker]);
        std::copy_n(columns.column(j) + entries, scalars, result.column(j) + gradient.size());
      });
  return result;
}

Matrix<double> open_square(View<const double> square, const Model& model, int threads) {
  return open_columns(transpose(open_columns(square, model, threads)), model, threads);
}

double sums_from_products(View<const double> products, const Model& model, const Sums& sums,
                          int threads) {
  const Matrix<double> half = transpose(open_columns(products, model, threads));
  const Matrix<double> gram = open_columns(half, model, threads);
  std::copy(gram.begin(), gram.end(), sums.gram.data);

  // The model is linear in its core and scalars, so their columns of `half` give sum(a * fitted).
  Matrix<double> linear(gram.rows(), 1);
  std::copy_n(model.point.core.data(), model.point.core.size(), linear.data());
  std::copy_backward(model.scalars.begin(), model.scalars.end(), linear.end());
  Matrix<double> residual(products.columns(products.cols - 1, 1));
  multiply(half, linear, residual, -1, 1);
  std::copy_n(residual.data(), sums.residual.rows, sums.residual.data);

  const Matrix<double> score = open_columns(residual, model, 1);
  std::copy(score.begin(), score.end(), sums.score.data);
  const double explained = std::inner_product(score.begin(), score.end(), linear.begin(), 0.0);
  return std::max(residual(products.rows - 1, 0) - explained, 0.0);
}

}  // namespace lowtensor
