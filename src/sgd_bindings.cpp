#include "regression/sgd.h"
#include "tucker_conversions.h"

namespace lowtensor {
namespace {

using Rcpp::Named;

void require_whole(bool whole, const std::string& field) {
  if (!whole) throw std::invalid_argument("This fit is damaged: its " + field + " is malformed.");
}

std::vector<double> numbers(const Rcpp::List& list, const char* field, Index size) {
  auto values = Rcpp::as<std::vector<double>>(list[field]);
  require_whole(static_cast<Index>(values.size()) == size, field);
  return values;
}

double number(const Rcpp::List& list, const char* field) { return numbers(list, field, 1)[0]; }

IsotropySums isotropy_of(const Rcpp::List& list, const Shape& dim) {
  return {number(list, "count"),
          numbers(list, "squares", volume(dim)),
          numbers(list, "neighbours", order_of(dim)),
          numbers(list, "previous", volume(dim)),
          number(list, "fourth_powers"),
          number(list, "overlap_squares"),
          number(list, "total_squares")};
}

Rcpp::List to_list(const IsotropySums& sums) {
  return Rcpp::List::create(
      Named("count") = sums.count, Named("squares") = sums.squares,
      Named("neighbours") = sums.neighbours, Named("previous") = sums.previous,
      Named("fourth_powers") = sums.fourth_powers, Named("overlap_squares") = sums.overlap_squares,
      Named("total_squares") = sums.total_squares);
}

PaperInference paper_of(const Rcpp::List& list, const Tucker& iterate, View<const double> forms) {
  const Shape dim = iterate.dim();
  PaperInference paper;
  paper.bases = tucker_of(Rcpp::List::create(Named("core") = to_r(iterate.core),
                                             Named("factors") = list["bases"]))
                    .factors;
  require_whole(Tucker{{}, paper.bases}.dim() == dim && forms.rows == volume(dim), "inference");
  for (Index form = 0; form < forms.cols; ++form) paper.forms.push_back({forms.column(form), dim});
  paper.form_squares = numbers(list, "form_squares", forms.cols);
  paper.residual_squares = number(list, "residual_squares");
  paper.strengths = Rcpp::as<std::vector<std::vector<double>>>(list["strengths"]);
  require_whole(paper.strengths.size() == dim.size(), "strengths");
  return paper;
}

Rcpp::List to_list(const PaperInference& paper) {
  return Rcpp::List::create(
      Named("bases") = to_r(paper.bases), Named("form_squares") = paper.form_squares,
      Named("residual_squares") = paper.residual_squares, Named("strengths") = paper.strengths);
}

SgdState state_of(const Rcpp::List& list, View<const double> forms) {
  SgdState state;
  state.sum = Tensor(tensor_view_of(list["sum"]));
  state.count = number(list, "count");
  state.x_mean = numbers(list, "x_mean", state.sum.size());
  state.y_mean = number(list, "y_mean");
  state.isotropy = isotropy_of(list["isotropy"], state.sum.dim);
  state.steps = number(list, "steps");
  state.residual_squares = number(list, "residual_squares");
  state.noise_squares = number(list, "noise_squares");
  if (!list.containsElementNamed("iterate")) return state;
  const Tucker iterate = tucker_of(list["iterate"]);
  require_whole(iterate.dim() == state.sum.dim, "iterate");
  state.iterate = iterate;
  if (list.containsElementNamed("paper")) state.paper = paper_of(list["paper"], iterate, forms);
  return state;
}

Rcpp::List to_list(const SgdState& state) {
  Rcpp::List list = Rcpp::List::create(
      Named("count") = state.count, Named("x_mean") = state.x_mean, Named("y_mean") = state.y_mean,
      Named("isotropy") = to_list(state.isotropy), Named("steps") = state.steps,
      Named("sum") = to_r(state.sum), Named("residual_squares") = state.residual_squares,
      Named("noise_squares") = state.noise_squares);
  if (state.iterate) list["iterate"] = to_r(*state.iterate);
  if (state.paper) list["paper"] = to_list(*state.paper);
  return list;
}

SgdSettings settings_of(const Rcpp::List& list) {
  return {number(list, "intercept") != 0, number(list, "x_scale"), number(list, "y_scale"),
          number(list, "step_size"),      number(list, "plateau"), number(list, "decay"),
          number(list, "warmup")};
}

}  // namespace
}  // namespace lowtensor

// Takes in the observations x[, items], and returns the new `sums` and the `residuals`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_sgd_advance(const Rcpp::List& sums, const Rcpp::List& settings,
                            const Rcpp::NumericVector& x, const Rcpp::IntegerVector& items,
                            const Rcpp::NumericVector& y, const Rcpp::NumericMatrix& forms) {
  using namespace lowtensor;
  SgdState state = state_of(sums, view_of(forms));
  const Index size = state.sum.size();
  std::vector<const double*> arrays;
  for (const int item : items) {
    require_whole(item >= 1 && item <= x.size() / size && y.size() == items.size(), "shape");
    arrays.push_back(x.begin() + (item - 1) * size);
  }
  const std::vector<double> residuals =
      advance_sgd(state, settings_of(settings), arrays, y.begin(), make_execution(1));
  return Rcpp::List::create(Named("sums") = to_list(state), Named("residuals") = residuals);
}
