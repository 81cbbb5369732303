// A fit is a series of stages, each at one level of the penalty. A stage balances the factors,
// drops the components that have faded, adds those that the residuals call for, and then descends.
#include "completion/factor_solver.h"

#include <cmath>
#include <optional>

#include "completion/components.h"
#include "completion/secant_memory.h"

namespace lowtensor {

namespace {

constexpr Index secant_pairs = 3;
constexpr Index refresh_period = 6;

// The objective at some factors.
struct Point {
  Factors factors;
  Factors descent;
  Misfit misfit;
  double value = 0;
};

class FactorSolver {
 public:
  FactorSolver(const Observed& observed, const Cross& cross, const TubeTransform& transform,
               const Penalty& penalty, Factors start, const FactorOptions& options,
               const Execution& execution)
      : sampler_(make_sampler(observed, {cross.rows.all(), cross.cols.all(), cross.area()},
                              transform, execution.threads)),
        count_(observed.count),
        penalty_(penalty),
        options_(options),
        execution_(execution) {
    current_.factors = std::move(start);
  }

  Solution solve() && {
    solution_.outcome = options_.level > 0 ? hold_level(options_.level) : follow_residual();
    solution_.tube_norms = balance(current_.factors, penalty_, 0, execution_.threads);
    solution_.factors = std::move(current_.factors);
    return std::move(solution_);
  }

 private:
  double residual() const { return std::sqrt(current_.misfit.squares / count_); }

  void evaluate(Point& point, double level) {
    point.misfit = sampler_->sweep(
        {point.factors, point.factors, point.descent, {true, true}, options_.robust_scale});
    point.value = point.misfit.loss + penalty_.subtract_gradient(point.factors, level,
                                                                 point.descent, execution_.threads);
    point.descent.offset() = options_.free_offset ? point.misfit.sum : 0;
    execution_.poll();
  }

  // Backtracks from a step of `length` until `trial` is enough below the current point. Returns
  // the length taken, or zero.
  double search_line(const Factors& direction, double slope, double length, double level,
                     Point& trial) {
    for (int attempt = 0; attempt < 12 && slope > 0; ++attempt) {
      combine(trial.factors.values(), 1, current_.factors.values(), length, direction.values(),
              direction.values(), execution_.threads);
      evaluate(trial, level);
      const double gain = current_.value - trial.value;
      if (gain > 1e-4 * length * slope) return length;
      const double best = slope * length / (2 * (slope * length - gain));
      length *= best > 0.1 ? std::min(best, 0.5) : 0.1;
    }
    return 0;
  }

  Outcome descend(double level, Index iterations) {
    current_.descent = current_.factors;
    evaluate(current_, level);
    Point trial = current_;
    Factors direction = current_.factors;
    SecantMemory memory(secant_pairs, execution_.threads);
    std::optional<Preconditioner> preconditioner;
    for (Index iteration = 0, slow = 0; iteration < iterations; ++iteration) {
      if (iteration % refresh_period == 0 || iteration == 2) {
        preconditioner.emplace(current_.factors, penalty_, level, execution_.threads);
      }
      const double slope = memory.solve(current_.descent.values(), direction.values(), [&] {
        preconditioner->apply(direction, execution_.threads);
        direction.offset() /= count_;
      });
      // Both factors correct the same error, so a first step must be short of a full one.
      const double length = search_line(direction, slope, memory.empty() ? 0.7 : 1, level, trial);
      const double gain = length > 0 ? current_.value - trial.value : 0;
      if (length > 0) {
        memory.record(length, direction.values(), current_.descent.values(),
                      trial.descent.values());
        std::swap(current_, trial);
      } else {
        memory.clear();
      }
      solution_.residuals.push_back(residual());
      if (residual() <= options_.target) return Outcome::exact;
      slow = gain <= options_.tolerance * current_.misfit.loss ? slow + 1 : 0;
      if (slow == 2) return Outcome::settled;
    }
    return Outcome::exhausted;
  }

