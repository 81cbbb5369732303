// The blocked product of Goto and van de Geijn. Complex products run on the real kernel: an entry
// of `a` is packed as the 2 x 2 block [re -im; im re], and those of `b` and `c` are pairs of rows.
#include "kernels/gemm.h"

#include <stdexcept>

#include "kernels/cpu.h"

namespace lowtensor {
namespace {

constexpr Index tile_cols = 6;
constexpr Index panel_depth = 256;  // in reals
constexpr Index panel_bytes = 768;  // height of a packed panel of `a`
constexpr Index panel_cols = 1020;
constexpr double threaded_work = 4e5;  // multiplications that repay starting threads

template <class T>
using RealOf = decltype(std::abs(T()));

template <class T>
constexpr Index parts = std::is_same_v<T, Complex> ? 2 : 1;

template <int Bytes>
constexpr int tile_vectors = Bytes == 64 ? 4 : 2;

// One tile of c = alpha a b + beta c, in reals.
template <class R>
struct Tile {
  const R* a;
  Index a_step;  // along the depth
  const R* b;
  Index b_step;
  Index b_stride;  // between columns
  Index depth;
  View<R> c;
  R alpha;
  R beta;
};

template <class R, int Bytes, int Vectors, int Cols>
LOWTENSOR_INLINE void multiply_tile(const Tile<R>& tile) {
  using V = Vector<R, Bytes>;
  constexpr int width = lanes<R, Bytes>;
  V sums[Cols][Vectors] = {};
  const R* a = tile.a;
  const R* b = tile.b;
  for (Index k = 0; k < tile.depth; ++k, a += tile.a_step, b += tile.b_step) {
    V left[Vectors];
    LOWTENSOR_UNROLL
    for (int v = 0; v < Vectors; ++v) load(left[v], a + v * width);
    LOWTENSOR_UNROLL
    for (int j = 0; j < Cols; ++j) {
      const R right = b[j * tile.b_stride];
      LOWTENSOR_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[j][v] += left[v] * right;
    }
  }
  const View<R> c = tile.c;
  const R alpha = tile.alpha;
  const R beta = tile.beta;
  const bool whole = c.rows == Vectors * width;
  R edge[Cols][Vectors * width];
  LOWTENSOR_UNROLL
  for (int j = 0; j < Cols; ++j) {
    R* out = whole ? c.data + j * c.stride : edge[j];
    LOWTENSOR_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      V old = {};
      if (whole && beta != 0) load(old, out + v * width);
      store(out + v * width, sums[j][v] * alpha + old * beta);
    }
  }
  for (int j = 0; j < Cols && !whole; ++j) {
    R* out = c.data + j * c.stride;
    for (Index i = 0; i < c.rows; ++i) out[i] = edge[j][i] + (beta != 0 ? beta * out[i] : 0);
  }
}

// Picks the instance with as few columns and vectors as the tile needs.
template <class R, int Cols = tile_cols>
struct TileKernel {
  template <int Bytes>
  LOWTENSOR_INLINE static void run(const Tile<R>& tile) {
    if constexpr (Cols > 1) {
      if (tile.c.cols < Cols) return TileKernel<R, Cols - 1>::template run<Bytes>(tile);
    }
    if (tile.c.rows <= lanes<R, Bytes>) return multiply_tile<R, Bytes, 1, Cols>(tile);
    multiply_tile<R, Bytes, tile_vectors<Bytes>, Cols>(tile);
  }
};

struct TileBytes {
  template <int Bytes>
  LOWTENSOR_INLINE static Index run() {
    return Bytes * tile_vectors<Bytes>;
  }
};

// c = alpha a' b + beta c by dot products, which beats packing `a` when `b` has few columns.
template <class R>
struct DotKernel {
  template <int Bytes>
  LOWTENSOR_INLINE static void run(View<const R> a, View<const R> b, View<R> c, R alpha, R beta) {
    constexpr int width = lanes<R, Bytes>;
    constexpr int group = 4;
    for (Index i = 0; i < a.cols; i += group) {
      const R* left[group];
      for (int g = 0; g < group; ++g) left[g] = a.column(std::min(i + g, a.cols - 1));
      for (Index j = 0; j < b.cols; ++j) {
        const R* right = b.column(j);
        Vector<R, Bytes> sums[group] = {};
        Index k = 0;
        for (Vector<R, Bytes> x, y; k + width <= a.rows; k += width) {
          load(y, right + k);
          LOWTENSOR_UNROLL
          for (int g = 0; g < group; ++g) {
            load(x, left[g] + k);
            sums[g] += x * y;
          }
        }
        LOWTENSOR_UNROLL
        for (int g = 0; g < group; ++g) {
          if (i + g >= a.cols) break;
          R total = sum_lanes(sums[g]);
          for (Index rest = k; rest < a.rows; ++rest) total += left[g][rest] * right[rest];
          c(i + g, j) = alpha * total + (beta != 0 ? beta * c(i + g, j) : 0);
        }
      }
    }
  }
};

template <class T>
Operand<T> block_of(Operand<T> x, Index row, Index col, Index height, Index width) {
  x.view =
      x.adjoint ? x.view.block(col, row, width, height) : x.view.block(row, col, height, width);
  return x;
}

// Copies a strip that is exactly one tile high.
template <class R>
struct CopyStrip {
  template <int Bytes>
  LOWTENSOR_INLINE static void run(View<const R> strip, R* out) {
    Vector<R, Bytes> values;
    for (Index k = 0; k < strip.cols; ++k) {
      LOWTENSOR_UNROLL
      for (int v = 0; v < tile_vectors<Bytes>; ++v, out += lanes<R, Bytes>) {
        load(values, strip.column(k) + v * lanes<R, Bytes>);
        store(out, values);
      }
    }
  }
};

// Writes a strip of `a` with `step` reals between its columns, padded with zeros.
template <class T, class R>
void pack_left(const Operand<T>& a, Index step, R* out) {
  const Index rows = a.rows();
  const Index depth = a.cols();
  if (rows * parts<T> < step) std::fill_n(out, step * depth * parts<T>, R());
  if constexpr (parts<T> == 2) {
    for (Index k = 0; k < depth; ++k, out += 2 * step) {
      for (Index i = 0; i < rows; ++i) {
        const T value = a(i, k);
        out[2 * i] = out[step + 2 * i + 1] = value.real();
        out[2 * i + 1] = value.imag();
        out[step + 2 * i] = -value.imag();
      }
    }
  } else if (a.adjoint) {
    for (Index i = 0; i < rows; ++i) {
      const R* from = a.view.column(i);
      LOWTENSOR_UNROLL
      for (Index k = 0; k < depth; ++k) out[i + k * step] = from[k];
    }
  } else if (rows == step) {
    dispatch<CopyStrip<R>>(a.view, out);
  } else {
    for (Index k = 0; k < depth; ++k) std::copy_n(a.view.column(k), rows, out + k * step);
  }
}

// Writes an adjoint `b` as strips of tile_cols columns, each row by row.
template <class T, class R>
void pack_right(const Operand<T>& b, R* out) {
  for (Index first = 0; first < b.cols(); first += tile_cols) {
    const Index cols = std::min(tile_cols, b.cols() - first);
    for (Index k = 0; k < b.rows(); ++k, out += tile_cols * parts<T>) {
      const T* from = &b.view(first, k);
      LOWTENSOR_UNROLL
      for (Index j = 0; j < tile_cols; ++j) {
        if (j == cols) break;
        out[j] = std::real(from[j]);
        if constexpr (parts<T> == 2) out[tile_cols + j] = -from[j].imag();
      }
    }
  }
}

template <class R>
R* scratch(std::vector<R>& buffer, Index size) {
  if (static_cast<Index>(buffer.size()) < size) buffer.resize(size);
  return buffer.data();
}

// The product of one panel of `a` and one of `b`, which is in `packed_b` if it is an adjoint.
// Tiles in which every row + diagonal < column are skipped.
template <class T, class R>
void multiply_panel(const Operand<T>& a, const Operand<T>& b, const R* packed_b, View<T> c, R alpha,
                    R beta, Index diagonal) {
  const Index step = dispatch<TileBytes>() / static_cast<Index>(sizeof(R));
  const Index height = step / parts<T>;
  const Index depth = a.cols() * parts<T>;
  const bool in_place = parts<T> == 1 && !a.adjoint && c.cols <= 2 * tile_cols;
  thread_local std::vector<R> buffer;
  R* packed_a = scratch(buffer, (c.rows * parts<T> + step) * depth);
  for (Index i = 0; i < c.rows; i += height) {
    if (in_place && i + height <= c.rows) continue;
    pack_left(block_of(a, i, 0, std::min(height, c.rows - i), a.cols()), step,
              packed_a + i * parts<T> * depth);
  }
  Tile<R> tile{nullptr,
               step,
               nullptr,
               b.adjoint ? tile_cols : 1,
               b.adjoint ? 1 : b.view.stride * parts<T>,
               depth,
               {},
               alpha,
               beta};
  for (Index j = 0; j < c.cols; j += tile_cols) {
    tile.b = b.adjoint ? packed_b + j * depth : reinterpret_cast<const R*>(b.view.column(j));
    for (Index i = 0; i < c.rows; i += height) {
      if (i + height + diagonal <= j) continue;
      const bool direct = in_place && i + height <= c.rows;
      tile.a = direct ? reinterpret_cast<const R*>(&a.view(i, 0)) : packed_a + i * parts<T> * depth;
      tile.a_step = direct ? a.view.stride : step;
      tile.c = {reinterpret_cast<R*>(&c(i, j)), std::min(height, c.rows - i) * parts<T>,
                std::min(tile_cols, c.cols - j), c.stride * parts<T>};
      dispatch<TileKernel<R>>(tile);
    }
  }
}

template <class T, class R>
void multiply_serially(const Operand<T>& a, const Operand<T>& b, View<T> c, R alpha, R beta,
                       Index diagonal) {
  if constexpr (parts<T> == 1) {
    if (a.adjoint && !b.adjoint && c.cols <= 4 && a.cols() >= 64) {
      return dispatch<DotKernel<R>>(a.view, b.view, c, alpha, beta);
    }
  }
  // Read in place, a thin product follows one stream of memory for each step of depth.
  const bool streams =
      parts<T> == 1 && !a.adjoint && c.cols <= 2 * tile_cols && c.rows * a.cols() > 100000;
  const Index most_depth = streams ? 16 : panel_depth / parts<T>;
  const Index most_rows = (streams ? 16 : 1) * panel_bytes / static_cast<Index>(sizeof(T));
  thread_local std::vector<R> buffer;
  for (Index j = 0; j < c.cols; j += panel_cols) {
    const Index cols = std::min(panel_cols, c.cols - j);
    for (Index k = 0; k == 0 || k < a.cols(); k += most_depth) {
      const Index depth = std::min(most_depth, a.cols() - k);
      const Operand<T> right = block_of(b, k, j, depth, cols);
      R* packed_b = b.adjoint ? scratch(buffer, (cols + tile_cols) * depth * parts<T>) : nullptr;
      if (b.adjoint) pack_right(right, packed_b);
      for (Index i = 0; i < c.rows; i += most_rows) {
        const Index rows = std::min(most_rows, c.rows - i);
        if (i + rows + diagonal <= j) continue;
        multiply_panel(block_of(a, i, k, rows, depth), right, packed_b, c.block(i, j, rows, cols),
                       alpha, k == 0 ? beta : R(1), diagonal + i - j);
      }
    }
  }
}

// A complex matrix times one vector, without packing: `a` is read as a real matrix of twice the
// height, and multiplied by two real columns.
void multiply_vector(const Operand<Complex>& a, const Operand<Complex>& b, View<Complex> c,
                     double alpha, double beta, int threads) {
  const View<const double> real(reinterpret_cast<const double*>(a.view.data), 2 * a.view.rows,
                                a.view.cols, 2 * a.view.stride);
  Matrix<double> right(a.adjoint ? real.rows : real.cols, 2);
  for (Index k = 0; k < b.rows(); ++k) {
    const Complex value = b(k, 0);
    if (a.adjoint) {
      right(2 * k, 0) = value.real();
      right(2 * k + 1, 1) = -value.real();
      right(2 * k + 1, 0) = right(2 * k, 1) = value.imag();
    } else {
      right(k, 0) = value.real();
      right(k, 1) = value.imag();
    }
  }
  const Matrix<double> sums = product(a.adjoint ? adjoint(real) : Operand(real), right, threads);
  for (Index i = 0; i < c.rows; ++i) {
    const Complex value = a.adjoint ? Complex(sums(i, 0), sums(i, 1))
                                    : Complex(sums(2 * i, 0) - sums(2 * i + 1, 1),
                                              sums(2 * i + 1, 0) + sums(2 * i, 1));
    c(i, 0) = alpha * value + (beta != 0 ? beta * c(i, 0) : 0);
  }
}

}  // namespace

