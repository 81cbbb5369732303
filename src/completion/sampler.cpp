#include "completion/sampler.h"

#include <cmath>
#include <stdexcept>

namespace lowtensor {

std::unique_ptr<Sampler> make_sampler(const Observed& observed, const Block& block,
                                      const TubeTransform& transform, int threads) {
  // A tube costs about a sixth as much in a tile as alone; the table of tiles must stay small too.
  const double grid = static_cast<double>(block.rows.size()) * block.cols.size();
  const bool crowded = block.area < 6.0 * observed.count && grid < 500.0 * observed.count;
  return (crowded ? make_tile_sampler : make_tube_sampler)(observed, block, transform, threads);
}

Index buffer_stride(Index tubes, Index length) {
  const Index stride = tubes + 8;
  if (stride * length > UINT32_MAX) throw std::invalid_argument("The tubes are too long.");
  return stride;
}

Misfit Batches::compare(Index batch, const TubeTransform& transform, View<double> tubes,
                        const Sweep& job, std::vector<double>& scratch) const {
  const double robust_scale = job.robust_scale;
  const double offset = job.model.offset();
  const Index count = starts[batch + 1] - starts[batch];
  const std::uint32_t* where = offsets.data() + starts[batch];
  const double* seen = values.data() + starts[batch];
  scratch.resize(std::max<Index>(scratch.size(), count));
  double* residuals = scratch.data();

  if (tubes.cols > 1) transform.inverse(tubes, tubes);
  Misfit misfit;
  if (robust_scale > 0) {
    for (Index i = 0; i < count; ++i) {
      const double residual = seen[i] - offset - tubes.data[where[i]];
      const double ratio = residual * residual / (robust_scale * robust_scale);
      residuals[i] = residual / (1 + ratio);
      misfit.loss += std::log1p(ratio);
    }
    misfit.loss *= robust_scale * robust_scale / 2;
  } else {
    for (Index i = 0; i < count; ++i) residuals[i] = seen[i] - offset - tubes.data[where[i]];
  }
  for (Index k = 0; k < tubes.cols; ++k) std::fill_n(tubes.column(k), tubes.rows, 0.0);
  double squares = 0;
  double sum = 0;
  for (Index i = 0; i < count; ++i) {
    const double residual = residuals[i];
    tubes.data[where[i]] = residual;
    squares += residual * residual;
    sum += residual;
  }
  if (tubes.cols > 1 && (job.sides[0] || job.sides[1])) transform.forward(tubes, tubes);
  return {robust_scale > 0 ? misfit.loss : squares / 2, squares, sum};
}

}  // namespace lowtensor
