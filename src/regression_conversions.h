// Reads the parts of a regression fit from R's lists. Each checks every shape and index that the
// core will rely on, since a saved fit may be damaged.
#pragma once

#include <string>

#include "regression/newton.h"
#include "tucker/gradient.h"
#include "tucker_conversions.h"

namespace lowtensor {

inline void require(bool valid, const std::string& part) {
  if (!valid) throw std::invalid_argument("This fit is damaged: its " + part + " is malformed.");
}

// NULL if the list has no such field.
inline SEXP field_of(const Rcpp::List& list, const char* name) {
  return list.containsElementNamed(name) ? SEXP(list[name]) : R_NilValue;
}

// A field's own memory, as a matrix of `rows` rows and, unless negative, `cols` columns. It has no
// data if the field is absent.
inline View<double> numbers_of(const Rcpp::List& list, const char* name, Index rows, Index cols) {
  SEXP values = field_of(list, name);
  if (values == R_NilValue) return {};
  require(TYPEOF(values) == REALSXP, name);
  if (cols < 0) cols = Rf_xlength(values) / rows;
  require(Rf_xlength(values) == rows * cols, name);
  return {REAL(values), rows, cols};
}

inline View<double> required_numbers(const Rcpp::List& list, const char* name, Index rows,
                                     Index cols = 1) {
  require(field_of(list, name) != R_NilValue, name);
  return numbers_of(list, name, rows, cols);
}

// An order x count matrix of indices from 1; check_entry() checks their range.
inline View<const int> entries_of(SEXP index, const Shape& dim) {
  require(TYPEOF(index) == INTSXP, "index");
  return {INTEGER(index), order_of(dim), Rf_xlength(index) / order_of(dim)};
}

inline const int* check_entry(const int* entry, const Shape& dim) {
  for (Index k = 0; k < order_of(dim); ++k) {
    if (entry[k] < 1 || entry[k] > dim[k]) require(false, "index");
  }
  return entry;
}

// What the rows of some blocks must fit.
struct RowShape {
  Shape dim;
  Index scalars = 0;   // zero if they are not read
  Index clusters = 0;  // likewise
};

inline void append_rows(const Rcpp::List& block, const RowShape& shape, Rows& rows) {
  const Rcpp::IntegerVector items = block["items"];
  const Index count = items.size();
  const bool dense = Rcpp::as<std::string>(block["kind"]) == "dense";
  require(rows.empty() || dense == (rows[0].dense != nullptr), "kind");
  const auto arrays = dense ? required_numbers(block, "x", volume(shape.dim), -1) : View<double>();
  const auto entries = dense ? View<const int>() : entries_of(field_of(block, "x"), shape.dim);
  const View<double> y = numbers_of(block, "y", count, 1);
  View<double> scalars;
  if (shape.scalars > 0) scalars = required_numbers(block, "scalars", shape.scalars, count);
  const Rcpp::IntegerVector cluster(shape.clusters > 0 ? field_of(block, "cluster") : SEXP(items));
  require(cluster.size() == count, "cluster");
  for (Index i = 0; i < count; ++i) {
    const Index item = static_cast<Index>(items[i]) - 1;
    Row row;
    if (shape.clusters > 0) row.cluster = static_cast<Index>(cluster[i]) - 1;
    const bool clustered =
        shape.clusters == 0 || (row.cluster >= 0 && row.cluster < shape.clusters);
    if (item < 0 || item >= std::max(arrays.cols, entries.cols) || !clustered)
      require(false, "rows");
    if (dense) row.dense = arrays.column(item);
    if (!dense) row.entry = check_entry(entries.column(item), shape.dim);
    if (y.data != nullptr) row.y = y(i, 0);
    row.scalars = scalars.column(i);
    rows.push_back(row);
  }
}

// Valid for as long as `blocks` is.
inline Rows rows_of(const Rcpp::List& blocks, const RowShape& shape) {
  Rows rows;
  for (SEXP block : blocks) {
    require(TYPEOF(block) == VECSXP, "rows");
    append_rows(block, shape, rows);
  }
  return rows;
}

inline Rows dense_rows_of(const Rcpp::List& blocks, const RowShape& shape) {
  Rows rows = rows_of(blocks, shape);
  require(rows.empty() || rows[0].dense != nullptr, "kind");
  return rows;
}

inline Model model_of(const Rcpp::List& model) {
  Model result{tucker_of(model), Rcpp::as<std::vector<double>>(model["scalars"])};
  const Shape& rank = result.point.rank();
  require(rank.size() > 1, "rank");
  for (const Index length : rank) require(length * length <= volume(rank), "rank");
  return result;
}

// The number of open coordinates.
inline Index width_of(const Model& model) {
  return parameter_offsets(model.point).back() + static_cast<Index>(model.scalars.size());
}

inline Centring centring_of(const Rcpp::List& frame, const Model& model) {
  const auto count = static_cast<Index>(model.scalars.size());
  const double* shift = required_numbers(frame, "scalar_shift", count).data;
  const double* scale = required_numbers(frame, "scalar_scale", count).data;
  return {numbers_of(frame, "shift", volume(model.point.dim()), 1).data,
          {shift, shift + count},
          {scale, scale + count},
          *required_numbers(frame, "offset", 1).data};
}

inline Metric metric_of(const Rcpp::List& frame, const Shape& dim) {
  const Rcpp::List roots = frame["roots"];
  require(roots.size() == order_of(dim), "metric");
  Metric metric;
  for (Index k = 0; k < order_of(dim); ++k) {
    const Rcpp::NumericMatrix root = roots[k];
    require(root.nrow() == dim[k] && root.ncol() == dim[k], "metric");
    metric.roots.emplace_back(view_of(root));
  }
  return metric;
}

// Reads the fields `residual` and, for entries, `index`.
inline ResidualTensor residual_of(const Rcpp::List& sums, const Shape& dim, double scale) {
  ResidualTensor residual;
  residual.scale = scale;
  if (SEXP index = field_of(sums, "index"); index != R_NilValue) {
    residual.entries = entries_of(index, dim);
    for (Index i = 0; i < residual.entries.cols; ++i) check_entry(residual.entries.column(i), dim);
  }
  const Index size = residual.entries.data != nullptr ? residual.entries.cols : volume(dim);
  residual.values = numbers_of(sums, "residual", size, 1).data;
  return residual;
}

// The residual tensor is read only for `newton`.
inline Local local_of(const Rcpp::List& point, const Rcpp::List& frame, bool newton, int threads) {
  Local local;
  local.model = model_of(point["model"]);
  const Rcpp::List sums = point["sums"];
  const Shape dim = local.model.point.dim();
  const Index width = width_of(local.model);
  local.metric = metric_of(frame, dim);
  local.score = required_numbers(sums, "score", width);
  local.gram = required_numbers(sums, "gram", width, width);
  local.meat = numbers_of(sums, "meat", width, width);
  if (newton) local.residual = residual_of(sums, dim, 1);
  local.ridge = *required_numbers(point, "ridge", 1).data;
  local.penalty = penalty_gram(local.model.point, local.metric, width);
  local.threads = usable_threads(threads);
  return local;
}

inline Rcpp::List to_r(const Model& model) {
  Rcpp::List list = to_r(model.point);
  list["scalars"] = model.scalars;
  return list;
}

}  // namespace lowtensor
