// Bindings that work on a model and its sums. A `point` is a list of model, sums and ridge.
#include "regression/information.h"
#include "regression_conversions.h"

using namespace lowtensor;

// [[Rcpp::export(rng = false)]]
Rcpp::List core_step(const Rcpp::List& point, const Rcpp::List& frame, bool newton, double damping,
                     int threads) {
  const Step step = take_step(local_of(point, frame, newton, threads), damping);
  return Rcpp::List::create(Rcpp::Named("model") = to_r(step.model),
                            Rcpp::Named("decrement") = step.decrement);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_penalty_score(const Rcpp::List& model, const Rcpp::List& frame) {
  const Model parts = model_of(model);
  const Metric metric = metric_of(frame, parts.point.dim());
  return to_r(penalty_score(parts.point, penalty_gram(parts.point, metric, width_of(parts))));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_inverse_gram(const Rcpp::List& point, const Rcpp::List& frame,
                                      int threads) {
  const Local local = local_of(point, frame, false, threads);
  return to_r(Information(local).open_inverse());
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_quality(const Rcpp::List& point, const Rcpp::List& frame, double least_noise,
                        int threads) {
  const Local local = local_of(point, frame, true, threads);
  require(local.meat.data != nullptr, "meat");
  const Quality quality = Information(local).quality(least_noise);
  std::vector<int> supported;
  for (const auto& mode : quality.strengths) {
    const auto last = std::find_if(mode.rbegin(), mode.rend(),
                                   [](double strength) { return strength > supported_strength; });
    supported.push_back(static_cast<int>(mode.rend() - last));
  }
  using Rcpp::Named;
  return Rcpp::List::create(Named("noise") = quality.noise, Named("free") = quality.free,
                            Named("effective") = quality.effective,
                            Named("curvature") = quality.curvature,
                            Named("spread") = quality.spread, Named("misfit") = quality.misfit,
                            Named("strengths") = quality.strengths, Named("supported") = supported);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_covariance(const Rcpp::List& point, const Rcpp::List& frame, bool newton,
                           double dispersion, int threads) {
  const Local local = local_of(point, frame, newton, threads);
  require(local.meat.data != nullptr, "meat");
  const Covariance covariance = Information(local).covariance(dispersion);
  return Rcpp::List::create(Rcpp::Named("covariance") = to_r(covariance.matrix),
                            Rcpp::Named("unidentified") = to_r(covariance.unidentified));
}

// The residual tensor is divided by `weight`. The gain is over the noise level.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_resize(const Rcpp::List& point, const Rcpp::List& frame,
                       const Rcpp::IntegerVector& keep, const Rcpp::IntegerVector& rank,
                       double weight, int threads) {
  constexpr double first_step = 0.01;  // only its direction matters to the next step
  Model parts = model_of(point["model"]);
  const Shape dim = parts.point.dim();
  const Shape kept(keep.begin(), keep.end());
  const Shape target = shape_of(rank);
  const Metric metric = metric_of(frame, dim);
  const PenalisedResidual penalised(residual_of(point["sums"], dim, 1 / weight), parts.point,
                                    metric, *required_numbers(point, "ridge", 1).data);
  const ResidualTensor residual = penalised.tensor();
  require(kept.size() == dim.size() && target.size() == dim.size(), "rank");
  for (Index k = 0; k < order_of(dim); ++k) {
    require(kept[k] >= 0 && kept[k] <= std::min(target[k], parts.point.rank()[k]), "rank");
    require(target[k] <= dim[k] && (kept[k] == target[k] || residual.values != nullptr), "rank");
  }
  Resized resized =
      resize_rank(parts.point, metric, kept, target, residual, first_step, make_execution(threads));
  parts.point = std::move(resized.point);
  return Rcpp::List::create(Rcpp::Named("model") = to_r(parts),
                            Rcpp::Named("gain") = resized.gain / noise_level(dim, target));
}
