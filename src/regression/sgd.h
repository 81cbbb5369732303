// Algorithms 1 to 3 of Wen, Sun and Zhang, "Online Tensor Inference".
//
// With an intercept, observation t is replaced by sqrt((t - 1) / t) times its gap to the mean of
// those before it (Helmert's transform). That removes the intercept exactly, and leaves the
// observations uncorrelated and with their own variance.
#pragma once

#include <optional>

#include "regression/isotropy.h"

namespace lowtensor {

struct SgdSettings {
  bool intercept = true;
  double x_scale = 1;
  double y_scale = 1;
  double step_size = 0;  // step t is step_size max(t, plateau)^-decay
  double plateau = 1;
  double decay = 0;
  double warmup = 0;  // steps in which the iterate's factors stand for those of the average
};

// What Algorithms 2 and 3 keep beside the average, as sums over the steps.
struct PaperInference {
  Factors bases;
  std::vector<TensorView> forms;
  std::vector<double> form_squares;            // t S^2 of Eq. 15, for each form
  double residual_squares = 0;                 // t sigma^2 of Eq. 15
  std::vector<std::vector<double>> strengths;  // (t Lambda_k)^2, for each mode
};

// The means and `isotropy` are in the data's units, and the rest in scaled units.
struct SgdState {
  double count = 0;
  std::vector<double> x_mean;
  double y_mean = 0;
  IsotropySums isotropy;

  // Before the spectral start there is no iterate. It then counts as zero, so `sum` is that of y X.
  std::optional<Tucker> iterate;
  double steps = 0;
  Tensor sum;                   // steps times the debiased average of Eq. 11
  double residual_squares = 0;  // of the one-step-ahead residuals e, weighted by steps^3
  double noise_squares = 0;     // of the entries of e X, on average
  std::optional<PaperInference> paper;
};

// Takes in one observation after another, and returns the residuals in the units of y. It stops
// early, with fewer residuals, if the iterate overflows.
std::vector<double> advance_sgd(SgdState& state, const SgdSettings& settings,
                                const std::vector<const double*>& x, const double* y,
                                const Execution& execution);

}  // namespace lowtensor
