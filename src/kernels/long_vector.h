// Passes over long vectors. Sums are taken in fixed pieces, so they do not depend on the threads.
#pragma once

#include <vector>

#include "kernels/parallel.h"

namespace lowtensor {

using LongVector = std::vector<double>;

// Adds up piece(first, count) over pieces that cover [0, size).
double sum_pieces(Index size, int threads, const std::function<double(Index, Index)>& piece);

double dot(const LongVector& x, const LongVector& y, int threads);

// Sets out = a x + b y and returns <out, z>, in one pass. `out` may be any of the others.
double combine(LongVector& out, double a, const LongVector& x, double b, const LongVector& y,
               const LongVector& z, int threads);

}  // namespace lowtensor
