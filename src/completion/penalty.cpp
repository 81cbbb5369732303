#include "completion/penalty.h"

#include <cmath>
#include <numeric>

#include "kernels/dense.h"

namespace lowtensor {

namespace {

// The ridge follows each slice's share of the entries. It also counts this many entries for each
// tube position, so that a slice with few or none is still held near zero.
constexpr double prior_exposure = 0.5;

SideMetric make_metric(const Observed& observed, const Split& split, double smoothness,
                       std::array<std::vector<double>, 2> partners, std::vector<double> counts) {
  SideMetric metric{{}, 0, std::move(counts), split.contains, std::move(partners)};
  // Dividing by the square root of the form's geometric mean eigenvalue keeps the best level
  // about the same at any smoothness.
  const double norm = std::sqrt((1 + 2 * smoothness + std::sqrt(1 + 4 * smoothness)) / 2);
  metric.smoothness = smoothness / norm;
  metric.has_outside = !split.outside.empty();
  const double mean = static_cast<double>(observed.count) / observed.length / split.contains.size();
  for (double& exposure : metric.exposure) {
    exposure /= observed.length;
    metric.ridge.push_back((exposure + prior_exposure) / (mean + prior_exposure) / norm);
  }
  for (std::vector<double>& shares : metric.partners) {
    const double total = std::max(std::accumulate(shares.begin(), shares.end(), 0.0), 1.0);
    for (double& share : shares) share /= total;
  }
  return metric;
}

// sum_j weights[j] conj(x_j) x_j^T.
template <class T>
Matrix<T> weighted_gram(View<const T> x, const std::vector<double>& weights) {
  Matrix<T> scaled(x.rows, x.cols - std::count(weights.begin(), weights.end(), 0.0));
  for (Index j = 0, kept = 0; j < x.cols; ++j) {
    if (weights[j] == 0) continue;
    const double root = std::sqrt(weights[j]);
    for (Index c = 0; c < x.rows; ++c) scaled(c, kept) = conjugate(x(c, j)) * root;
    ++kept;
  }
  Matrix<T> result(x.rows, x.rows);
  if (scaled.cols() > 0) gram(scaled, result);
  return result;
}

// A basis in which both curvatures, ridge included, are diagonal; or, as smoothness needs, the
// orthonormal one that suits their sum.
template <class T>
Matrix<T> common_basis(std::array<Matrix<T>, 2> curvature, double ridge, bool orthonormal) {
  const Index rank = curvature[0].rows();
  for (Index c = 0; c < rank; ++c) curvature[0](c, c) += ridge;
  Matrix<T> sum = curvature[0];
  for (Index i = 0; i < sum.size(); ++i) sum.data()[i] += curvature[1].data()[i];
  Eigenpairs<T> pairs = hermitian_eigen(sum);
  if (orthonormal) return pairs.vectors;
  for (Index c = 0; c < rank; ++c) {
    const double root = std::sqrt(std::max(pairs.values[c], 1e-15 * pairs.values[0]));
    for (Index i = 0; i < rank; ++i) pairs.vectors(i, c) /= root;
  }
  const Matrix<T> whitened = product(adjoint(pairs.vectors), product(curvature[0], pairs.vectors));
  return product(pairs.vectors, hermitian_eigen(whitened).vectors);
}

// The diagonal of a' b, floored at zero, with each value repeated for the parts of a complex one.
template <class T>
std::vector<double> diagonal_of(const Matrix<T>& a, const Matrix<T>& b, double weight = 1) {
  std::vector<double> diagonal;
  for (Index c = 0; c < a.cols(); ++c) {
    double sum = 0;
    for (Index i = 0; i < a.rows(); ++i) sum += std::real(conjugate(a(i, c)) * b(i, c));
    diagonal.insert(diagonal.end(), parts_of<T>, weight * std::max(sum, 0.0));
  }
  return diagonal;
}

}  // namespace

double SideMetric::diagonal(Index i) const {
  return ridge[i] + smoothness * ((i > 0) + (i + 1 < static_cast<Index>(ridge.size())));
}

double SideMetric::add_product(View<const double> x, double weight, View<double> out) const {
  double total = 0;
  for (Index i = 0; i < x.cols; ++i) {
    const double* own = x.column(i);
    const double* before = x.column(std::max<Index>(i - 1, 0));
    const double* after = x.column(std::min(i + 1, x.cols - 1));
    const double centre = ridge[i] + 2 * smoothness;
    const double coupling = smoothness;
    double* to = out.column(i);
    double sum = 0;
    for (Index c = 0; c < x.rows; ++c) {
      const double value = centre * own[c] - coupling * (before[c] + after[c]);
      sum += value * own[c];
      to[c] += weight * value;
    }
    total += sum;
  }
  return total;
}

Penalty::Penalty(const Observed& observed, const Cross& cross, std::array<double, 2> smoothness,
                 std::vector<double> slice_weights)
    : slice_weights_(std::move(slice_weights)),
      density_(static_cast<double>(observed.count) / observed.rows / observed.cols /
               observed.length),
      unit_(std::sqrt(density_) * (std::sqrt(observed.rows) + std::sqrt(observed.cols))) {
  std::array<std::array<std::vector<double>, 2>, 2> partners;
  for (int side = 0; side < 2; ++side) {
    std::vector<int> counts(2 * observed.size(1 - side));
    const std::vector<char>& inside = cross.side(side).contains;
    for (Index entry = 0; entry < observed.count; ++entry) {
      ++counts[observed.position(entry, 1 - side) +
               inside[observed.position(entry, side)] * observed.size(1 - side)];
    }
    const auto middle = counts.begin() + observed.size(1 - side);
    partners[side] = {{{counts.begin(), middle}, {middle, counts.end()}}};
  }
  for (int side = 0; side < 2; ++side) {
    std::vector<double> counts = partners[1 - side][0];
    for (Index i = 0; i < observed.size(side); ++i) counts[i] += partners[1 - side][1][i];
    sides_[side] =
        make_metric(observed, cross.side(side), smoothness[side], partners[side], counts);
  }
}

int Penalty::fuller_arm() const {
  const auto held = [](const SideMetric& metric) {
    return std::inner_product(metric.exposure.begin(), metric.exposure.end(), metric.inside.begin(),
                              0.0);
  };
  return held(sides_[1]) > held(sides_[0]) ? 1 : 0;
}

double Penalty::strength(const Factors& factors, Index s, double level) const {
  // A complex slice stands for itself and its conjugate.
  return level * unit_ * slice_weights_[factors.slice(s).column] * std::sqrt(factors.parts(s));
}

double Penalty::subtract_gradient(const Factors& factors, double level, Factors& descent,
                                  int threads) const {
  std::vector<double> values(factors.slice_count());
  factors.for_each_slice(threads, [&](Index s, auto /*scalar*/) {
    const double weight = strength(factors, s, level);
    for (int side = 0; side < 2; ++side) {
      values[s] +=
          weight / 2 *
          sides_[side].add_product(factors.factor(s, side), -weight, descent.factor(s, side));
    }
  });
  return std::accumulate(values.begin(), values.end(), 0.0);
}

ChainSolver::ChainSolver(const SideMetric& metric,
                         const std::array<std::vector<double>, 2>& curvature,
                         const std::vector<double>& weights)
    : inverse_pivots_(weights.size(), metric.ridge.size()) {
  for (Index i = 0; i < inverse_pivots_.cols(); ++i) {
    const std::vector<double>& own = curvature[metric.inside[i] ? 1 : 0];
    const double diagonal = metric.diagonal(i);
    for (Index c = 0; c < inverse_pivots_.rows(); ++c) {
      const double coupling = weights[c] * metric.smoothness;
      const double eliminated = i > 0 ? coupling * coupling * inverse_pivots_(c, i - 1) : 0;
      inverse_pivots_(c, i) =
          1 / (metric.exposure[i] * own[c] + weights[c] * diagonal - eliminated);
    }
  }
  if (metric.smoothness == 0) return;
  for (const double weight : weights) coupling_.push_back(weight * metric.smoothness);
}

void ChainSolver::solve(View<double> x) const {
  const bool coupled = !coupling_.empty();
  for (Index i = 0; i < x.cols; ++i) {
    double* own = x.column(i);
    const double* pivots = inverse_pivots_.column(i);
    if (coupled && i > 0) {
      const double* before = x.column(i - 1);
      for (Index c = 0; c < x.rows; ++c) own[c] = (own[c] + coupling_[c] * before[c]) * pivots[c];
    } else {
      for (Index c = 0; c < x.rows; ++c) own[c] *= pivots[c];
    }
  }
  for (Index i = x.cols - 2; coupled && i >= 0; --i) {
    double* own = x.column(i);
    const double* after = x.column(i + 1);
    const double* pivots = inverse_pivots_.column(i);
    for (Index c = 0; c < x.rows; ++c) own[c] += coupling_[c] * pivots[c] * after[c];
  }
}

Preconditioner::Preconditioner(const Factors& factors, const Penalty& penalty, double level,
                               int threads)
    : pieces_(factors.slice_count()) {
  factors.for_each_slice(threads, [&](Index s, auto scalar) {
    using T = decltype(scalar);
    const double strength = penalty.strength(factors, s, level);
    for (int side = 0; side < 2 && factors.rank(s) > 0; ++side) {
      const SideMetric& metric = penalty.side(side);
      const View<const T> other = factors.factor<T>(s, 1 - side);
      const std::array<Matrix<T>, 2> curvature = {weighted_gram(other, metric.partners[0]),
                                                  weighted_gram(other, metric.partners[1])};
      const double ridge = strength / (penalty.density() * other.cols);
      Matrix<T> basis =
          common_basis(curvature, ridge, metric.smoothness > 0 || !metric.has_outside);
      pieces_[s][side].chains = ChainSolver(metric,
                                            {diagonal_of(basis, product(curvature[0], basis)),
                                             diagonal_of(basis, product(curvature[1], basis))},
                                            diagonal_of(basis, basis, strength));
      std::get<Matrix<T>>(pieces_[s][side].basis) = std::move(basis);
    }
  });
}

void Preconditioner::apply(Factors& direction, int threads) const {
  direction.for_each_slice(threads, [&](Index s, auto scalar) {
    using T = decltype(scalar);
    for (int side = 0; side < 2 && direction.rank(s) > 0; ++side) {
      const Piece& piece = pieces_[s][side];
      const Matrix<T>& basis = std::get<Matrix<T>>(piece.basis);
      const View<T> x = direction.factor<T>(s, side);
      Matrix<T> rotated = product(adjoint(basis), x);
      piece.chains.solve(real_view(rotated));
      multiply(basis, rotated, x);
    }
  });
}

}  // namespace lowtensor
