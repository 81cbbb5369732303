#include "kernels/contraction.h"

#include "kernels/cpu.h"

namespace lowtensor {
namespace {

// Columns of x that are read together. With three columns of a factor, their twelve products
// fill the registers.
constexpr int panel_width = 4;
// Rows of a panel that stay in the first-level cache between its two uses.
constexpr Index panel_height = 256;

struct Panel {
  View<const double> x, left, right;
  View<double> x_left, x_right;
  Index ahead;  // from an entry of x to the one that is read a panel later
};

template <int Bytes, int Width, int Rank>
LOWTENSOR_INLINE void multiply_left(const Panel& panel) {
  using Pack = Vector<double, Bytes>;
  const View<const double> x = panel.x;
  const View<const double> left = panel.left;
  Pack sums[Width][Rank] = {};
  Index i = 0;
  for (; i + lanes<double, Bytes> <= x.rows; i += lanes<double, Bytes>) {
    Pack weights[Rank];
    LOWTENSOR_UNROLL
    for (int a = 0; a < Rank; ++a) load(weights[a], &left(i, a));
    LOWTENSOR_UNROLL
    for (int j = 0; j < Width; ++j) {
      Pack value;
      load(value, &x(i, j));
      LOWTENSOR_UNROLL
      for (int a = 0; a < Rank; ++a) sums[j][a] += value * weights[a];
    }
  }
  LOWTENSOR_UNROLL
  for (int j = 0; j < Width; ++j) {
    LOWTENSOR_UNROLL
    for (int a = 0; a < Rank; ++a) {
      double total = sum_lanes(sums[j][a]);
      for (Index rest = i; rest < x.rows; ++rest) total += x(rest, j) * left(rest, a);
      panel.x_left(j, a) += total;
    }
  }
}

// The panel is in cache by now, so this loop also asks for the next one.
template <int Bytes, int Width, int Rank>
LOWTENSOR_INLINE void multiply_right(const Panel& panel) {
  using Pack = Vector<double, Bytes>;
  const View<const double> x = panel.x;
  const View<double> out = panel.x_right;
  const Index ahead = panel.ahead;
  double weights[Width][Rank];
  LOWTENSOR_UNROLL
  for (int j = 0; j < Width; ++j) {
    LOWTENSOR_UNROLL
    for (int a = 0; a < Rank; ++a) weights[j][a] = panel.right(j, a);
  }
  Index i = 0;
  for (; i + lanes<double, Bytes> <= x.rows; i += lanes<double, Bytes>) {
    Pack sums[Rank];
    LOWTENSOR_UNROLL
    for (int a = 0; a < Rank; ++a) load(sums[a], &out(i, a));
    LOWTENSOR_UNROLL
    for (int j = 0; j < Width; ++j) {
      Pack value;
      load(value, &x(i, j));
      __builtin_prefetch(&x(i, j) + ahead);
      LOWTENSOR_UNROLL
      for (int a = 0; a < Rank; ++a) sums[a] += value * weights[j][a];
    }
    LOWTENSOR_UNROLL
    for (int a = 0; a < Rank; ++a) store(&out(i, a), sums[a]);
  }
  for (; i < x.rows; ++i) {
    for (int a = 0; a < Rank; ++a) {
      for (int j = 0; j < Width; ++j) out(i, a) += x(i, j) * panel.right(j, a);
    }
  }
}

struct ContractBothSides {
  template <int Bytes, int Width, int Rank>
  LOWTENSOR_INLINE static void run_panel(const Panel& whole, Index row, Index col, Index first) {
    const Index height = std::min(panel_height, whole.x.rows - row);
    const bool last_rows = row + height == whole.x.rows;
    const Panel panel{whole.x.block(row, col, height, Width),
                      whole.left.block(row, first, height, Rank),
                      whole.right.block(col, first, Width, Rank),
                      whole.x_left.block(col, first, Width, Rank),
                      whole.x_right.block(row, first, height, Rank),
                      last_rows ? Width * whole.x.stride - row : height};
    multiply_left<Bytes, Width, Rank>(panel);
    multiply_right<Bytes, Width, Rank>(panel);
  }

