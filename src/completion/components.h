// Changes to the number of components in each slice of a factor fit.
#pragma once

#include "completion/penalty.h"
#include "completion/sampler.h"

namespace lowtensor {

// Rewrites each slice with the factors of least penalty, largest component first, and drops the
// components that a penalty of level `floor` would remove. Returns the norm of each singular tube,
// in the penalty's metric.
std::vector<double> balance(Factors& factors, const Penalty& penalty, double floor, int threads);

struct Growth {
  double level = 0;  // of the penalty, for which new components are sized
  double entry = 0;  // the level at which a component must still lower the objective
  double robust_scale = 0;
  int rounds = 2;  // of the power iteration
};

// Adds up to wanted[s] leading directions of the residuals to each slice.
void add_components(Factors& factors, const std::vector<Index>& wanted, Sampler& sampler,
                    const Penalty& penalty, const Growth& growth, int threads);

}  // namespace lowtensor
