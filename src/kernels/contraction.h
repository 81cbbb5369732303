// The loops that read a dense observation.
#pragma once

#include "kernels/matrix.h"

namespace lowtensor {

// Adds x right to `x_right` and x' left to `x_left`, reading x from memory once.
// Shapes: x is m x p; `left` and `x_right` are m x r; `right` and `x_left` are p x r.
void contract_both_sides(View<const double> x, View<const double> left, View<const double> right,
                         View<double> x_left, View<double> x_right);

// Adds the sum over j < count of weights[j] * vectors[j][i] to out[i], for i in [first, last).
void add_combination(const double* const* vectors, const double* weights, Index count, Index first,
                     Index last, double* out);

// Whether all `size` values are finite.
bool all_finite(const double* values, Index size);

}  // namespace lowtensor
