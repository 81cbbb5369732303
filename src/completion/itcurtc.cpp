// The iterate C * pinv(U) * R is held in factored form. With U = W S V' in a transformed slice,
// the factors inside the cross are A_I = (W S)^T and B_J = V'. Equations 9 and 10 project the
// stepped C and R on V and W, which gives the factors outside. Only U is ever dense.
#include "completion/itcurtc.h"

#include <cmath>

#include "completion/sampler.h"
#include "kernels/dense.h"

namespace lowtensor {

namespace {

template <class T>
Matrix<T> slice_of(View<const double> coefficients, Index column, Index rows) {
  Matrix<T> slice(rows, coefficients.rows / rows);
  const View<double> parts = real_view(slice);
  for (Index part = 0; part < parts_of<T>; ++part) {
    const double* from = coefficients.column(column + part);
    for (Index i = 0; i < coefficients.rows; ++i) parts.data[i * parts_of<T> + part] = from[i];
  }
  return slice;
}

// Improves `basis`, whose columns nearly span the leading right singular vectors of `a`.
template <class T>
Svd<T> warm_svd(const Matrix<T>& a, Matrix<T>& basis, int rounds) {
  Matrix<T> left;
  for (int round = 0; round < rounds; ++round) {
    left = orthonormal_basis(product(a, basis), basis.cols());
    basis = product(adjoint(a), left);
  }
  Svd<T> small = svd(basis);
  basis = small.u;
  return {product(left, small.v), small.values, std::move(small.u)};
}

class Itcurtc {
 public:
  Itcurtc(const Observed& observed, const Cross& cross, const TubeTransform& transform,
          const ItcurtcOptions& options, const Execution& execution);
  Solution solve() &&;

 private:
  template <class T>
  void truncate_slice(Index s, Factors& next);
  template <class T>
  void project_outside(Index s, int side, const Factors& model, double step, Factors& next) const;
  double step_core(double length);
  double advance(const Factors& model, double pace, Factors& next);
  double step(int block, double pace) const {
    return options_.steps.empty() ? pace / densities_[block] : options_.steps[block];
  }

