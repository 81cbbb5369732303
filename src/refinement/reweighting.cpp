#include "refinement/reweighting.h"

#include <cmath>
#include <functional>
#include <utility>

#include "kernels/cpu.h"
#include "kernels/dense.h"

namespace lowtensor {
namespace {

constexpr Index longest_tile = 256;
constexpr Index chunk_rows = 1536;  // tubes in one task
constexpr double tiny = 1e-12;

// out = a x + b y. `out` may be `x` or `y`.
struct Combine {
  template <int Bytes>
  LOWTENSOR_INLINE static void run(float* out, Index count, float a, const float* x, float b,
                                   const float* y) {
    constexpr int width = lanes<float, Bytes>;
    Index at = 0;
    for (Vector<float, Bytes> left, right; at + width <= count; at += width) {
      load(left, x + at);
      load(right, y + at);
      store(out + at, left * a + right * b);
    }
    for (; at < count; ++at) out[at] = x[at] * a + y[at] * b;
  }
};

void combine(float* out, Index count, double a, const float* x, double b, const float* y) {
  dispatch<Combine>(out, count, static_cast<float>(a), x, static_cast<float>(b), y);
}

// Multiplies x by a mask, and returns its inner product with y, which may be x. Short runs are
// summed in single precision, and their sums in double.
struct MaskedDot {
  template <int Bytes>
  LOWTENSOR_INLINE static double run(float* x, const float* mask, const float* y, Index count) {
    constexpr Index width = lanes<float, Bytes>;
    constexpr Index run_length = 16 * width;
    double total = 0;
    Index at = 0;
    for (Vector<float, Bytes> left, right; at + run_length <= count;) {
      Vector<float, Bytes> sum = {};
      for (const Index end = at + run_length; at < end; at += width) {
        load(left, x + at);
        load(right, mask + at);
        left *= right;
        store(x + at, left);
        load(right, y + at);
        sum += left * right;
      }
      total += sum_lanes(sum);
    }
    for (; at < count; ++at) {
      x[at] *= mask[at];
      total += x[at] * y[at];
    }
    return total;
  }
};

template <class To, class From>
Matrix<To> converted(const Matrix<From>& from) {
  Matrix<To> to(from.rows(), from.cols());
  std::copy(from.begin(), from.end(), to.begin());
  return to;
}

// Term 0 is the slice itself, and terms 1 and 2 its differences along those modes.
struct Term {
  Index down;
  Index across;
  explicit Term(int term) : down(term == 1 ? 1 : 0), across(term == 2 ? 1 : 0) {}

  // Fills `out` with the block of the term that starts at (row, col).
  void read(View<const float> slice, Index row, Index col, View<float> out) const {
    for (Index j = 0; j < out.cols; ++j) {
      combine(out.column(j), out.rows, 1, &slice(row + down, col + j + across), -(down + across),
              &slice(row, col + j));
    }
  }

  // The adjoint of read() on the whole term, times `weight`, is added to `slice`.
  void add_adjoint(View<const float> term, double weight, View<float> slice) const {
    for (Index j = 0; j < term.cols; ++j) {
      float* ahead = &slice(down, j + across);
      combine(ahead, term.rows, 1, ahead, weight, term.column(j));
      if (down + across == 0) continue;
      combine(slice.column(j), term.rows, 1, slice.column(j), -weight, term.column(j));
    }
  }
};

// A block of one term of one slice, with its weights L and R.
struct Tile {
  int term;
  Index slice, row, col, rows, cols;
  Matrix<float> left, right;
  Eigenpairs<double> spectrum;  // of the smaller Gram matrix
};

// The quadratic penalty of one round. Arrays are (n1 n2) x n3 matrices.
class Penalty {
 public:
  Penalty(const Volume& volume, const ReweightingSettings& settings, int threads)
      : settings_(settings),
        dim_(volume.dim),
        threads_(threads),
        rotated_(dim_[0] * dim_[1], dim_[2]) {
    for (int term = 0; term < 3; ++term) {
      if (settings.terms[term] <= 0 || (term > 0 && dim_[term - 1] == 1)) continue;
      terms_.push_back(term);
      term_values_[term] = Matrix<float>(rotated_.rows(), dim_[2]);
      if (settings.low_rank) cut_tiles(term);
    }
  }

