#include "completion/nuclear_norm.h"
#include "observation_bindings.h"

using namespace lowtensor;

// `tolerance` is a share of `scale`. The results are in the units of the data.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_minimise_nuclear_norm(const Rcpp::List& view, const Rcpp::List& transform,
                                      double scale, int iterations, double tolerance, int threads,
                                      SEXP progress) {
  Observed observed = observed_of(view);
  observed.scale = scale;
  NuclearNormFit fit =
      minimise_nuclear_norm(observed, transform_of(transform, observed.length), iterations,
                            tolerance, make_execution(threads, progress));
  for (double& value : fit.estimate) value *= scale;
  for (double& value : fit.residuals) value *= scale;
  Rcpp::NumericVector dense(fit.estimate.begin(), fit.estimate.end());
  dense.attr("dim") = view["dim"];
  return Rcpp::List::create(Rcpp::Named("dense") = dense, Rcpp::Named("residuals") = fit.residuals,
                            Rcpp::Named("converged") = fit.converged,
                            Rcpp::Named("rank") = static_cast<int>(fit.rank));
}
