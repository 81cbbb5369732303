#include "completion/components.h"

#include <cmath>
#include <numeric>

#include "kernels/dense.h"

namespace lowtensor {

namespace {

// The eigenpairs of x P x', with P the metric's matrix.
template <class T>
Eigenpairs<T> metric_eigen(const Factors& factors, Index s, int side, const Penalty& penalty) {
  const View<const T> x = factors.factor<T>(s, side);
  Matrix<T> weighted(x.rows, x.cols);
  penalty.side(side).add_product(factors.factor(s, side), 1, real_view(weighted));
  return hermitian_eigen(product(weighted, adjoint(x)));
}

// Multiplies column c by values[c]^power, or by zero where that value is negligible.
template <class T>
Matrix<T> scale_columns(Matrix<T> matrix, const std::vector<double>& values, double power,
                        double negligible) {
  for (Index c = 0; c < matrix.cols(); ++c) {
    const bool counts = values[c] > std::max(negligible * values[0], 1e-290);
    const double factor = counts ? std::pow(values[c], power) : 0;
    for (Index i = 0; i < matrix.rows(); ++i) matrix(i, c) *= factor;
  }
  return matrix;
}

// Replaces a factor x by rotation' x.
template <class T>
void rotate(View<T> x, const Matrix<T>& rotation) {
  multiply(adjoint(rotation), Matrix<T>(x), x);
}

// With F F' the Gram matrix of each factor and F_A^T F_B = U S V', the balanced factors are
// S^(-1/2) (F_B V)^T A and S^(-1/2) (conj(F_A) U)' B. Returns S.
template <class T>
std::vector<double> balance_slice(Factors& factors, Index s, const Penalty& penalty) {
  std::array<Matrix<T>, 2> roots;
  for (int side = 0; side < 2; ++side) {
    const Eigenpairs<T> pairs = metric_eigen<T>(factors, s, side, penalty);
    roots[side] = scale_columns(pairs.vectors, pairs.values, 0.5, 0);
  }
  roots[0] = conjugated(roots[0]);
  const Svd<T> core = svd(product(adjoint(roots[0]), roots[1]));
  rotate(factors.factor<T>(s, 0),
         scale_columns(conjugated(product(roots[1], core.v)), core.values, -0.5, 1e-14));
  rotate(factors.factor<T>(s, 1),
         scale_columns(product(roots[0], core.u), core.values, -0.5, 1e-14));
  return core.values;
}

// Copies the first `count` components of a slice to those from `first` on.
void copy_components(const Factors& from, Index s, Index count, Factors& to, Index first) {
  for (int side = 0; side < 2; ++side) {
    const View<const double> source = from.factor(s, side);
    const View<double> target = to.factor(s, side);
    for (Index j = 0; j < source.cols; ++j) {
      std::copy_n(source.column(j), count * from.parts(s), target.column(j) + first * to.parts(s));
    }
  }
}

// Takes a side of `probes` that holds the residuals times the other side, and makes it orthonormal
// in the metric. The other side turns with it. Returns the squared singular values.
template <class T>
std::vector<double> normalise_probes(Factors& probes, Index s, int side, const Penalty& penalty) {
  const std::vector<double> none(probes.width(s));
  ChainSolver(penalty.side(side), {none, none}, std::vector<double>(none.size(), 1))
      .solve(probes.factor(s, side));
  const Eigenpairs<T> pairs = metric_eigen<T>(probes, s, side, penalty);
  rotate(probes.factor<T>(s, side), scale_columns(pairs.vectors, pairs.values, -0.5, 1e-14));
  rotate(probes.factor<T>(s, 1 - side), conjugated(pairs.vectors));
  return pairs.values;
}

// Seen through a cross, each component has a ghost with opposite signs on the two arms, which is
// nearly as large and would trap the fit. Seen through one arm it has none.
void clear_outside(View<double> factor, const SideMetric& metric) {
  for (Index i = 0; i < factor.cols; ++i) {
    if (!metric.inside[i]) std::fill_n(factor.column(i), factor.rows, 0.0);
  }
}

// Turns the probes, which are both the multipliers and the output of `job`, towards the leading
// singular vectors of the residuals. Gives their squared values, and returns the model's loss.
double aim_probes(Sweep job, int rounds, Sampler& sampler, const Penalty& penalty,
                  std::vector<std::vector<double>>& squares, int threads) {
  const int half_steps = 2 * rounds + 1;
  Factors& probes = job.out;
  const int lead = penalty.fuller_arm();
  probes.for_each_slice(threads, [&](Index s, auto /*scalar*/) {
    fill_with_noise(probes.factor(s, 1 - lead), s + probes.slice_count() * job.model.rank(s));
  });
  double loss = 0;
  for (int step = 0; step < half_steps; ++step) {
    const int side = (lead + step) % 2;
    // A one-sided sweep reads one side of the multipliers and writes the other.
    job.sides = {side == 0, side == 1};
    loss = sampler.sweep(job).loss;
    probes.for_each_slice(threads, [&](Index s, auto scalar) {
      if (probes.rank(s) == 0) return;
      if (side == lead && step + 1 < half_steps) {
        clear_outside(probes.factor(s, side), penalty.side(side));
      }
      squares[s] = normalise_probes<decltype(scalar)>(probes, s, side, penalty);
    });
  }
  return loss;
}

// Scales each probe to the size that minimises the objective along it, and counts those that help.
// Adds the rate at which they lower the loss to `slope`.
template <class T>
Index size_probes(Factors& probes, Index s, const std::vector<double>& squares,
                  const Penalty& penalty, const Growth& growth, double& slope) {
  for (Index c = 0; c < probes.rank(s); ++c) {
    const double value = std::sqrt(std::max(squares[c], 0.0));
    const double gain = value - penalty.strength(probes, s, growth.level);
    double curvature = 1 / (penalty.density() * probes.size(0) * probes.size(1));
    for (int side = 0; side < 2; ++side) {
      const View<T> x = probes.factor<T>(s, side);
      double seen = 0;
      for (Index i = 0; i < x.cols; ++i)
        seen += penalty.side(side).exposure[i] * std::norm(x(c, i));
      curvature *= seen;
    }
    if (!(value > penalty.strength(probes, s, growth.entry) && curvature > 0)) return c;
    const double size = std::sqrt(gain / curvature);
    slope += size * size * value;
    for (int side = 0; side < 2; ++side) {
      const View<T> x = probes.factor<T>(s, side);
      for (Index i = 0; i < x.cols; ++i) x(c, i) *= size;
    }
  }
  return probes.rank(s);
}

}  // namespace

std::vector<double> balance(Factors& factors, const Penalty& penalty, double floor, int threads) {
  std::vector<std::vector<double>> values(factors.slice_count());
  factors.for_each_slice(threads, [&](Index s, auto scalar) {
    if (factors.rank(s) > 0) values[s] = balance_slice<decltype(scalar)>(factors, s, penalty);
  });
  std::vector<Index> ranks(factors.slice_count());
  std::vector<double> norms;
  for (Index s = 0; s < factors.slice_count(); ++s) {
    const double least = penalty.strength(factors, s, floor) / penalty.density();
    for (const double value : values[s]) {
      if (!(value > std::max(least, 1e-14 * values[s][0]))) break;
      norms.resize(std::max<Index>(norms.size(), ranks[s] + 1));
      norms[ranks[s]] = std::hypot(norms[ranks[s]], value);
      ++ranks[s];
    }
  }
  if (ranks != factors.ranks()) {
    Factors kept = factors.with_ranks(ranks);
    for (Index s = 0; s < kept.slice_count(); ++s) copy_components(factors, s, ranks[s], kept, 0);
    factors = std::move(kept);
  }
  return norms;
}

void add_components(Factors& factors, const std::vector<Index>& wanted, Sampler& sampler,
                    const Penalty& penalty, const Growth& growth, int threads) {
  Factors probes = factors.with_ranks(wanted);
  if (probes.largest_rank() == 0) return;
  std::vector<std::vector<double>> squares(probes.slice_count());
  const double before = aim_probes({factors, probes, probes, {}, growth.robust_scale},
                                   growth.rounds, sampler, penalty, squares, threads);
  std::vector<Index> ranks = factors.ranks();
  std::vector<double> slopes(ranks.size());
  probes.for_each_slice(threads, [&](Index s, auto scalar) {
    ranks[s] += size_probes<decltype(scalar)>(probes, s, squares[s], penalty, growth, slopes[s]);
  });
  if (ranks == factors.ranks()) return;
  Factors grown = factors.with_ranks(ranks);
  const auto join = [&](Index s, auto /*scalar*/) {
    copy_components(factors, s, factors.rank(s), grown, 0);
    copy_components(probes, s, ranks[s] - factors.rank(s), grown, factors.rank(s));
  };
  grown.for_each_slice(threads, join);
  // On a sparse table the probes gather on a few entries, and their sizes overshoot. The loss is a
  // parabola in their common scale, so one more value of it gives the best one.
  const double after =
      sampler.sweep({grown, grown, grown, {false, false}, growth.robust_scale}).loss;
  if (after > before) {
    const double slope = std::accumulate(slopes.begin(), slopes.end(), 0.0);
    const double scale = std::sqrt(slope / (2 * (after - before + slope)));
    for (double& value : probes.values()) value *= scale;
    grown.for_each_slice(threads, join);
  }
  factors = std::move(grown);
}

}  // namespace lowtensor
