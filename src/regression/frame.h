// The centre and the separable covariance of dense observations, estimated from a sample.
#pragma once

#include "regression/model.h"
#include "tucker/chart.h"

namespace lowtensor {

// The mean of the rows' arrays. It is exact for an entry that never varies.
std::vector<double> mean_array(const Rows& sample, Index entries);

// A covariance for each mode, shrunk so that it is safe to whiten with. `shift` may be null.
Metric separable_metric(const Rows& sample, const Shape& dim, const double* shift,
                        const Execution& execution);

}  // namespace lowtensor
