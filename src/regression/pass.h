// One pass over observations, which adds to the sums that fitting and inference need.
#pragma once

#include "regression/model.h"

namespace lowtensor {

// With z the derivatives of an observation's linear predictor in the open coordinates of
// tucker/chart.h, e its residual and w its variance. A sum with no data is not wanted.
struct Sums {
  View<double> score;     // sum(e z)
  View<double> gram;      // sum(w z z')
  View<double> meat;      // sum(e^2 z z')
  View<double> residual;  // sum(e (x - shift)), for dense rows
  View<double> clusters;  // a column for each cluster: sum(e z)
};

// For a model that was fitted to the same rows, whose residuals are too small.
struct Leverage {
  View<const double> inverse;  // of the gram; no data for no correction
  double dispersion = 0;
  double typical = 0;        // the mean leverage
  View<const double> moves;  // or, for each cluster, how far its score moved the model
};

struct PassResult {
  std::vector<double> predictor;
  std::vector<double> residual;  // enlarged, when corrected for leverage
  double deviance = 0;
};

// The sums are the same for any number of threads.
PassResult add_rows(const Rows& rows, const Model& model, const Centring& centring, Family family,
                    const Leverage& leverage, const Sums& sums, const Execution& execution);

// Sets each column of `out` to the gradient of <X, point> in the core and the factors.
void parameter_gradients(const Rows& rows, const Tucker& point, View<double> out,
                         const Execution& execution);

// Threads repay their start only on so many values.
inline int threads_for(Index values, int threads) { return values < 40000 ? 1 : threads; }

}  // namespace lowtensor
