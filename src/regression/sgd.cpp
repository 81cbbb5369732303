#include "regression/sgd.h"

#include <cmath>
#include <numeric>

#include "kernels/contraction.h"
#include "kernels/cpu.h"
#include "tucker/gradient.h"

namespace lowtensor {
namespace {

constexpr double screened_at_first = 1000;  // after these, isotropy is judged on a sample
constexpr double screening_gap = 32;
constexpr Index entries_per_poll = 1 << 22;
constexpr double overflowing_residual = 1e50;

// Sets out to scale (x - mean), moves mean by `share` of that gap, and returns |out|^2.
struct Centre {
  template <int Bytes>
  LOWTENSOR_INLINE static double run(const double* x, double* mean, double* out, Index size,
                                     double scale, double share) {
    constexpr int width = lanes<double, Bytes>;
    Vector<double, Bytes> squares = {};
    Index i = 0;
    for (Vector<double, Bytes> gap, centre; i + width <= size; i += width) {
      load(gap, x + i);
      load(centre, mean + i);
      gap -= centre;
      store(mean + i, centre + gap * share);
      gap *= scale;
      store(out + i, gap);
      squares += gap * gap;
    }
    double total = sum_lanes(squares);
    for (; i < size; ++i) {
      const double gap = x[i] - mean[i];
      mean[i] += gap * share;
      out[i] = gap * scale;
      total += out[i] * out[i];
    }
    return total;
  }
};

double inner_product(const Tensor& a, const double* b) {
  return std::transform_reduce(a.values.begin(), a.values.end(), b, 0.0);
}

void add_scaled(double* to, const double* from, Index size, double weight) {
  add_combination(&from, &weight, 1, 0, size, to);
}

Factors orthonormal_factors(const Tucker& point) {
  Factors bases;
  for (const auto& factor : point.factors)
    bases.push_back(orthonormal_basis(factor, factor.cols()));
  return bases;
}

// Eq. 11: adds the iterate and `residual` times x to `sum`, in one pass over its last mode's
// slices.
void add_debiased(Tensor& sum, const Tucker& point, const Tensor& x, double residual) {
  const Index last = point.order() - 1;
  const Tensor head = expand_leading(point);
  const Matrix<double>& factor = point.factors[last];
  const Index size = sum.size() / factor.rows();
  std::vector<const double*> terms(factor.cols() + 1);
  std::vector<double> weights(factor.cols() + 1, residual);
  for (Index slice = 0; slice < factor.rows(); ++slice) {
    for (Index a = 0; a < factor.cols(); ++a) {
      terms[a] = head.data() + a * size;
      weights[a] = factor(slice, a);
    }
    terms.back() = x.data() + slice * size;
    add_combination(terms.data(), weights.data(), factor.cols() + 1, 0, size,
                    sum.data() + slice * size);
  }
}

// Algorithm 1. `gradient` is that of <X, T>.
void descend(Tucker& point, const double* gradient, double residual, double step) {
  add_scaled(point.core.data(), gradient, point.core.size(), step * residual);
  gradient += point.core.size();
  for (Matrix<double>& factor : point.factors) {
    Matrix<double> imbalance = Matrix<double>::identity(factor.cols());
    multiply(adjoint(factor), factor, imbalance, 1, -1);
    const Matrix<double> pull = product(factor, imbalance);
    for (Index i = 0; i < factor.size(); ++i) {
      factor.data()[i] += step * (residual * gradient[i] - pull.data()[i] / 2);
    }
    gradient += factor.size();
  }
}

// The second line of Eq. 15, in the bases from before this step.
void add_form_squares(PaperInference& paper, const Tensor& x) {
  const Tensor x_core = project(x, paper.bases);
  for (Index mode = 0; mode < order_of(x.dim); ++mode) {
    Tensor outside = project(x, paper.bases, mode);
    const Tensor inside = mode_product(x_core, paper.bases[mode], mode);
    add_scaled(outside.data(), inside.data(), inside.size(), -1);
    for (std::size_t form = 0; form < paper.forms.size(); ++form) {
      const Tensor weights = project(paper.forms[form], paper.bases, mode);
      paper.form_squares[form] += std::pow(inner_product(outside, weights.data()), 2);
    }
  }
}

// The sweep of Algorithm 2, in which every mode sees the bases from before this step.
void sweep(PaperInference& paper, const Tensor& sum) {
  const Factors before = paper.bases;
  for (Index mode = 0; mode < order_of(sum.dim); ++mode) {
    Eigenpairs<double> pairs =
        leading_directions(project(sum, before, mode), mode, before[mode].cols());
    paper.bases[mode] = std::move(pairs.vectors);
    paper.strengths[mode] = std::move(pairs.values);
  }
}

// The rest of Algorithm 3, once the iterate and the average have moved.
void infer_as_printed(SgdState& state, const Tensor& x, double y, double warmup) {
  PaperInference& paper = *state.paper;
  const Tucker& point = *state.iterate;
  const double residual = y - inner_product(project(x, point.factors), point.core.data());
  paper.residual_squares += residual * residual;
  if (!paper.forms.empty()) add_form_squares(paper, x);
  if (state.steps <= warmup) {
    paper.bases = orthonormal_factors(point);
  } else {
    sweep(paper, state.sum);
  }
}

class Stepper {
 public:
  Stepper(SgdState& state, const SgdSettings& settings)
      : state_(state), settings_(settings), x_(state.sum.dim) {
    if (state.iterate) gradient_.resize(parameter_offsets(*state.iterate).back());
  }

