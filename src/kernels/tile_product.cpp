#include "kernels/tile_product.h"

#include "kernels/cpu.h"

namespace lowtensor {

namespace {

template <bool Add, bool Transposed>
struct TileProduct {
  // Rows [row, row + Count vectors) of the result, four columns at a time.
  template <int Bytes, int Count>
  LOWTENSOR_INLINE static void band(const View<const double>& a, const View<const double>& b,
                                    const View<double>& c, Index row) {
    constexpr int width = lanes<double, Bytes>;
    const Index along = Transposed ? b.stride : 1;
    const Index across = Transposed ? 1 : b.stride;
    const Index depth = a.cols;
    const Index a_stride = a.stride;
    const Index c_stride = c.stride;
    const Index cols = c.cols;
    const double* const a_start = a.data + row;
    const double* b_start = b.data;
    double* out = c.data + row;
    for (Index col = 0; col < cols; col += tile_padding) {
      Vector<double, Bytes> sums[tile_padding][Count];
      LOWTENSOR_UNROLL
      for (int at = 0; at < tile_padding * Count; ++at) {
        sums[at / Count][at % Count] = Vector<double, Bytes>{};
        if (Add)
          load(sums[at / Count][at % Count], out + at / Count * c_stride + at % Count * width);
      }
      const double* left = a_start;
      const double* right = b_start;
      for (Index k = 0; k < depth; ++k, left += a_stride, right += along) {
        Vector<double, Bytes> column[Count];
        LOWTENSOR_UNROLL
        for (int i = 0; i < Count; ++i) load(column[i], left + i * width);
        LOWTENSOR_UNROLL
        for (int at = 0; at < tile_padding * Count; ++at) {
          sums[at / Count][at % Count] += column[at % Count] * right[at / Count * across];
        }
      }
      LOWTENSOR_UNROLL
      for (int at = 0; at < tile_padding * Count; ++at) {
        store(out + at / Count * c_stride + at % Count * width, sums[at / Count][at % Count]);
      }
      b_start += tile_padding * across;
      out += tile_padding * c_stride;
    }
  }

  template <int Bytes>
  LOWTENSOR_INLINE static void run(View<const double> a, View<const double> b, View<double> c) {
    constexpr int width = lanes<double, Bytes>;
    Index row = 0;
    for (; c.rows - row >= 3 * width && c.rows - row != 4 * width; row += 3 * width) {
      band<Bytes, 3>(a, b, c, row);
    }
    for (; c.rows - row >= 2 * width; row += 2 * width) band<Bytes, 2>(a, b, c, row);
    for (; c.rows - row >= width; row += width) band<Bytes, 1>(a, b, c, row);
    if constexpr (width > tile_padding) {
      if (row < c.rows) band<Bytes / 2, 1>(a, b, c, row);
    }
  }
};

}  // namespace

void tile_product(View<const double> a, View<const double> b, View<double> c) {
  dispatch<TileProduct<false, false>>(a, b, c);
}

void add_tile_product(View<const double> a, View<const double> b, View<double> c) {
  dispatch<TileProduct<true, false>>(a, b, c);
}

void add_tile_product_transposed(View<const double> a, View<const double> b, View<double> c) {
  dispatch<TileProduct<true, true>>(a, b, c);
}

}  // namespace lowtensor
