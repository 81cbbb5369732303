// What the sums say of a model's precision: its covariance, and the measures that the gates use.
#pragma once

#include "regression/newton.h"

namespace lowtensor {

// A component is supported by the data from this strength. Fitting pure noise gives about one.
constexpr double supported_strength = 1.5;

// The Wald statistic that a component reaches when it is fitted to noise.
double noise_level(const Shape& dim, const Shape& rank);

struct Quality {
  double noise = 0;      // the variance of a score, per unit of information, from the meat
  double free = 0;       // the number of parameters that the data identifies
  double effective = 0;  // the same, less the share of each that the ridge takes
  double curvature = 0;  // what linearising the supported components leaves out, beside the noise
  double spread = 0;     // the largest squared sine of the error in a supported direction
  double misfit = 0;     // the spectral radius of gram^-1 K
  // For each mode and component: its Wald statistic, over the noise level.
  std::vector<std::vector<double>> strengths;
};

struct Covariance {
  Matrix<double> matrix;        // of the core, the factors and the scalars
  Matrix<double> unidentified;  // directions in the same, each as long as a typical standard error
};

class Information {
 public:
  explicit Information(const Local& local);

  // The inverse of the gram, in open coordinates.
  Matrix<double> open_inverse() const;
  // The noise is taken to be at least `least_noise`.
  Quality quality(double least_noise) const;
  // The sandwich. Its bread is the full Hessian if the residual tensor is known.
  Covariance covariance(double dispersion) const;

 private:
  Matrix<double> inverse_hessian() const;
  void measure_components(Quality& quality) const;

  const Local& local_;
  Chart chart_;
  Matrix<double> gram_;  // with the ridge, and filled in along unidentified directions
  Matrix<double> factor_;
  Matrix<double> inverse_;
  Matrix<double> unidentified_;
};

}  // namespace lowtensor