  template <int Bytes, int Width>
  LOWTENSOR_INLINE static void run_columns(const Panel& whole, Index col) {
    const Index rank = whole.left.cols;
    for (Index row = 0; row < whole.x.rows; row += panel_height) {
      Index first = 0;
      for (; first + 3 <= rank; first += 3) run_panel<Bytes, Width, 3>(whole, row, col, first);
      if (rank - first == 2) run_panel<Bytes, Width, 2>(whole, row, col, first);
      if (rank - first == 1) run_panel<Bytes, Width, 1>(whole, row, col, first);
    }
  }

  template <int Bytes>
  LOWTENSOR_INLINE static void run(const Panel& whole) {
    Index col = 0;
    for (; col + panel_width <= whole.x.cols; col += panel_width) {
      run_columns<Bytes, panel_width>(whole, col);
    }
    for (; col < whole.x.cols; ++col) run_columns<Bytes, 1>(whole, col);
  }
};

struct AddCombination {
  template <int Bytes, int Width>
  LOWTENSOR_INLINE static void add(const double* const* vectors, const double* weights, Index first,
                                   Index last, double* out) {
    const double* from[Width];
    double weight[Width];
    std::copy_n(vectors, Width, from);
    std::copy_n(weights, Width, weight);
    Index i = first;
    for (; i + lanes<double, Bytes> <= last; i += lanes<double, Bytes>) {
      Vector<double, Bytes> sum;
      load(sum, out + i);
      LOWTENSOR_UNROLL
      for (int j = 0; j < Width; ++j) {
        Vector<double, Bytes> value;
        load(value, from[j] + i);
        sum += value * weight[j];
      }
      store(out + i, sum);
    }
    for (; i < last; ++i) {
      for (int j = 0; j < Width; ++j) out[i] += from[j][i] * weight[j];
    }
  }

  template <int Bytes>
  LOWTENSOR_INLINE static void run(const double* const* vectors, const double* weights, Index count,
                                   Index first, Index last, double* out) {
    Index j = 0;
    for (; j + panel_width <= count; j += panel_width) {
      add<Bytes, panel_width>(vectors + j, weights + j, first, last, out);
    }
    for (; j < count; ++j) add<Bytes, 1>(vectors + j, weights + j, first, last, out);
  }
};

// Zero times a value is zero, unless the value is not finite.
struct AllFinite {
  template <int Bytes>
  LOWTENSOR_INLINE static bool run(const double* values, Index size) {
    constexpr int step = panel_width * lanes<double, Bytes>;
    Vector<double, Bytes> sums[panel_width] = {};
    Index i = 0;
    for (; i + step <= size; i += step) {
      LOWTENSOR_UNROLL
      for (int j = 0; j < panel_width; ++j) {
        Vector<double, Bytes> value;
        load(value, values + i + j * lanes<double, Bytes>);
        sums[j] += value * 0.0;
      }
    }
    double total = 0;
    for (; i < size; ++i) total += values[i] * 0.0;
    for (const auto& sum : sums) total += sum_lanes(sum);
    return total == 0;
  }
};

}  // namespace

void contract_both_sides(View<const double> x, View<const double> left, View<const double> right,
                         View<double> x_left, View<double> x_right) {
  dispatch<ContractBothSides>(Panel{x, left, right, x_left, x_right, 0});
}

void add_combination(const double* const* vectors, const double* weights, Index count, Index first,
                     Index last, double* out) {
  dispatch<AddCombination>(vectors, weights, count, first, last, out);
}

bool all_finite(const double* values, Index size) { return dispatch<AllFinite>(values, size); }

}  // namespace lowtensor
