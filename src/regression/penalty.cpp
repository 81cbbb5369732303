#include "regression/penalty.h"

#include "tucker/gradient.h"

namespace lowtensor {
namespace {

// The diagonal of a mode's covariance.
std::vector<double> slice_variances(const Matrix<double>& root) {
  std::vector<double> variances(root.rows());
  for (Index j = 0; j < root.cols(); ++j) {
    for (Index i = j; i < root.rows(); ++i) variances[i] += root(i, j) * root(i, j);
  }
  return variances;
}

Matrix<double> scale_rows(Matrix<double> matrix, const std::vector<double>& scales) {
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) matrix(i, j) *= scales[i];
  }
  return matrix;
}

// A mode, with Q its variances and U its factor.
struct ModePenalty {
  std::vector<double> variances;
  Matrix<double> inside;  // B' Q, where B is a basis of U's span that is orthonormal in Q
  Matrix<double> factor;  // B' Q U

  ModePenalty(const Matrix<double>& root, const Matrix<double>& basis)
      : variances(slice_variances(root)) {
    std::vector<double> scales = variances;
    for (double& scale : scales) scale = std::sqrt(scale);
    const Matrix<double> plain = orthonormal_basis(scale_rows(basis, scales), basis.cols());
    const Matrix<double> weighted = scale_rows(plain, scales);
    inside = unfold({weighted.data(), {weighted.rows(), weighted.cols()}}, 1);
    factor = product(inside, basis);
  }
};

// Column (i, a) of `out` gets slice a of `arm` along `mode`, times column i of `inside`.
void set_arm_columns(const Tensor& arm, Index mode, const Matrix<double>& inside,
                     View<double> out) {
  const Index before = volume(arm.dim, 0, mode);
  for (Index cell = 0; cell < arm.size(); ++cell) {
    const Index position = cell / before % arm.dim[mode];
    for (Index a = 0; a < arm.dim[mode]; ++a) {
      const double value = arm.values[cell + (a - position) * before];
      for (Index i = 0; i < inside.cols(); ++i) {
        out(cell, i + a * inside.cols()) = value * inside(position, i);
      }
    }
  }
}

// Adds the Kronecker product of `overlaps` and the part of Q that lies outside the factor's span.
void add_outside(const ModePenalty& mode, const Matrix<double>& overlaps, View<double> out) {
  const Index length = mode.inside.cols();
  Matrix<double> outside(length, length);
  multiply(adjoint(mode.inside), mode.inside, outside, -1);
  for (Index i = 0; i < length; ++i) outside(i, i) += mode.variances[i];
  for (Index col = 0; col < out.cols; ++col) {
    for (Index a = 0; a < overlaps.rows(); ++a) {
      const double overlap = overlaps(a, col / length);
      const double* from = outside.column(col % length);
      for (Index i = 0; i < length; ++i) out(i + a * length, col) += overlap * from[i];
    }
  }
}

}  // namespace

// A tangent vector splits into a part within the span of all the factors, whose coordinates are
// `within` times the open ones, and a part for each mode that is orthogonal to all the rest.
Matrix<double> penalty_gram(const Tucker& point, const Metric& metric, Index width) {
  const std::vector<Index> offsets = parameter_offsets(point);
  std::vector<ModePenalty> modes;
  BlockMap core_map{{{}}};
  for (Index k = 0; k < point.order(); ++k) {
    modes.emplace_back(metric.roots[k], point.factors[k]);
    core_map.blocks[0].push_back(modes[k].factor);
  }
  Matrix<double> within(offsets[0], width);
  const Matrix<double> cores = core_map.times(Matrix<double>::identity(offsets[0]), false);
  std::copy(cores.begin(), cores.end(), within.data());
  Matrix<double> result(width, width);
  std::vector<Tensor> arms = unit_cores(point.core);
  for (Index k = 0; k < point.order(); ++k) {
    for (Index j = 0; j < point.order(); ++j) {
      if (j != k) arms[k] = mode_product(arms[k], modes[j].factor, j);
    }
    const Index size = point.factors[k].size();
    set_arm_columns(arms[k], k, modes[k].inside, within.view().columns(offsets[k], size));
    add_outside(modes[k], unfolding_gram(arms[k], k),
                result.view().block(offsets[k], offsets[k], size, size));
  }
  gram(adjoint(within), result, 1, 1);
  return result;
}

Matrix<double> penalty_score(const Tucker& point, const Matrix<double>& gram) {
  const Index size = point.core.size();
  return product(gram.view().columns(0, size), View<const double>(point.core.data(), size, 1));
}

PenalisedResidual::PenalisedResidual(const ResidualTensor& residual, const Tucker& point,
                                     const Metric& metric, double ridge)
    : plain_(residual) {
  if (residual.values == nullptr || residual.entries.data != nullptr) return;
  Tucker gradient = point;
  for (double& value : gradient.core.values) value *= -ridge;
  for (Index k = 0; k < point.order(); ++k) {
    gradient.factors[k] = scale_rows(point.factors[k], slice_variances(metric.roots[k]));
  }
  values_.assign(residual.values, residual.values + volume(point.dim()));
  expand(gradient, values_.data(), 1);
}

}  // namespace lowtensor
