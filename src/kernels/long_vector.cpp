#include "kernels/long_vector.h"

#include <algorithm>
#include <numeric>

#include "kernels/cpu.h"

namespace lowtensor {

namespace {

template <bool Write>
struct CombineAndDot {
  template <int Bytes>
  LOWTENSOR_INLINE static double run(double* out, double a, const double* x, double b,
                                     const double* y, const double* z, Index size) {
    constexpr int width = lanes<double, Bytes>;
    Vector<double, Bytes> sums{};
    Index i = 0;
    for (Vector<double, Bytes> value, other; i + width <= size; i += width) {
      load(value, x + i);
      if (Write) {
        load(other, y + i);
        value = a * value + b * other;
        store(out + i, value);
      }
      load(other, z + i);
      sums += value * other;
    }
    double sum = sum_lanes(sums);
    for (; i < size; ++i) {
      if (Write) out[i] = a * x[i] + b * y[i];
      sum += (Write ? out[i] : x[i]) * z[i];
    }
    return sum;
  }
};

}  // namespace

double sum_pieces(Index size, int threads, const std::function<double(Index, Index)>& piece) {
  constexpr Index piece_size = 8192;
  std::vector<double> sums((size + piece_size - 1) / piece_size);
  const auto count = static_cast<Index>(sums.size());
  parallel_for(count, count < 4 ? 1 : threads, [&](Index task, int /*worker*/) {
    sums[task] = piece(task * piece_size, std::min(piece_size, size - task * piece_size));
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

double dot(const LongVector& x, const LongVector& y, int threads) {
  return sum_pieces(x.size(), threads, [&](Index first, Index size) {
    return dispatch<CombineAndDot<false>>(nullptr, 1.0, &x[first], 0.0, nullptr, &y[first], size);
  });
}

double combine(LongVector& out, double a, const LongVector& x, double b, const LongVector& y,
               const LongVector& z, int threads) {
  out.resize(x.size());
  return sum_pieces(x.size(), threads, [&](Index first, Index size) {
    return dispatch<CombineAndDot<true>>(&out[first], a, &x[first], b, &y[first], &z[first], size);
  });
}

}  // namespace lowtensor
