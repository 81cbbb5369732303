#include "regression/isotropy.h"

#include <numeric>

namespace lowtensor {
namespace {

// In units of its mean under isotropy, so that one repeated observation proves nothing.
constexpr double largest_overlap_square = 20;

}  // namespace

void IsotropySums::add(const TensorView& x, double scale) {
  const Index size = volume(x.dim);
  double overlap = 0;
  double total = 0;
  double square = 0;
  double fourth = 0;
  for (Index i = 0; i < size; ++i) {
    const double value = scale * x.data[i];
    overlap += value * previous[i];
    total += value;
    square += value * value;
    fourth += value * value * value * value;
    squares[i] += value * value;
    previous[i] = value;
  }
  count += 1;
  fourth_powers += fourth;
  const double expected = square * square / static_cast<double>(size);
  overlap_squares += std::min(overlap * overlap, largest_overlap_square * expected);
  total_squares += total * total;

  for (Index mode = 0; mode < order_of(x.dim); ++mode) {
    const Index step = volume(x.dim, 0, mode);
    const Index slab = step * x.dim[mode];
    for (const double* first = previous.data(); first < previous.data() + size; first += slab) {
      neighbours[mode] += std::transform_reduce(first + step, first + slab, first, 0.0);
    }
  }
}

}  // namespace lowtensor
