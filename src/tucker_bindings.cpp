#include "tucker_conversions.h"

// HOOI from the HOSVD; with no sweeps, the HOSVD itself.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_tucker_decompose(const Rcpp::NumericVector& x, const Rcpp::IntegerVector& rank,
                                 int sweeps, double tolerance, int threads) {
  using namespace lowtensor;
  const HooiResult result =
      hooi(tensor_view_of(x), shape_of(rank), {sweeps, tolerance}, make_execution(threads));
  Rcpp::List parts = to_r(sweeps > 0 ? orthonormalise(result.point) : result.point);
  parts["iterations"] = result.sweeps;
  parts["converged"] = result.converged || sweeps == 0;
  return parts;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_tucker_expand(const Rcpp::List& parts, int threads) {
  using namespace lowtensor;
  const Tucker point = tucker_of(parts);
  Rcpp::NumericVector array = new_array(point.dim());
  expand(point, array.begin(), 0, usable_threads(threads));
  return array;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_unfold(const Rcpp::NumericVector& x, int mode) {
  return lowtensor::to_r(lowtensor::unfold(lowtensor::tensor_view_of(x), mode - 1));
}
