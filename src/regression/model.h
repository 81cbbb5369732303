// A regression model, and the observations that it is fitted to.
#pragma once

#include <cmath>

#include "tucker/algebra.h"

namespace lowtensor {

// Each has its canonical link.
enum class Family { gaussian, binomial, poisson };

struct Response {
  double mean;
  double variance;  // for a dispersion of one
  double deviance;
};

inline Response respond(Family family, double predictor, double y) {
  constexpr double least_variance = 1e-12;
  if (family == Family::gaussian) return {predictor, 1, (y - predictor) * (y - predictor)};
  const auto entropy = [](double value) { return value > 0 ? value * std::log(value) : 0.0; };
  if (family == Family::binomial) {
    const double mean = 1 / (1 + std::exp(-predictor));
    const double softplus = std::max(predictor, 0.0) + std::log1p(std::exp(-std::abs(predictor)));
    return {mean, std::max(mean * (1 - mean), least_variance),
            2 * (softplus - y * predictor + entropy(y) + entropy(1 - y))};
  }
  const double bounded = std::min(predictor, 100.0);
  const double mean = std::exp(bounded);
  return {mean, std::max(mean, least_variance), 2 * (entropy(y) - y * bounded - y + mean)};
}

// What is taken from observations before they are summed, so that sums keep their precision.
struct Centring {
  const double* shift = nullptr;  // of a dense x, or null
  std::vector<double> scalar_shift;
  std::vector<double> scalar_scale;
  double offset = 0;  // added to the linear predictor

  Index scalar_count() const { return static_cast<Index>(scalar_shift.size()); }
  void standardise(const double* scalars, double* out) const {
    for (Index j = 0; j < scalar_count(); ++j) {
      out[j] = (scalars[j] - scalar_shift[j]) / scalar_scale[j];
    }
  }
};

// The linear predictor is offset + <X - shift, point> + scalars' (standardised covariates).
struct Model {
  Tucker point;
  std::vector<double> scalars;
};

// One observation, in memory that something else owns.
struct Row {
  const double* dense = nullptr;  // its array, or
  const int* entry = nullptr;     // the index of its entry, counted from 1
  const double* scalars = nullptr;
  double y = 0;
  Index cluster = -1;  // its column among the clusters' scores
};

// All dense, or all entries.
using Rows = std::vector<Row>;

}  // namespace lowtensor
