// The null distributions of t statistics, and of the largest of several.
#pragma once

#include "kernels/matrix.h"

namespace lowtensor {

// Sets out[i] to P(|t| > distances[i]) by Hill's normalising transform (Algorithm 395). From 300
// degrees of freedom, tails above 1e-20 are right to a few parts in a million. `df` may be
// infinite.
void two_sided_tails(const double* distances, Index count, double df, double* out, int threads);

// max |root u| for `draws` unit vectors u that are uniform on the sphere. They come from a
// generator of their own, so each call gives the same values and R's stream is left alone.
std::vector<double> largest_projections(View<const double> root, Index draws,
                                        const Execution& execution);

}  // namespace lowtensor
