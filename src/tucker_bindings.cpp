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

// [[Rcpp::export(rng = false)]]
Rcpp::List core_orthonormalise(const Rcpp::List& parts) {
  return lowtensor::to_r(lowtensor::orthonormalise(lowtensor::tucker_of(parts)));
}

// At most `sweeps` sweeps of HOOI from the factors of `start`, which must be orthonormal.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_tucker_refine(const Rcpp::NumericVector& x, const Rcpp::List& start, int sweeps,
                              int threads) {
  using namespace lowtensor;
  const TensorView tensor = tensor_view_of(x);
  const Tucker point = tucker_of(start);
  if (point.dim() != tensor.dim) throw std::invalid_argument("The factors are damaged.");
  return to_r(hooi(tensor, point.factors, {sweeps}, make_execution(threads)).point);
}
