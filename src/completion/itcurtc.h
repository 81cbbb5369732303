// Iterative t-CUR tensor completion: Algorithm 2 of "Guaranteed Sampling Flexibility for
// Low-tubal-rank Tensor Completion".
#pragma once

#include "completion/observed.h"
#include "completion/solution.h"

namespace lowtensor {

struct ItcurtcOptions {
  Index rank = 1;
  // The steps for R, C and U. Given steps are kept, and U gets a full SVD, as in the paper. With
  // none, they adapt, and a warm-started subspace iteration stands for the SVD.
  std::vector<double> steps;
  Index iterations = 100;
  double target = 0;  // for the root mean square residual, in the units of Observed::value()
};

// Entries outside the cross are not used.
Solution fit_itcurtc(const Observed& observed, const Cross& cross, const TubeTransform& transform,
                     const ItcurtcOptions& options, const Execution& execution);

}  // namespace lowtensor
