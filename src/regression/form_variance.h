// Variances of linear forms of a Tucker tensor, by the delta method. Each `covariance` is that of
// vec(core), vec(U_1), ..., vec(U_K), in that order; further parameters may follow.
#pragma once

#include "tucker/algebra.h"

namespace lowtensor {

// g' covariance g for each column g of `gradients`. Columns that are mostly zero cost little.
std::vector<double> form_variances(View<const double> covariance, View<const double> gradients,
                                   int threads);

// Writes the variance of every entry of the tensor to `out`, in about 2 prod(rank) + 2 r sum(rank)
// operations an entry, where r is the rank of the longest mode.
void entry_variances(const Tucker& point, View<const double> covariance, double* out,
                     const Execution& execution);

}  // namespace lowtensor
