// Fits the factors to the observations by preconditioned L-BFGS, touching only the cross.
#pragma once

#include "completion/penalty.h"
#include "completion/solution.h"

namespace lowtensor {

// Levels and residuals are in the units of Observed::value().
struct FactorOptions {
  Index rank = 1;     // the most components in a slice
  double growth = 0;  // a stage may add this share of a slice's components, counted as at least 3
  // The penalty's level. With zero it follows the residual down, stage by stage, until the fit is
  // exact or the residual stops falling.
  double level = 0;
  double robust_scale = 0;
  bool free_offset = true;
  Index iterations = 100;
  double target = 0;        // for the root mean square residual
  double tolerance = 1e-3;  // a stage ends when an iteration gains under this share of the loss
};

Solution fit_factors(const Observed& observed, const Cross& cross, const TubeTransform& transform,
                     const Penalty& penalty, Factors start, const FactorOptions& options,
                     const Execution& execution);

}  // namespace lowtensor
