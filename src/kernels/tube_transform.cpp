#include "kernels/tube_transform.h"

#include <fftw3.h>

#include <cmath>
#include <stdexcept>

#include "kernels/cpu.h"
#include "kernels/gemm.h"

namespace lowtensor {

struct TubeTransform::Engine {
  virtual ~Engine() = default;
  // The most tubes that apply() takes.
  virtual Index tile(Index length) const = 0;
  virtual void apply(View<const double> in, View<double> out, bool forward) const = 0;
};

namespace {

using Engine = TubeTransform::Engine;
using Plan = std::unique_ptr<fftw_plan_s, decltype(&fftw_destroy_plan)>;

constexpr Index least_tile = 4;

// Long tubes go a few at a time, so that the working space stays near the size of the job.
Index fftw_tile(Index length) { return length <= 512 ? 32 : least_tile; }

// This thread's working space, aligned alike on every call, as FFTW's plans need.
View<double> workspace(Index rows, Index cols) {
  constexpr std::size_t alignment = 64;
  thread_local std::vector<double> buffer;
  const std::size_t needed = rows * cols * sizeof(double);
  buffer.resize(std::max(buffer.size(), (needed + alignment) / sizeof(double)));
  void* start = buffer.data();
  std::size_t space = buffer.size() * sizeof(double);
  return {static_cast<double*>(std::align(alignment, needed, start, space)), rows, cols};
}

// Copies `in` to the top of `out`, and zeroes the rest.
void copy_padded(View<const double> in, View<double> out) {
  for (Index k = 0; k < in.cols; ++k) {
    std::fill(std::copy_n(in.column(k), in.rows, out.column(k)), out.column(k) + out.rows, 0.0);
  }
}

class MatrixEngine : public Engine {
 public:
  explicit MatrixEngine(Matrix<double> basis)
      : forward_(std::move(basis)), inverse_(forward_.cols(), forward_.rows()) {
    for (Index j = 0; j < inverse_.cols(); ++j) {
      for (Index i = 0; i < inverse_.rows(); ++i) inverse_(i, j) = forward_(j, i);
    }
  }
  Index tile(Index length) const override { return std::max<Index>(96, 3072 / length / 32 * 32); }
  void apply(View<const double> in, View<double> out, bool forward) const override {
    if (in.data == out.data) {
      const View<double> copy = workspace(in.rows, in.cols);
      copy_padded(in, copy);
      in = copy;
    }
    multiply(in, forward ? forward_ : inverse_, out);
  }

 private:
  Matrix<double> forward_;
  Matrix<double> inverse_;
};

// Neighbouring tubes a and b lie in memory as the complex tube z = a + ib, which suits FFTW's
// vector code. Then A_k = (Z_k + conj Z_-k) / 2 and B_k = (Z_k - conj Z_-k) / 2i. This kernel
// maps (Z_k, Z_-k) to (Re, Im), or back, for one tile.
template <bool Forward>
struct SeparatePairs {
  template <int Bytes>
  LOWTENSOR_INLINE static void run(View<const double> in, View<double> out) {
    const Index n = in.cols;
    const double single = 1 / std::sqrt(static_cast<double>(n));
    const double paired = single / std::sqrt(2.0);
    for (Index k = 0; 2 * k <= n; ++k) {
      const Index packed = std::max<Index>(2 * k - 1, 0);
      const double* from = in.column(Forward ? k : packed);
      double* to = out.column(Forward ? packed : k);
      if (k == 0 || 2 * k == n) {
        for (Index i = 0; i < in.rows; i += least_tile) scale(from + i, single, to + i);
        continue;
      }
      const double* from_partner = in.column(Forward ? n - k : 2 * k);
      double* to_partner = out.column(Forward ? 2 * k : n - k);
      for (Index i = 0; i < in.rows; i += least_tile) {
        mix(from + i, from_partner + i, paired, to + i, to_partner + i);
      }
    }
  }
  LOWTENSOR_INLINE static void scale(const double* __restrict in, double factor,
                                     double* __restrict out) {
    for (Index i = 0; i < least_tile; ++i) out[i] = in[i] * factor;
  }
  LOWTENSOR_INLINE static void mix(const double* __restrict p, const double* __restrict q,
                                   double factor, double* __restrict first,
                                   double* __restrict second) {
    LOWTENSOR_UNROLL
    for (Index i = 0; i < least_tile; i += 2) {
      first[i] = (Forward ? p[i] + q[i] : p[i] - q[i + 1]) * factor;
      first[i + 1] = (Forward ? p[i + 1] + q[i + 1] : p[i + 1] + q[i]) * factor;
      second[i] = (Forward ? p[i + 1] - q[i + 1] : p[i] + q[i + 1]) * factor;
      second[i + 1] = (Forward ? q[i] - p[i] : p[i + 1] - q[i]) * factor;
    }
  }
};

// Two tiles of working space, for a plan to read and write.
struct Tiles {
  View<double> source;
  View<double> target;
  explicit Tiles(Index length) {
    const View<double> both = workspace(fftw_tile(length), 2 * length);
    source = both.columns(0, length);
    target = both.columns(length, length);
  }
  fftw_complex* complex_source() const { return reinterpret_cast<fftw_complex*>(source.data); }
  fftw_complex* complex_target() const { return reinterpret_cast<fftw_complex*>(target.data); }
};

class FourierEngine : public Engine {
 public:
  explicit FourierEngine(int length)
      : forward_(plan(length, FFTW_FORWARD)), inverse_(plan(length, FFTW_BACKWARD)) {}
  Index tile(Index length) const override { return fftw_tile(length); }
  void apply(View<const double> in, View<double> out, bool forward) const override {
    const Tiles tiles(in.cols);
    const bool whole = in.rows == tiles.source.rows;
    if (forward) {
      copy_padded(in, tiles.source);
      fftw_execute_dft(forward_.get(), tiles.complex_source(), tiles.complex_target());
      dispatch<SeparatePairs<true>>(tiles.target, whole ? out : tiles.source);
      if (!whole) copy_padded(tiles.source.block(0, 0, out.rows, out.cols), out);
    } else {
      if (!whole) copy_padded(in, tiles.target);
      dispatch<SeparatePairs<false>>(whole ? in : tiles.target, tiles.source);
      fftw_execute_dft(inverse_.get(), tiles.complex_source(), tiles.complex_target());
      copy_padded(tiles.target.block(0, 0, out.rows, out.cols), out);
    }
  }

