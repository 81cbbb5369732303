// Fills gaps from groups of similar patches.
//
// The array is tiled with patches. Each gathers those most like it in the current estimate, and the
// group gives a mean and a covariance. The gaps of its closest members are then predicted from
// their observed entries alone, as Gaussian conditional means, and overlapping predictions are
// averaged. This adapts Lebrun, Buades and Morel's non-local Bayes denoiser to missing entries.
#pragma once

#include "refinement/volume.h"

namespace lowtensor {

struct PatchSettings {
  Extent shape;
  Extent window;    // places searched along each mode
  Extent stride;    // between the patches that lead groups
  Extent phase;     // shifts their grid
  Index members;    // patches that give a group's covariance
  Index predicted;  // the closest of them, whose gaps are predicted
  double ridge;     // added to the covariance, as a share of the group's mean variance
};

// One round, which replaces the estimate at each gap. It does not depend on the number of threads.
void predict_from_patches(Volume& volume, const PatchSettings& settings,
                          const Execution& execution);

}  // namespace lowtensor