  void learn(View<const float> estimate) {
    learn_transform(estimate);
    if (!settings_.low_rank) return;
    rotate(estimate, basis_, rotated_);
    for_each_tile([](Tile& tile, const Matrix<float>& block) {
      const Operand<float> wide = tile.rows <= tile.cols ? Operand(block) : adjoint(block);
      tile.spectrum = hermitian_eigen(converted<double>(product(wide, adjoint(wide))));
    });
    std::array<double, 3> sums{};
    std::array<double, 3> counts{};
    for (const Tile& tile : tiles_) {
      for (const double value : tile.spectrum.values) sums[tile.term] += std::sqrt(std::abs(value));
      counts[tile.term] += tile.spectrum.values.size();
    }
    for_each_tile([&](Tile& tile, const Matrix<float>& block) {
      const double mean = sums[tile.term] / counts[tile.term];
      set_weights(tile, block, settings_.offset * mean * mean + tiny);
    });
  }

  // Half the gradient of the penalty at `x`.
  void apply(View<const float> x, View<float> gradient) {
    rotate(x, basis_, rotated_);
    for_each_tile([&](const Tile& tile, const Matrix<float>& block) {
      const View<float> out =
          term_slice(tile.term, tile.slice).block(tile.row, tile.col, tile.rows, tile.cols);
      multiply(tile.left, block, out);
      multiply(block, tile.right, out, 1, 1);
    });
    parallel_for(dim_[2], threads_, [&](Index k, int /*worker*/) {
      if (!settings_.low_rank) read_terms(rotated_slice(k), k);
      std::fill_n(rotated_.column(k), rotated_.rows(), 0.0F);
      add_terms(k, settings_.low_rank ? 1 : slice_weights_[k]);
      if (settings_.low_rank) return;
      read_terms(rotated_slice(k), k);
      add_terms(k, 1);
    });
    rotate(rotated_, adjoint(basis_), gradient);
  }

 private:
  View<float> rotated_slice(Index k) { return {rotated_.column(k), dim_[0], dim_[1]}; }

  View<float> term_slice(int term, Index k) {
    return {term_values_[term].column(k), dim_[0] - Term(term).down, dim_[1] - Term(term).across};
  }

  void read_terms(View<const float> slice, Index k) {
    for (const int term : terms_) Term(term).read(slice, 0, 0, term_slice(term, k));
  }

  void add_terms(Index k, double weight) {
    for (const int term : terms_) {
      Term(term).add_adjoint(term_slice(term, k), weight * settings_.terms[term], rotated_slice(k));
    }
  }

  void cut_tiles(int term) {
    const View<float> whole = term_slice(term, 0);
    const Index side = std::clamp<Index>(3 * std::min(whole.rows, whole.cols), 32, longest_tile);
    const Index down = (whole.rows + side - 1) / side;
    const Index across = (whole.cols + side - 1) / side;
    for (Index at = 0; at < down * across * dim_[2]; ++at) {
      const Index i = at % down;
      const Index j = at / down % across;
      const Index row = i * whole.rows / down;
      const Index col = j * whole.cols / across;
      const Index rows = (i + 1) * whole.rows / down - row;
      const Index cols = (j + 1) * whole.cols / across - col;
      tiles_.push_back({term, at / (down * across), row, col, rows, cols, {}, {}, {}});
    }
  }

  void for_each_tile(const std::function<void(Tile&, const Matrix<float>&)>& body) {
    const auto visit = [&](Index at, int /*worker*/) {
      Tile& tile = tiles_[at];
      Matrix<float> block(tile.rows, tile.cols);
      Term(tile.term).read(rotated_slice(tile.slice), tile.row, tile.col, block);
      body(tile, block);
    };
    parallel_for(tiles_.size(), threads_, visit, Schedule::dynamic);
  }

  void rotate(View<const float> in, const Operand<float>& basis, View<float> out) const {
    parallel_for((in.rows + chunk_rows - 1) / chunk_rows, threads_, [&](Index at, int /*worker*/) {
      const Index first = at * chunk_rows;
      const Index rows = std::min(chunk_rows, in.rows - first);
      multiply(in.block(first, 0, rows, in.cols), basis, out.block(first, 0, rows, in.cols));
    });
  }

