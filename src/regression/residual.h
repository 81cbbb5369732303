// The tensor E = sum(e X), which holds what a model has left unexplained. It gives the part of the
// Hessian that Gauss-Newton leaves out, and the directions in which to raise a rank.
#pragma once

#include "regression/model.h"
#include "tucker/chart.h"

namespace lowtensor {

struct ResidualTensor {
  const double* values = nullptr;  // all of E, or one for each of `entries`; null if not known
  View<const int> entries;         // order x count, counted from 1; no data when E is dense
  double scale = 1;                // multiplies the values
};

// The second derivative of <E, T> in the open coordinates of a chart, of which there are `width`.
// The part of E that is tangent to the chart vanishes at a fitted model, and is left out.
Matrix<double> residual_hessian(const ResidualTensor& residual, const Tucker& point,
                                const Chart& chart, Index width, int threads);

struct Resized {
  Tucker point;
  double gain = 0;  // the squared norm of E along the new components, in the metric
};

// Keeps the strongest `keep` components of each mode, which may be none, and fills up to `rank`
// with the leading directions of E. The new part of the core is E's times `step`.
Resized resize_rank(const Tucker& point, const Metric& metric, const Shape& keep, const Shape& rank,
                    const ResidualTensor& residual, double step, const Execution& execution);

}  // namespace lowtensor
