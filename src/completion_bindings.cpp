// In R a model's factors are `left` (rows x rank x length) and `right` (cols x rank x length), in
// the units of the data. Their tubes hold transform coefficients; unused components are zero.
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "completion/factor_solver.h"
#include "completion/itcurtc.h"
#include "completion/sampler.h"
#include "observation_bindings.h"

using namespace lowtensor;

namespace {

// Calls visit(value in `factors`, offset in R's array) for each number of one side.
template <class F, class Visit>
void visit_side(F& factors, int side, Index rank, const Visit& visit) {
  for (Index s = 0; s < factors.slice_count(); ++s) {
    const auto factor = factors.factor(s, side);
    for (Index row = 0; row < factor.rows; ++row) {
      const Index column = factors.slice(s).column + row % factors.parts(s);
      const Index first = (row / factors.parts(s) + rank * column) * factor.cols;
      for (Index i = 0; i < factor.cols; ++i) visit(factor(row, i), first + i);
    }
  }
}

// Divides the array by `scale`.
Factors factors_of(const Rcpp::List& model, const TubeTransform& transform, Index rows, Index cols,
                   double scale = 1) {
  const std::array<Rcpp::NumericVector, 2> arrays = {model["left"], model["right"]};
  const Index length = transform.length();
  const Index rank = arrays[0].size() / (rows * length);
  if (arrays[0].size() != rows * rank * length || arrays[1].size() != cols * rank * length) {
    throw std::invalid_argument("The factors do not fit the array.");
  }
  std::vector<Index> ranks;
  for (const TubeTransform::Slice& slice : transform.slices()) {
    Index used = 0;
    for (Index at = 0; at < (slice.complex ? 2 : 1) * rank; ++at) {
      const double* first = arrays[0].begin() + (slice.column * rank + at) * rows;
      if (std::any_of(first, first + rows, [](double value) { return value != 0; })) {
        used = std::max(used, at % rank + 1);
      }
    }
    ranks.push_back(used);
  }
  Factors factors(transform.slices(), ranks, rows, cols);
  const double unit = 1 / std::sqrt(scale);
  for (int side = 0; side < 2; ++side) {
    const double* from = arrays[side].begin();
    visit_side(factors, side, rank, [&](double& value, Index at) { value = from[at] * unit; });
  }
  return factors;
}

Rcpp::NumericVector side_to_r(const Factors& factors, int side, const Observed& observed) {
  const Index rank = factors.largest_rank();
  Rcpp::NumericVector array(factors.size(side) * rank * observed.length);
  array.attr("dim") = Rcpp::IntegerVector::create(factors.size(side), rank, observed.length);
  const double unit = std::sqrt(observed.scale);
  double* to = array.begin();
  visit_side(factors, side, rank, [&](double value, Index at) { to[at] = value * unit; });
  return array;
}

Rcpp::List solution_to_r(const Solution& solution, const Observed& observed) {
  const std::array<const char*, 4> outcomes = {"exact", "settled", "exhausted", "diverged"};
  return Rcpp::List::create(
      Rcpp::Named("left") = side_to_r(solution.factors, 0, observed),
      Rcpp::Named("right") = side_to_r(solution.factors, 1, observed),
      Rcpp::Named("centre") = observed.centre + observed.scale * solution.factors.offset(),
      Rcpp::Named("tube_norms") = solution.tube_norms,
      Rcpp::Named("residuals") = solution.residuals,
      Rcpp::Named("outcome") = outcomes.at(static_cast<int>(solution.outcome)));
}

std::vector<Index> slices_of(const Rcpp::IntegerVector& positions, Index size) {
  std::vector<Index> slices;
  for (const int position : positions) {
    if (position < 1 || position > size) throw std::invalid_argument("A slice leaves the array.");
    slices.push_back(position - 1);
  }
  return slices;
}

}  // namespace

// `model` holds the start, the transform and the smoothness; `settings` the FactorOptions.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_factors(const Rcpp::List& view, const Rcpp::List& model,
                            const Rcpp::List& settings, int threads, SEXP progress) {
  Observed observed = observed_of(view);
  observed.centre = model["centre"];
  observed.scale = settings["scale"];
  const Cross cross = cross_of(view, observed);
  const TubeTransform transform = transform_of(model["transform"], observed.length);
  const Rcpp::NumericVector smoothness = model["smoothness"];
  const Penalty penalty(observed, cross, {smoothness.at(0), smoothness.at(1)},
                        Rcpp::as<std::vector<double>>(settings["slice_weights"]));
  const FactorOptions options{Rcpp::as<int>(settings["rank"]),
                              settings["growth"],
                              settings["level"],
                              settings["robust_scale"],
                              settings["free_offset"],
                              Rcpp::as<int>(settings["iterations"]),
                              settings["target"],
                              settings["tolerance"]};
  Factors start = factors_of(model, transform, observed.rows, observed.cols, observed.scale);
  return solution_to_r(fit_factors(observed, cross, transform, penalty, std::move(start), options,
                                   make_execution(threads, progress)),
                       observed);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_itcurtc(const Rcpp::List& view, const Rcpp::List& model,
                            const Rcpp::List& settings, int threads, SEXP progress) {
  Observed observed = observed_of(view);
  observed.centre = model["centre"];
  observed.scale = settings["scale"];
  const ItcurtcOptions options{Rcpp::as<int>(settings["rank"]),
                               Rcpp::as<std::vector<double>>(settings["steps"]),
                               Rcpp::as<int>(settings["iterations"]), settings["target"]};
  return solution_to_r(fit_itcurtc(observed, cross_of(view, observed),
                                   transform_of(model["transform"], observed.length), options,
                                   make_execution(threads, progress)),
                       observed);
}

// The product of the factors at some positions.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_factor_values(const Rcpp::List& model, SEXP index, int threads) {
  const Observed at = positions_of(index, model["dim"]);
  const TubeTransform transform = transform_of(model["transform"], at.length);
  Rcpp::NumericVector values = Rcpp::no_init(at.count);
  evaluate(factors_of(model, transform, at.rows, at.cols), transform, at, values.begin(),
           usable_threads(threads));
  return values;
}

// The product of the factors on the block [rows, cols, ].
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_factor_block(const Rcpp::List& model, const Rcpp::IntegerVector& rows,
                                      const Rcpp::IntegerVector& cols, int threads) {
  const Observed shape = positions_of(Rcpp::IntegerMatrix(0, 3), model["dim"]);
  const TubeTransform transform = transform_of(model["transform"], shape.length);
  const Index tubes = rows.size() * cols.size();
  Rcpp::NumericVector block = Rcpp::no_init(tubes * shape.length);
  expand(factors_of(model, transform, shape.rows, shape.cols), transform,
         slices_of(rows, shape.rows), slices_of(cols, shape.cols),
         {block.begin(), tubes, shape.length}, usable_threads(threads));
  block.attr("dim") = Rcpp::IntegerVector::create(rows.size(), cols.size(), shape.length);
  return block;
}
