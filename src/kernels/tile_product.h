// The product of small, padded matrices that are already in cache. Unlike gemm(), it packs
// nothing, so it stays fast at an inner dimension of 2.
#pragma once

#include "kernels/matrix.h"

namespace lowtensor {

// The rows and columns of a result come in multiples of this.
constexpr Index tile_padding = 4;

constexpr Index padded(Index size) {
  return (size + tile_padding - 1) / tile_padding * tile_padding;
}

// c = a b, with b of at least a.cols x c.cols.
void tile_product(View<const double> a, View<const double> b, View<double> c);

// c += a b.
void add_tile_product(View<const double> a, View<const double> b, View<double> c);

// c += a b'.
void add_tile_product_transposed(View<const double> a, View<const double> b, View<double> c);

}  // namespace lowtensor
