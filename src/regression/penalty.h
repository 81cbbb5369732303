// The ridge penalty: the sum of T's squared entries, each times the variance of its covariate. The
// variances are those of the metric, so the penalty does not depend on the units of any slice.
// Unlike the metric's own norm, it falls most on the directions in which covariates vary least.
#pragma once

#include "regression/residual.h"

namespace lowtensor {

// Half the Gauss-Newton Hessian of the penalty, in `width` open coordinates.
Matrix<double> penalty_gram(const Tucker& point, const Metric& metric, Index width);

// Half its gradient, given that gram.
Matrix<double> penalty_score(const Tucker& point, const Matrix<double>& gram);

// A residual tensor, less `ridge` times half the gradient of the penalty in T's entries. For single
// entries the variances are even, so that gradient is tangent to the chart and can be left out.
class PenalisedResidual {
 public:
  PenalisedResidual(const ResidualTensor& residual, const Tucker& point, const Metric& metric,
                    double ridge);

  // Valid for as long as this is.
  ResidualTensor tensor() const {
    return {values_.empty() ? plain_.values : values_.data(), plain_.entries, plain_.scale};
  }

 private:
  ResidualTensor plain_;
  std::vector<double> values_;
};

}  // namespace lowtensor