template <class T>
void gemm(Operand<T> a, Operand<T> b, View<T> c, double alpha, double beta, int threads,
          bool lower) {
  if (a.cols() != b.rows() || a.rows() != c.rows || b.cols() != c.cols) {
    throw std::invalid_argument("The shapes in a matrix product do not agree.");
  }
  const Index depth = a.cols();
  if constexpr (parts<T> == 2) {
    if (c.cols == 1 && depth >= 32) return multiply_vector(a, b, c, alpha, beta, threads);
  }
  const auto run = [&](Index row, Index col, Index height, Index width) {
    multiply_serially(block_of(a, row, 0, height, depth), block_of(b, 0, col, depth, width),
                      c.block(row, col, height, width), static_cast<RealOf<T>>(alpha),
                      static_cast<RealOf<T>>(beta), lower ? row - col : width);
  };
  const double work = static_cast<double>(c.rows) * c.cols * depth * parts<T> * parts<T>;
  const int workers = work < threaded_work ? 1 : usable_threads(threads);
  if (workers == 1) return run(0, 0, c.rows, c.cols);

  const bool by_rows = !lower && c.rows > c.cols;
  const auto boundary = [&](Index part) {
    const double share = static_cast<double>(part) / workers;
    // Columns of a triangle shorten, so equal areas take unequal widths.
    const double cut = lower ? 1 - std::sqrt(1 - share) : share;
    return static_cast<Index>(cut * static_cast<double>(by_rows ? c.rows : c.cols));
  };
  parallel_for(workers, workers, [&](Index part, int /*worker*/) {
    const Index first = boundary(part);
    const Index count = boundary(part + 1) - first;
    if (by_rows) return run(first, 0, count, c.cols);
    const Index top = lower ? first : 0;
    run(top, first, c.rows - top, count);
  });
}

template <class T>
void mirror_lower(View<T> c) {
  constexpr Index side = 16;
  for (Index first = 0; first < c.cols; first += side) {
    for (Index i = first + 1; i < c.rows; ++i) {
      const Index end = std::min(i, first + side);
      for (Index j = first; j < end; ++j) c(j, i) = conjugate(c(i, j));
    }
  }
}

template void gemm(Operand<float>, Operand<float>, View<float>, double, double, int, bool);
template void gemm(Operand<double>, Operand<double>, View<double>, double, double, int, bool);
template void gemm(Operand<Complex>, Operand<Complex>, View<Complex>, double, double, int, bool);
template void mirror_lower(View<float>);
template void mirror_lower(View<double>);
template void mirror_lower(View<Complex>);

}  // namespace lowtensor
