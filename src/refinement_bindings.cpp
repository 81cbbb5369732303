#include "bindings.h"
#include "refinement/patch_groups.h"
#include "refinement/reweighting.h"

using namespace lowtensor;

namespace {

Extent to_extent(const Rcpp::IntegerVector& values) {
  if (values.size() != 3 || *std::min_element(values.begin(), values.end()) < 1) {
    throw std::invalid_argument("The refinement needs three positive sizes.");
  }
  return {values[0], values[1], values[2]};
}

Volume to_volume(const Rcpp::NumericVector& estimate, const Rcpp::LogicalVector& observed) {
  Volume volume(to_extent(estimate.attr("dim")));
  if (observed.size() != volume.size()) {
    throw std::invalid_argument("The estimate and its mask differ in size.");
  }
  std::copy(estimate.begin(), estimate.end(), volume.values.begin());
  std::transform(observed.begin(), observed.end(), volume.observed.begin(),
                 [](int flag) { return flag != 0; });
  return volume;
}

// How far the volume has moved from `estimate`.
Rcpp::NumericVector change_from(const Rcpp::NumericVector& estimate, const Volume& volume) {
  Rcpp::NumericVector change(Rcpp::no_init(estimate.size()));
  std::transform(estimate.begin(), estimate.end(), volume.values.begin(), change.begin(),
                 [](double old, float value) { return value - static_cast<float>(old); });
  change.attr("dim") = estimate.attr("dim");
  return change;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_patch_change(const Rcpp::NumericVector& estimate,
                                      const Rcpp::LogicalVector& observed, const Rcpp::List& move,
                                      int threads) {
  Volume volume = to_volume(estimate, observed);
  const PatchSettings settings{to_extent(move["shape"]),       to_extent(move["window"]),
                               to_extent(move["stride"]),      to_extent(move["phase"]),
                               Rcpp::as<int>(move["members"]), Rcpp::as<int>(move["predicted"]),
                               Rcpp::as<double>(move["ridge"])};
  for (int mode = 0; mode < 3; ++mode) {
    if (settings.shape[mode] > volume.dim[mode]) {
      throw std::invalid_argument("A patch is larger than the array.");
    }
  }
  predict_from_patches(volume, settings, make_execution(threads));
  return change_from(estimate, volume);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_reweighting_change(const Rcpp::NumericVector& estimate,
                                            const Rcpp::LogicalVector& observed,
                                            const Rcpp::List& move, int threads) {
  Volume volume = to_volume(estimate, observed);
  const Rcpp::NumericVector terms = move["terms"];
  const ReweightingSettings settings{
      {terms.at(0), terms.at(1), terms.at(2)}, Rcpp::as<bool>(move["low_rank"]),
      Rcpp::as<double>(move["power"]),         Rcpp::as<double>(move["offset"]),
      Rcpp::as<int>(move["rounds"]),           Rcpp::as<int>(move["steps"])};
  reweight(volume, settings, make_execution(threads));
  return change_from(estimate, volume);
}
