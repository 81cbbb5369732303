// Conditional means of many Gaussian vectors that share a covariance but not their gaps.
#pragma once

#include "kernels/matrix.h"

namespace lowtensor {

// Columns are padded to a multiple of the widest vector.
constexpr Index kriging_lanes = 16;
constexpr Index padded_length(Index length) {
  return (length + kriging_lanes - 1) / kriging_lanes * kriging_lanes;
}

// One vector of mean zero, seen in part.
struct KrigingTask {
  std::vector<int> seen;      // rising indices of its observed entries
  std::vector<float> values;  // y, at those
  float* estimate = nullptr;  // receives C[, seen] C[seen, seen]^-1 y, padded
  float mahalanobis = 0;      // receives y' C[seen, seen]^-1 y
};

// Holds scratch space, so each thread needs its own.
class Kriging {
 public:
  // `covariance` is positive definite, with padded columns.
  void solve(View<const float> covariance, std::vector<KrigingTask>& tasks);

 private:
  std::vector<KrigingTask*> order_;
  std::vector<float> scratch_;
};

}  // namespace lowtensor
