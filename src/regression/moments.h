// Second moments of dense observations, which stand for the rows of a gaussian model of any rank.
// An observation is taken as a = (x - shift, standardised scalars, y - offset).
#pragma once

#include "regression/pass.h"

namespace lowtensor {

struct Moments {
  View<double> products;  // sum(a a')
  View<double> meat;      // sum(e^2 a a'), or no data
  View<double> clusters;  // a column for each cluster, sum(e a), or no data
};

// Adds to the lower triangles. `residuals` holds e for each row.
void add_moments(const Rows& rows, const double* residuals, const Centring& centring,
                 const Moments& moments, const Execution& execution);

// Sets the score, the gram and the residual of `sums` to those that the rows would give, and
// returns the deviance.
double sums_from_products(View<const double> products, const Model& model, const Sums& sums,
                          int threads);

// Turns each column, of the form a, into the open coordinates of a model; y is dropped.
Matrix<double> open_columns(View<const double> columns, const Model& model, int threads);

// The same on both sides of a symmetric matrix.
Matrix<double> open_square(View<const double> square, const Model& model, int threads);

}  // namespace lowtensor