  // Returns the residual in the units of y, or nothing on overflow.
  std::optional<double> take(const double* x, double y) {
    const double count = ++state_.count;
    const double share = settings_.intercept ? 1 / count : 0;
    const double helmert = std::sqrt(1 - share);
    const double x_squares = dispatch<Centre>(x, state_.x_mean.data(), x_.data(), x_.size(),
                                              helmert / settings_.x_scale, share);
    const double gap = y - state_.y_mean;
    state_.y_mean += gap * share;
    if (helmert == 0) return gap;
    if (count <= screened_at_first || std::fmod(count, screening_gap) == 0) {
      state_.isotropy.add(x_, settings_.x_scale);
    }

    const double response = gap * helmert / settings_.y_scale;
    const double residual = response - (state_.iterate ? predict() : 0);
    if (state_.iterate && !(std::abs(residual) < overflowing_residual)) return std::nullopt;
    state_.steps += 1;
    state_.residual_squares += state_.steps * state_.steps * state_.steps * residual * residual;
    state_.noise_squares += residual * residual * x_squares / static_cast<double>(x_.size());
    if (state_.iterate) {
      step(response, residual);
    } else {
      add_scaled(state_.sum.data(), x_.data(), x_.size(), residual);
    }
    return residual * settings_.y_scale / helmert;
  }

 private:
  double predict() {
    const TuckerGradient differentiate(*state_.iterate);
    differentiate(x_.data(), gradient_.data(), scratch_);
    return inner_product(state_.iterate->core, gradient_.data());
  }

  void step(double response, double residual) {
    add_debiased(state_.sum, *state_.iterate, x_, residual);
    const double slowing = std::pow(std::max(state_.steps, settings_.plateau), -settings_.decay);
    descend(*state_.iterate, gradient_.data(), residual, settings_.step_size * slowing);
    if (state_.paper) infer_as_printed(state_, x_, response, settings_.warmup);
  }

  SgdState& state_;
  const SgdSettings& settings_;
  Tensor x_;
  std::vector<double> gradient_;
  std::vector<double> scratch_;
};

}  // namespace

std::vector<double> advance_sgd(SgdState& state, const SgdSettings& settings,
                                const std::vector<const double*>& x, const double* y,
                                const Execution& execution) {
  Stepper stepper(state, settings);
  const std::size_t per_poll = 1 + entries_per_poll / (state.sum.size() + 1000);
  std::vector<double> residuals;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i % per_poll == 0) execution.poll();
    const std::optional<double> residual = stepper.take(x[i], y[i]);
    if (!residual) break;
    residuals.push_back(*residual);
  }
  return residuals;
}

}  // namespace lowtensor
