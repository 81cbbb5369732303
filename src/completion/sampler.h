// Compares a factored array with the observations, touching only the tubes that hold some.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "completion/factors.h"
#include "completion/observed.h"

namespace lowtensor {

// Sums over the observed entries.
struct Misfit {
  double loss = 0;     // half the sum of squares, or of the robust loss
  double squares = 0;  // of the residuals; under the robust loss, of their influences
  double sum = 0;      // of the same

  Misfit& operator+=(const Misfit& other) {
    loss += other.loss;
    squares += other.squares;
    sum += other.sum;
    return *this;
  }
};

// What one sweep computes. With E a transformed slice of the residuals (observed minus model,
// zero elsewhere) and (A, B) that of `multipliers`, side 0 of `out` gets conj(B) E^T and side 1
// gets conj(A) E. When the multipliers are the model, that is minus the gradient of the loss.
struct Sweep {
  const Factors& model;
  const Factors& multipliers;
  Factors& out;  // has the ranks of `multipliers`; only the sampler's own slices are written
  std::array<bool, 2> sides = {true, true};
  double robust_scale = 0;  // that of the Cauchy loss; zero for least squares
};

class Sampler {
 public:
  virtual ~Sampler() = default;
  virtual Misfit sweep(const Sweep& job) = 0;
};

// The entries of the block [rows, cols, ]. List the slices with the most entries first.
struct Block {
  std::vector<Index> rows;
  std::vector<Index> cols;
  double area = 0;  // the number of tubes that may hold entries
};

// Picks tiles or single tubes, whichever is faster. `transform` must outlive the sampler.
std::unique_ptr<Sampler> make_sampler(const Observed& observed, const Block& block,
                                      const TubeTransform& transform, int threads);

std::unique_ptr<Sampler> make_tile_sampler(const Observed& observed, const Block& block,
                                           const TubeTransform& transform, int threads);
std::unique_ptr<Sampler> make_tube_sampler(const Observed& observed, const Block& block,
                                           const TubeTransform& transform, int threads);

// Writes the model's value, less its offset, at each position of `at`.
void evaluate(const Factors& model, const TubeTransform& transform, const Observed& at, double* out,
              int threads);

// Observations in batches, each of which fills part of a buffer of tubes.
struct Batches {
  std::vector<Index> starts;           // of each batch, and the end of the last
  std::vector<std::uint32_t> offsets;  // in the buffer
  std::vector<double> values;

  // Takes the model's coefficients in `tubes`, and leaves those of a batch's residuals there.
  Misfit compare(Index batch, const TubeTransform& transform, View<double> tubes, const Sweep& job,
                 std::vector<double>& scratch) const;
};

// The stride of a buffer of tubes: just off a power of two, which would crowd the cache's sets.
// Refuses tubes too long for Batches::offsets.
Index buffer_stride(Index tubes, Index length);

}  // namespace lowtensor
