// Completion by the least tubal nuclear norm (t-CCS, Theorem 4), solved by ADMM.
//
// Each iteration puts the data, plus a scaled multiplier, in their places in the estimate, and
// shrinks the singular values of each transformed slice. The threshold falls geometrically, as in
// Lu, Feng, Lin and Yan, Exact Low Tubal Rank Tensor Recovery from Gaussian Measurements. It starts
// at the largest singular value, so the iterates do not depend on the data's units.
#pragma once

#include "completion/observed.h"
#include "kernels/tube_transform.h"

namespace lowtensor {

struct NuclearNormFit {
  Matrix<double> estimate;        // (rows cols) x length, over the observations' scale
  std::vector<double> residuals;  // root mean square, after each iteration
  Index rank = 0;                 // the most singular values that any slice kept
  bool converged = false;
};

// Stops when the residual and the last change both have a root mean square under `tolerance`.
NuclearNormFit minimise_nuclear_norm(const Observed& observed, const TubeTransform& transform,
                                     int iterations, double tolerance, const Execution& execution);

}  // namespace lowtensor