  const Cross& cross_;
  const TubeTransform& transform_;
  const ItcurtcOptions& options_;
  const Execution& execution_;
  std::array<std::unique_ptr<Sampler>, 2> arms_;  // C and R, without U
  std::array<double, 3> densities_{};             // of R, C and U
  double count_ = 0;
  std::vector<Index> core_offsets_;
  std::vector<double> core_values_;
  Matrix<double> core_;
  std::vector<std::tuple<Matrix<double>, Matrix<Complex>>> bases_;
  Matrix<double> singular_values_;  // rank x slices
  double cutoff_ = 0;
  Factors projected_residuals_;
};

Itcurtc::Itcurtc(const Observed& observed, const Cross& cross, const TubeTransform& transform,
                 const ItcurtcOptions& options, const Execution& execution)
    : cross_(cross),
      transform_(transform),
      options_(options),
      execution_(execution),
      core_(cross.rows.inside.size() * cross.cols.inside.size(), observed.length),
      bases_(transform.slices().size()),
      singular_values_(options.rank, bases_.size()),
      projected_residuals_(transform.slices(), std::vector<Index>(bases_.size(), options.rank),
                           observed.rows, observed.cols) {
  const std::vector<Index> row_place = places_in(cross.rows.inside, observed.rows);
  const std::vector<Index> col_place = places_in(cross.cols.inside, observed.cols);
  const auto height = static_cast<Index>(cross.rows.inside.size());
  std::array<Index, 3> counts{};
  for (Index entry = 0; entry < observed.count; ++entry) {
    const Index row = row_place[observed.row(entry)];
    const Index col = col_place[observed.col(entry)];
    if (row < 0 && col < 0) continue;
    ++counts[col < 0 ? 0 : row < 0 ? 1 : 2];
    if (row < 0 || col < 0) continue;
    core_offsets_.push_back(row + col * height + observed.depth(entry) * core_.rows());
    core_values_.push_back(observed.value(entry));
  }
  count_ = counts[0] + counts[1] + counts[2];
  for (int block = 0; block < 3; ++block) {
    Block tubes{block == 1 ? cross.rows.outside : cross.rows.inside,
                block == 0 ? cross.cols.outside : cross.cols.inside};
    tubes.area = static_cast<double>(tubes.rows.size()) * tubes.cols.size();
    densities_[block] = counts[block] > 0 ? counts[block] / tubes.area / observed.length : 1;
    if (block < 2) arms_[1 - block] = make_sampler(observed, tubes, transform, execution.threads);
  }
}

template <class T>
void Itcurtc::truncate_slice(Index s, Factors& next) {
  const std::vector<Index>& rows = cross_.rows.inside;
  const std::vector<Index>& cols = cross_.cols.inside;
  const Matrix<T> slice = slice_of<T>(core_, next.slice(s).column, rows.size());
  auto& basis = std::get<Matrix<T>>(bases_[s]);
  const bool cold = basis.size() == 0;
  if (cold) {
    basis = Matrix<T>(slice.cols(), std::min({options_.rank + 2, slice.rows(), slice.cols()}));
    fill_with_noise(real_view(basis), s);
  }
  const Svd<T> parts = options_.steps.empty() ? warm_svd(slice, basis, cold ? 4 : 1) : svd(slice);
  const View<T> left = next.factor<T>(s, 0);
  const View<T> right = next.factor<T>(s, 1);
  for (Index c = 0; c < options_.rank; ++c) {
    singular_values_(c, s) = parts.values[c];
    for (Index i = 0; i < slice.rows(); ++i) left(c, rows[i]) = parts.u(i, c) * parts.values[c];
    for (Index j = 0; j < slice.cols(); ++j) right(c, cols[j]) = conjugate(parts.v(j, c));
  }
}

// With Y and Z the other side's old and new factors inside the cross, and G the projected
// residuals, this side's factor X outside becomes (Z Z')^-1 (conj(Z Y') X + step G).
template <class T>
void Itcurtc::project_outside(Index s, int side, const Factors& model, double step,
                              Factors& next) const {
  const std::vector<Index>& partners = cross_.side(1 - side).inside;
  const Matrix<T> overlap =
      conjugated(product(gather_columns<T>(next.factor<T>(s, 1 - side), partners),
                         adjoint(gather_columns(model.factor<T>(s, 1 - side), partners))));
  const Matrix<T> carried = product(overlap, model.factor<T>(s, side));
  std::vector<double> weights(options_.rank, 1);
  for (Index c = 0; side == 1 && c < options_.rank; ++c) {
    const double value = singular_values_(c, s);
    weights[c] = value > cutoff_ ? 1 / (value * value) : 0;
  }
  const View<const T> residuals = projected_residuals_.factor<T>(s, side);
  const View<T> out = next.factor<T>(s, side);
  for (const Index j : cross_.side(side).outside) {
    for (Index c = 0; c < out.rows; ++c) {
      out(c, j) = (carried(c, j) + step * residuals(c, j)) * weights[c];
    }
  }
}

// Moves the observed entries of U towards their values, and returns their sum of squares before.
double Itcurtc::step_core(double length) {
  return sum_pieces(core_values_.size(), execution_.threads, [&](Index first, Index size) {
    double squares = 0;
    for (Index entry = first; entry < first + size; ++entry) {
      double& value = core_.data()[core_offsets_[entry]];
      const double residual = core_values_[entry] - value;
      value += length * residual;
      squares += residual * residual;
    }
    return squares;
  });
}

// Writes the iterate after `model` into `next`, and returns the residual of `model`.
double Itcurtc::advance(const Factors& model, double pace, Factors& next) {
  const int threads = execution_.threads;
  expand(model, transform_, cross_.rows.inside, cross_.cols.inside, core_, threads);
  double squares = step_core(step(2, pace));
  if (!std::isfinite(squares)) return INFINITY;
  transform_.forward(core_, core_, threads);
  next.for_each_slice(threads,
                      [&](Index s, auto scalar) { truncate_slice<decltype(scalar)>(s, next); });
  cutoff_ = 1e-13 * *std::max_element(singular_values_.begin(), singular_values_.end());
  for (int side = 0; side < 2; ++side) {
    if (cross_.side(side).outside.empty()) continue;
    squares +=
        arms_[side]->sweep({model, next, projected_residuals_, {side == 0, side == 1}}).squares;
    next.for_each_slice(threads, [&](Index s, auto scalar) {
      project_outside<decltype(scalar)>(s, side, model, step(1 - side, pace), next);
    });
  }
  execution_.poll();
  return std::sqrt(squares / count_);
}

Solution Itcurtc::solve() && {
  const bool adaptive = options_.steps.empty();
  Solution solution{projected_residuals_, {}, {}};
  Factors candidate = solution.factors;
  Factors next = solution.factors;
  // Steps are pace / (the block's observed share).
  double pace = 0.5;
  double ceiling = 1;
  const double start = advance(solution.factors, pace, candidate);
  double reached = start;
  for (int stalls = 0;
       solution.outcome == Outcome::exhausted && solution.iterations() < options_.iterations;) {
    const double residual = advance(candidate, pace, next);
    if (adaptive && !(residual <= reached)) {
      ceiling = pace *= 0.6;
      if (pace < 0.02) solution.outcome = Outcome::settled;
      advance(solution.factors, pace, candidate);
      continue;
    }
    if (!(residual <= 1e3 * start)) {
      solution.outcome = Outcome::diverged;
      break;
    }
    std::swap(solution.factors, candidate);
    std::swap(candidate, next);
    solution.residuals.push_back(residual);
    // Long steps suit exact data, whose residual falls fast; short ones overfit noise less.
    const double change = residual < 0.6 * reached ? 0.25 : residual < 0.9 * reached ? 0.1 : -0.1;
    pace = std::min(ceiling, std::max(0.5, pace + change));
    stalls = std::abs(residual - reached) < 0.002 * reached ? stalls + 1 : 0;
    if (adaptive && stalls == 3) solution.outcome = Outcome::settled;
    if (residual <= options_.target) solution.outcome = Outcome::exact;
    reached = residual;
    execution_.report(static_cast<double>(solution.iterations()) / options_.iterations);
  }
  return solution;
}

}  // namespace

Solution fit_itcurtc(const Observed& observed, const Cross& cross, const TubeTransform& transform,
                     const ItcurtcOptions& options, const Execution& execution) {
  return Itcurtc(observed, cross, transform, options, execution).solve();
}

}  // namespace lowtensor