  // How many components a stage may add to a slice of this rank.
  Index room(Index rank) const {
    const double step = std::ceil(options_.growth * std::max<Index>(rank, 3));
    return std::clamp<Index>(options_.rank - rank, 0, step);
  }

  // Adds the components that stand out of the residuals at the level `entry`.
  void grow(double level, double entry) {
    Factors& factors = current_.factors;
    std::vector<Index> wanted;
    for (const Index rank : factors.ranks()) wanted.push_back(room(rank));
    // A light penalty is slow to mend a poor start.
    const int rounds = options_.level > 0 ? 2 : 3;
    add_components(factors, wanted, *sampler_, penalty_,
                   {level, entry, options_.robust_scale, rounds}, execution_.threads);
  }

  Outcome hold_level(double level) {
    balance(current_.factors, penalty_, 0.02 * level, execution_.threads);
    grow(level, level);
    return descend(level, options_.iterations);
  }

  // The penalty biases the fit in proportion to its level. So on noiseless data each stage cuts
  // the residual by a fixed ratio, while on noisy data it soon stops falling. Few observations
  // call for a slow descent, which keeps clear of fits that match them and nothing else.
  Outcome follow_residual() {
    double reached = starting_residual();
    bool lagging = true;
    for (int stalls = 0; solution_.iterations() < options_.iterations;) {
      const double ratio = std::clamp(0.7 / std::pow(oversampling(), 3), 0.001, 0.3);
      balance(current_.factors, penalty_, 0.3 * reached, execution_.threads);
      if (lagging) grow(ratio * reached, std::max(ratio, 0.8 / (1 + stalls)) * reached);
      const auto length = static_cast<Index>(8 + 50 / std::pow(oversampling(), 2));
      const Outcome outcome =
          descend(ratio * reached, std::min(length, options_.iterations - solution_.iterations()));
      if (outcome == Outcome::exact) return outcome;
      // A stage that was cut short is given the benefit of the doubt.
      const double fall = residual() / reached;
      lagging = fall > (outcome == Outcome::settled ? 0.5 : 0.7);
      stalls = fall > (outcome == Outcome::settled ? 0.8 : 0.9) ? stalls + 1 : 0;
      if (stalls >= (oversampling() < 3 || reached < 0.01 ? 4 : 2)) return Outcome::settled;
      reached = std::min(reached, residual());
      execution_.report(std::clamp(std::log(reached) / std::log(options_.target), 0.0, 1.0));
    }
    return Outcome::exhausted;
  }

  // The values are scaled so that an empty model has a residual of 1.
  double starting_residual() {
    if (current_.factors.largest_rank() == 0) return 1;
    current_.descent = current_.factors;
    evaluate(current_, 0);
    return std::max(residual(), options_.target);
  }

  // Observations for each degree of freedom. An empty model counts as its first stage would.
  double oversampling() const {
    const Factors& factors = current_.factors;
    double unknowns = 0;
    for (Index s = 0; s < factors.slice_count(); ++s) {
      const Index rank = factors.largest_rank() > 0 ? factors.rank(s) : room(0);
      unknowns += factors.parts(s) * rank * (factors.size(0) + factors.size(1) - rank);
    }
    return std::max(count_ / std::max(unknowns, 1.0), 1.0);
  }

  std::unique_ptr<Sampler> sampler_;
  Index count_;
  const Penalty& penalty_;
  const FactorOptions& options_;
  const Execution& execution_;
  Point current_;
  Solution solution_;
};

}  // namespace

Solution fit_factors(const Observed& observed, const Cross& cross, const TubeTransform& transform,
                     const Penalty& penalty, Factors start, const FactorOptions& options,
                     const Execution& execution) {
  return FactorSolver(observed, cross, transform, penalty, std::move(start), options, execution)
      .solve();
}

}  // namespace lowtensor
