// What the factored solvers return.
#pragma once

#include "completion/factors.h"

namespace lowtensor {

enum class Outcome {
  exact,      // the residual reached its target
  settled,    // the objective stopped falling
  exhausted,  // the iterations ran out
  diverged,
};

struct Solution {
  Factors factors;
  std::vector<double> tube_norms;  // of the singular tubes, falling; from the factor solver only
  std::vector<double> residuals;   // their root mean square, after each iteration
  Outcome outcome = Outcome::exhausted;

  Index iterations() const { return static_cast<Index>(residuals.size()); }
};

}  // namespace lowtensor