  void learn_transform(View<const float> estimate) {
    for (Index k = 0; k < dim_[2]; ++k) read_terms({estimate.column(k), dim_[0], dim_[1]}, k);
    Matrix<float> covariance(dim_[2], dim_[2]);
    for (const int term : terms_) gram(adjoint(term_values_[term]), covariance, 1, 1);
    const Eigenpairs<double> pairs = hermitian_eigen(converted<double>(covariance));
    basis_ = converted<float>(pairs.vectors);
    double mean = 0;
    for (const double value : pairs.values) mean += std::sqrt(std::abs(value)) / dim_[2];
    slice_weights_.clear();
    for (const double value : pairs.values) {
      slice_weights_.push_back(shrinkage(value, settings_.offset * mean * mean + tiny));
    }
  }

  double shrinkage(double squared_value, double offset) const {
    return std::pow(std::abs(squared_value) / offset + 1, -settings_.power);
  }

  // With G G' = U S U' on the short side, the long side's weight is I - G'U (I - f(S)) / S U'G.
  void set_weights(Tile& tile, const Matrix<float>& block, double offset) const {
    const bool wide = tile.rows <= tile.cols;
    Matrix<float> near = converted<float>(tile.spectrum.vectors);
    Matrix<float> far = product(wide ? adjoint(block) : Operand(block), near);
    for (Index j = 0; j < near.cols(); ++j) {
      const double value = std::max(tile.spectrum.values[j], 1e-6 * offset);
      const double kept = shrinkage(value, offset);
      float* column = near.column(j);
      combine(column, near.rows(), std::sqrt(kept), column, 0, column);
      column = far.column(j);
      combine(column, far.rows(), std::sqrt((1 - kept) / value), column, 0, column);
    }
    const double scale = 1 / std::sqrt(offset);
    tile.left = Matrix<float>(near.rows(), near.rows());
    tile.right = Matrix<float>::identity(far.rows());
    gram(near, tile.left, scale);
    gram(far, tile.right, -scale, scale);
    if (!wide) std::swap(tile.left, tile.right);
    tile.spectrum = {};
  }

  ReweightingSettings settings_;
  Extent dim_;
  int threads_;
  std::vector<int> terms_;
  std::vector<Tile> tiles_;
  Matrix<float> basis_;
  std::vector<double> slice_weights_;
  Matrix<float> rotated_;
  std::array<Matrix<float>, 3> term_values_;
};

}  // namespace

void reweight(Volume& volume, const ReweightingSettings& settings, const Execution& execution) {
  const Index size = volume.size();
  const View<float> estimate(volume.values.data(), size / volume.dim[2], volume.dim[2]);
  Penalty penalty(volume, settings, execution.threads);
  Matrix<float> gradient(estimate.rows, estimate.cols);
  Matrix<float> direction = gradient;
  Matrix<float> curved = gradient;
  std::vector<float> gaps(size);
  std::transform(volume.observed.begin(), volume.observed.end(), gaps.begin(),
                 std::logical_not<>());
  const auto dot_on_gaps = [&](Matrix<float>& x, const Matrix<float>& y) {
    return dispatch<MaskedDot>(x.data(), gaps.data(), y.data(), size);
  };
  for (int round = 0; round < settings.rounds; ++round) {
    penalty.learn(estimate);
    penalty.apply(estimate, gradient);
    double norm = dot_on_gaps(gradient, gradient);
    direction = gradient;
    const double settled = 1e-8 * norm;
    for (int step = 0; step < settings.steps && norm > settled; ++step) {
      execution.poll();
      penalty.apply(direction, curved);
      const double curvature = dot_on_gaps(curved, direction);
      if (!(curvature > 0)) break;
      combine(estimate.data, size, 1, estimate.data, -norm / curvature, direction.data());
      combine(gradient.data(), size, 1, gradient.data(), -norm / curvature, curved.data());
      const double previous = std::exchange(norm, dot_on_gaps(gradient, gradient));
      combine(direction.data(), size, 1, gradient.data(), norm / previous, direction.data());
    }
  }
}

}  // namespace lowtensor