 private:
  static Plan plan(int length, int sign) {
    const int pairs = static_cast<int>(fftw_tile(length) / 2);
    const Tiles tiles(length);
    return {fftw_plan_many_dft(1, &length, pairs, tiles.complex_source(), nullptr, pairs, 1,
                               tiles.complex_target(), nullptr, pairs, 1, sign, FFTW_ESTIMATE),
            fftw_destroy_plan};
  }
  Plan forward_;
  Plan inverse_;
};

class CosineEngine : public Engine {
 public:
  explicit CosineEngine(int length)
      : forward_(plan(length, FFTW_REDFT10)), inverse_(plan(length, FFTW_REDFT01)) {}
  Index tile(Index length) const override { return fftw_tile(length); }
  void apply(View<const double> in, View<double> out, bool forward) const override {
    const Tiles tiles(in.cols);
    copy_padded(in, tiles.source);
    for (Index i = 0; i < in.rows && !forward; ++i) tiles.source(i, 0) *= std::sqrt(2.0);
    fftw_execute_r2r((forward ? forward_ : inverse_).get(), tiles.source.data, tiles.target.data);
    for (Index k = 0; k < in.cols; ++k) {
      const double factor = 1 / std::sqrt((forward && k == 0 ? 4.0 : 2.0) * in.cols);
      for (Index i = 0; i < in.rows; ++i) out(i, k) = tiles.target(i, k) * factor;
    }
  }

 private:
  static Plan plan(int length, fftw_r2r_kind kind) {
    const Tiles tiles(length);
    const int count = static_cast<int>(fftw_tile(length));
    return {fftw_plan_many_r2r(1, &length, count, tiles.source.data, nullptr, count, 1,
                               tiles.target.data, nullptr, count, 1, &kind, FFTW_ESTIMATE),
            fftw_destroy_plan};
  }
  Plan forward_;
  Plan inverse_;
};

bool has_large_prime_factor(Index length) {
  for (const Index prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length > 1;
}

// A product with the transform's matrix beats FFTW on tubes of up to `longest` entries, and on
// longer ones for which FFTW has no fast factors.
template <class FastEngine>
std::shared_ptr<const Engine> fastest_engine(Index length, Index longest) {
  if (length < 1) throw std::invalid_argument("A tube needs at least one entry.");
  auto fast = std::make_shared<const FastEngine>(static_cast<int>(length));
  if (length > (has_large_prime_factor(length) ? 256 : longest)) return fast;
  Matrix<double> basis = Matrix<double>::identity(length);
  const Index tile = fftw_tile(length);
  for (Index first = 0; first < length; first += tile) {
    const View<double> rows = basis.view().block(first, 0, std::min(tile, length - first), length);
    fast->apply(rows, rows, true);
  }
  return std::make_shared<const MatrixEngine>(std::move(basis));
}

}  // namespace

TubeTransform::TubeTransform(Index length, bool paired, std::shared_ptr<const Engine> engine)
    : length_(length), engine_(std::move(engine)) {
  for (Index column = 0; column < length; column += slices_.back().complex ? 2 : 1) {
    slices_.push_back({column, paired && column > 0 && column + 1 < length});
  }
}

TubeTransform TubeTransform::fourier(Index length) {
  return {length, true, fastest_engine<FourierEngine>(length, 16)};
}

TubeTransform TubeTransform::cosine(Index length) {
  return {length, false, fastest_engine<CosineEngine>(length, 128)};
}

TubeTransform TubeTransform::orthogonal(Matrix<double> basis) {
  const Index length = basis.rows();
  if (length < 1 || basis.cols() != length) {
    throw std::invalid_argument("A transform's matrix must be square.");
  }
  return {length, false, std::make_shared<const MatrixEngine>(std::move(basis))};
}

void TubeTransform::forward(View<const double> tubes, View<double> coefficients,
                            int threads) const {
  apply(tubes, coefficients, true, threads);
}

void TubeTransform::inverse(View<const double> coefficients, View<double> tubes,
                            int threads) const {
  apply(coefficients, tubes, false, threads);
}

void TubeTransform::apply(View<const double> in, View<double> out, bool forward,
                          int threads) const {
  if (in.cols != length_ || out.cols != length_ || in.rows != out.rows) {
    throw std::invalid_argument("The tubes do not have the transform's length.");
  }
  const Index tile = engine_->tile(length_);
  const auto run = [&](Index task, int /*worker*/) {
    const Index first = task * tile;
    const Index count = std::min(tile, in.rows - first);
    engine_->apply(in.block(first, 0, count, length_), out.block(first, 0, count, length_),
                   forward);
  };
  parallel_for((in.rows + tile - 1) / tile, in.rows * length_ < 20000 ? 1 : threads, std::ref(run));
}

}  // namespace lowtensor
