// Changes to the number of components in each slice of a factor fit.
#pragma once

#include "completion/penalty.h"
#include "completion/sampler.h"

namespace lowtensor {

// Rewrites each slice with the factors of least penalty, largest component first, and drops the
// components that a penalty of level `floor` would remove. Returns the norm of each singular tube,
// in the penalty's metric.
std::vector<double> balance(Factors& factors, const Penalty& penalty, double floor, int threads);

// Finds up to wanted[s] leading directions of the residuals in each slice, by power iteration,
// and adds those that would lower the objective at the level `entry`, at their best size for
// `level`.
void add_components(Factors& factors, const std::vector<Index>& wanted, Sampler& sampler,
                    const Penalty& penalty, double level, double entry, double robust_scale,
                    int threads);

}  // namespace lowtensor
