#include "tucker/chart.h"

#include "kernels/lapack.h"

namespace lowtensor {
namespace {

// The matrix with orthonormal rows or columns that is nearest to `a`.
Matrix<double> polar_factor(const Matrix<double>& a) {
  const Svd<double> parts = svd(a);
  return product(parts.u, adjoint(parts.v));
}

Tensor fold(const Matrix<double>& unfolded, const Shape& dim, Index mode) {
  Tensor result(dim);
  const Index before = volume(dim, 0, mode);
  for (Index col = 0; col < unfolded.cols(); ++col) {
    double* fibre = result.data() + col % before + col / before * before * dim[mode];
    for (Index i = 0; i < dim[mode]; ++i) fibre[i * before] = unfolded(i, col);
  }
  return result;
}

// The number of rows of a Kronecker product, or of its transpose.
Index height_of(const Factors& block, bool transposed) {
  Index height = 1;
  for (const auto& factor : block) height *= transposed ? factor.cols() : factor.rows();
  return height;
}

}  // namespace

Matrix<double> Metric::to_plain(const Matrix<double>& factor, Index mode) const {
  return product(adjoint(roots[mode]), factor);
}

Matrix<double> Metric::from_plain(Matrix<double> factor, Index mode) const {
  if (factor.size() > 0) triangular_solve(roots[mode], factor.view(), true);
  return factor;
}

Matrix<double> Metric::whitener(Index mode) const {
  auto inverse = Matrix<double>::identity(roots[mode].rows());
  triangular_solve(roots[mode], inverse.view());
  return inverse;
}

Eigenpairs<double> symmetric_eigen(const Matrix<double>& a) {
  return a.rows() < 60 ? hermitian_eigen(a) : large_hermitian_eigen(a);
}

std::vector<Tensor> unit_cores(const Tensor& core) {
  std::vector<Tensor> cores;
  cores.reserve(core.dim.size());
  for (Index k = 0; k < order_of(core.dim); ++k) {
    cores.push_back(fold(polar_factor(unfold(core, k)), core.dim, k));
  }
  return cores;
}

Matrix<double> complement_of(const Matrix<double>& basis) {
  if (basis.cols() == 0) return Matrix<double>::identity(basis.rows());
  const Matrix<double> whole = orthonormal_basis(basis, basis.rows());
  return Matrix<double>(whole.view().columns(basis.cols(), basis.rows() - basis.cols()));
}

Matrix<double> join_columns(View<const double> left, View<const double> right) {
  Matrix<double> joined(left.rows, left.cols + right.cols);
  for (Index j = 0; j < joined.cols(); ++j) {
    const double* from = j < left.cols ? left.column(j) : right.column(j - left.cols);
    std::copy_n(from, left.rows, joined.column(j));
  }
  return joined;
}

void add_block(const Tensor& from, const Shape& corner, Tensor& to) {
  for (Index cell = 0; cell < from.size(); ++cell) {
    Index place = 0;
    Index stride = 1;
    bool inside = true;
    for (Index k = 0, rest = cell; k < order_of(from.dim); rest /= from.dim[k], ++k) {
      const Index position = rest % from.dim[k] + corner[k];
      inside = inside && position < to.dim[k];
      place += position * stride;
      stride *= to.dim[k];
    }
    if (inside) to.values[place] += from.values[cell];
  }
}

Matrix<double> BlockMap::times(View<const double> x, bool transposed, int threads) const {
  Index height = 0;
  for (const auto& block : blocks) height += height_of(block, transposed);
  Matrix<double> result(height, x.cols);
  constexpr Index panel = 64;  // columns that stay in cache through all of a block's factors
  parallel_for(
      (x.cols + panel - 1) / panel, x.rows < 2 * panel ? 1 : threads, [&](Index task, int) {
        const Index first = task * panel;
        const Index count = std::min(panel, x.cols - first);
        Index from = 0;
        Index to = 0;
        for (const auto& block : blocks) {
          const Index rows_in = height_of(block, !transposed);
          const Index rows_out = height_of(block, transposed);
          if (rows_in > 0 && rows_out > 0) {
            Shape dim;
            for (const auto& factor : block)
              dim.push_back(transposed ? factor.rows() : factor.cols());
            dim.push_back(count);
            Tensor part(dim);
            for (Index j = 0; j < count; ++j) {
              std::copy_n(&x(from, first + j), rows_in, part.data() + j * rows_in);
            }
            for (Index k = 0; k + 1 < order_of(dim); ++k) {
              part = mode_product(part, transposed ? adjoint(block[k]) : Operand(block[k]), k);
            }
            for (Index j = 0; j < count; ++j) {
              std::copy_n(part.data() + j * rows_out, rows_out, &result(to, first + j));
            }
          }
          from += rows_in;
          to += rows_out;
        }
      });
  return result;
}

Matrix<double> BlockMap::around(View<const double> x, bool transposed, int threads) const {
  const Matrix<double> half = times(x, transposed, threads);
  return times(unfold({half.data(), {half.rows(), half.cols()}}, 1), transposed, threads);
}

Chart::Chart(const Tucker& point, const Metric& metric, Index scalar_count)
    : metric_(metric), unit_cores_(unit_cores(point.core)), offsets_{point.core.size()} {
  for (Index k = 0; k < point.order(); ++k) {
    bases_.push_back(metric.to_plain(point.factors[k], k));
    complements_.push_back(complement_of(bases_[k]));
    Svd<double> parts = svd(unfold(point.core, k));
    axes_.push_back(std::move(parts.u));
    singular_values_.push_back(std::move(parts.values));
    offsets_.push_back(offsets_.back() + complements_[k].cols() * point.rank()[k]);
  }
  core_ = project(point.core, axes_);
  to_open_.blocks.push_back(axes_);
  for (Index k = 0; k < point.order(); ++k) {
    unit_cores_[k] = project(unit_cores_[k], axes_);
    to_open_.blocks.push_back({metric.from_plain(complements_[k], k), axes_[k]});
  }
  to_open_.blocks.push_back({Matrix<double>::identity(scalar_count)});
}

Matrix<double> Chart::scaled_axes(Index mode) const {
  const std::vector<double>& values = singular_values_[mode];
  const double floor = std::max(1e-13 * values[0], 1e-60);
  Matrix<double> scaled = axes_[mode];
  for (Index a = 0; a < scaled.cols(); ++a) {
    for (Index i = 0; i < scaled.rows(); ++i) scaled(i, a) /= std::max(values[a], floor);
  }
  return scaled;
}

BlockMap Chart::to_parameters() const {
  BlockMap map = to_open_;
  for (Index k = 0; k < order_of(core_.dim); ++k) map.blocks[k + 1][1] = scaled_axes(k);
  return map;
}

Matrix<double> Chart::inverse_scale(Index mode) const {
  return product(scaled_axes(mode), adjoint(axes_[mode]));
}

// The point plus the step has at most twice the rank, so it is truncated through its small core.
Tucker Chart::retract(const double* step) const {
  const Index order = order_of(core_.dim);
  Factors spans;
  std::vector<Tensor> arms(order);
  Shape doubled;
  for (Index k = 0; k < order; ++k) {
    spans.push_back(product(bases_[k], axes_[k]));
    const Matrix<double> move({step + offsets_[k], complements_[k].cols(), core_.dim[k]});
    if (move.size() > 0) {
      const Matrix<double> fresh = orthonormal_basis(move, std::min(move.rows(), move.cols()));
      arms[k] = mode_product(unit_cores_[k], product(adjoint(fresh), move), k);
      spans[k] = join_columns(spans[k], product(complements_[k], fresh));
    }
    doubled.push_back(spans[k].cols());
  }
  Tensor sum(doubled);
  add_block(core_, Shape(order), sum);
  add_block(Tensor(TensorView{step, core_.dim}), Shape(order), sum);
  for (Index k = 0; k < order; ++k) {
    Shape corner(order);
    corner[k] = core_.dim[k];
    add_block(arms[k], corner, sum);
  }
  Tucker moved = hooi(sum, core_.dim, {2, 0}).point;
  for (Index k = 0; k < order; ++k) {
    const Matrix<double> basis = product(spans[k], moved.factors[k]);
    const Matrix<double> turn = polar_factor(product(adjoint(basis), bases_[k]));
    moved.factors[k] = metric_.from_plain(product(basis, turn), k);
    moved.core = mode_product(moved.core, adjoint(turn), k);
  }
  return moved;
}

}  // namespace lowtensor
