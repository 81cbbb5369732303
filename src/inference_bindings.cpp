#include "regression/distributions.h"
#include "regression/form_variance.h"
#include "tucker_conversions.h"

// [[Rcpp::export(rng = false)]]
std::vector<double> core_form_variances(const Rcpp::NumericMatrix& covariance,
                                        const Rcpp::NumericMatrix& gradients, int threads) {
  using namespace lowtensor;
  return form_variances(view_of(covariance), view_of(gradients), usable_threads(threads));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_entry_variances(const Rcpp::List& parts,
                                         const Rcpp::NumericMatrix& covariance, int threads) {
  using namespace lowtensor;
  const Tucker point = tucker_of(parts);
  Rcpp::NumericVector variances = new_array(point.dim());
  entry_variances(point, view_of(covariance), variances.begin(), make_execution(threads));
  return variances;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_largest_projections(const Rcpp::NumericMatrix& root, int draws,
                                             int threads) {
  using namespace lowtensor;
  return largest_projections(view_of(root), draws, make_execution(threads));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_two_sided_tails(const Rcpp::NumericVector& distances, double df,
                                         int threads) {
  using namespace lowtensor;
  Rcpp::NumericVector tails(Rcpp::no_init(distances.size()));
  tails.attr("dim") = distances.attr("dim");
  two_sided_tails(distances.begin(), distances.size(), df, tails.begin(), usable_threads(threads));
  return tails;
}
