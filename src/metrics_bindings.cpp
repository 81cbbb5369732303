#include "bindings.h"
#include "metrics/ssim.h"

using namespace lowtensor;

// The structural similarity of each rows x cols slice of two arrays of one shape.
// [[Rcpp::export(rng = false)]]
std::vector<double> core_ssim(const Rcpp::NumericVector& x, const Rcpp::NumericVector& y, int rows,
                              int cols, double range, int threads) {
  const Index area = static_cast<Index>(rows) * cols;
  const double* first = x.begin();
  const double* second = y.begin();
  std::vector<double> similarity(x.size() / area);
  parallel_for(x.size() / area, threads, [&](Index k, int /*worker*/) {
    similarity[k] = structural_similarity({first + k * area, rows, cols},
                                          {second + k * area, rows, cols}, range);
  });
  return similarity;
}
