// Bindings that read observations.
#include "kernels/contraction.h"
#include "regression/frame.h"
#include "regression/moments.h"
#include "regression_conversions.h"

using namespace lowtensor;

namespace {

Family family_of(const std::string& name) {
  if (name == "binomial") return Family::binomial;
  if (name == "poisson") return Family::poisson;
  require(name == "gaussian", "family");
  return Family::gaussian;
}

// A copy of the field of `sums`, to add to. A single zero stands for a matrix of them.
View<double> fresh_sum(Rcpp::List& sums, const char* name, Index rows, Index cols) {
  SEXP old = field_of(sums, name);
  if (old == R_NilValue) return {};
  if (Rf_xlength(old) == 1 && !Rf_isMatrix(old) && cols > 0) {
    sums[name] = Rcpp::NumericMatrix(static_cast<int>(rows), static_cast<int>(cols));
  } else {
    sums[name] = Rf_duplicate(old);
  }
  return numbers_of(sums, name, rows, cols);
}

RowShape row_shape(const Model& model, View<double> clusters) {
  require(clusters.data == nullptr || clusters.cols > 0, "clusters");
  return {model.point.dim(), static_cast<Index>(model.scalars.size()), clusters.cols};
}

Index moment_width(const Model& model) {
  return volume(model.point.dim()) + static_cast<Index>(model.scalars.size()) + 1;
}

}  // namespace

// Adds to those of score, gram, meat, residual and clusters that `sums` holds.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_add_rows(const Rcpp::List& sums, const Rcpp::List& blocks, const Rcpp::List& model,
                         const Rcpp::List& frame, const std::string& family,
                         const Rcpp::List& leverage, int threads) {
  const Model parts = model_of(model);
  const Index width = width_of(parts);
  Rcpp::List totals(Rf_shallow_duplicate(sums));
  const Sums views{fresh_sum(totals, "score", width, 1), fresh_sum(totals, "gram", width, width),
                   fresh_sum(totals, "meat", width, width),
                   fresh_sum(totals, "residual", volume(parts.point.dim()), 1),
                   fresh_sum(totals, "clusters", width, -1)};
  Leverage correction{numbers_of(leverage, "inverse", width, width), 0, 0,
                      numbers_of(leverage, "moves", width, views.clusters.cols)};
  if (correction.inverse.data != nullptr) {
    correction.dispersion = leverage["dispersion"];
    correction.typical = leverage["typical"];
  }
  const PassResult result =
      add_rows(rows_of(blocks, row_shape(parts, views.clusters)), parts, centring_of(frame, parts),
               family_of(family), correction, views, make_execution(threads));
  return Rcpp::List::create(Rcpp::Named("sums") = totals, Rcpp::Named("deviance") = result.deviance,
                            Rcpp::Named("predictor") = result.predictor,
                            Rcpp::Named("residual") = result.residual);
}

// Adds to the products, and to the meat or the clusters, that `moments` holds.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_add_moments(const Rcpp::List& moments, const Rcpp::List& blocks,
                            const Rcpp::NumericVector& residuals, const Rcpp::List& model,
                            const Rcpp::List& frame, int threads) {
  const Model parts = model_of(model);
  const Index width = moment_width(parts);
  Rcpp::List totals(Rf_shallow_duplicate(moments));
  const Moments views{fresh_sum(totals, "products", width, width),
                      fresh_sum(totals, "meat", width, width),
                      fresh_sum(totals, "clusters", width, -1)};
  const Rows rows = dense_rows_of(blocks, row_shape(parts, views.clusters));
  require(views.products.data != nullptr, "products");
  require(residuals.size() == static_cast<Index>(rows.size()), "residuals");
  add_moments(rows, residuals.begin(), centring_of(frame, parts), views, make_execution(threads));
  return totals;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_moment_sums(const Rcpp::List& moments, const Rcpp::List& model, int threads) {
  const Model parts = model_of(model);
  const Index width = width_of(parts);
  const View<double> products =
      required_numbers(moments, "products", moment_width(parts), moment_width(parts));
  Rcpp::List sums = Rcpp::List::create(Rcpp::Named("score") = 0.0, Rcpp::Named("gram") = 0.0,
                                       Rcpp::Named("residual") = 0.0);
  const Sums views{fresh_sum(sums, "score", width, 1),
                   fresh_sum(sums, "gram", width, width),
                   {},
                   fresh_sum(sums, "residual", volume(parts.point.dim()), 1),
                   {}};
  sums["deviance"] = sums_from_products(products, parts, views, usable_threads(threads));
  return sums;
}

// The meat of the moments, or with `square` false the scores of their clusters, at a model.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_open_moments(const Rcpp::NumericMatrix& moments, const Rcpp::List& model,
                                      bool square, int threads) {
  const Model parts = model_of(model);
  require(moments.nrow() == moment_width(parts) && (!square || moments.ncol() == moments.nrow()),
          "meat");
  const auto open = square ? open_square : open_columns;
  return to_r(open(view_of(moments), parts, usable_threads(threads)));
}

// The mean is that of all the rows, and the covariance that of the last `whitened`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_frame(const Rcpp::List& blocks, const Rcpp::IntegerVector& dim, bool centre,
                      int whitened, int threads) {
  const Shape shape = shape_of(dim);
  Rows sample = dense_rows_of(blocks, {shape});
  const std::vector<double> mean = mean_array(sample, volume(shape));
  if (static_cast<Index>(sample.size()) > whitened)
    sample.erase(sample.begin(), sample.end() - whitened);
  const Metric metric =
      separable_metric(sample, shape, centre ? mean.data() : nullptr, make_execution(threads));
  Rcpp::List frame = Rcpp::List::create(Rcpp::Named("roots") = to_r(metric.roots));
  if (centre) frame["shift"] = mean;
  return frame;
}

// The gradient of each observation in the core and the factors, with room for `extra` rows.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_gradients(const Rcpp::List& blocks, const Rcpp::List& point, int extra,
                                   int threads) {
  const Tucker parts = tucker_of(point);
  const Rows rows = rows_of(blocks, {parts.dim()});
  const Index size = parameter_offsets(parts).back();
  Rcpp::NumericMatrix out(static_cast<int>(size) + std::max(extra, 0),
                          static_cast<int>(rows.size()));
  parameter_gradients(rows, parts, {out.begin(), size, out.ncol(), out.nrow()},
                      make_execution(threads));
  return out;
}

// The arrays of dense blocks, as the columns of one matrix.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_gather(const Rcpp::List& blocks, int entries) {
  require(entries > 0, "shape");
  const Rows rows = dense_rows_of(blocks, {{entries}});
  Rcpp::NumericVector out = new_array({entries, static_cast<Index>(rows.size())});
  double* to = out.begin();
  for (const Row& row : rows) to = std::copy_n(row.dense, entries, to);
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_finite_rows(const Rcpp::List& blocks, int entries, int threads) {
  require(entries > 0, "shape");
  const Rows rows = dense_rows_of(blocks, {{entries}});
  Rcpp::LogicalVector finite(rows.size());
  int* out = finite.begin();
  parallel_for(finite.size(), threads_for(finite.size() * entries, usable_threads(threads)),
               [&](Index i, int /*worker*/) { out[i] = all_finite(rows[i].dense, entries); });
  return finite;
}
