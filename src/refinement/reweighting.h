// Fills gaps by iteratively reweighted least squares in a learnt tube transform.
//
// Each round rotates the tubes to the eigenvectors of their covariance, and takes
// conjugate-gradient steps on the gaps to lower a quadratic penalty on each transformed slice. The
// penalty has up to three terms: on the slice itself, and on its differences along modes 1 and 2.
// With G one of these,
//   low rank: tr(G' L G) + tr(G R G'), with L = (G G' / e + I)^-power / sqrt(e) at the current
//             estimate, and R likewise from G' G. This majorises a concave function of G's singular
//             values. Large slices are cut into tiles, to bound the cost of an entry.
//   smooth:   |G|^2 and the squared Laplacian, over the slice's variance to that power.
#pragma once

#include "refinement/volume.h"

namespace lowtensor {

struct ReweightingSettings {
  std::array<double, 3> terms;  // weights of the slice and of its two differences
  bool low_rank;
  double power;
  double offset;  // e, over the squared mean singular value
  int rounds;
  int steps;  // of conjugate gradients, in each round
};

// Replaces the estimate at each gap. It does not depend on the number of threads.
void reweight(Volume& volume, const ReweightingSettings& settings, const Execution& execution);

}  // namespace lowtensor
