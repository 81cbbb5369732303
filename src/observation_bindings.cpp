#include "observation_bindings.h"

#include <climits>
#include <cmath>
#include <stdexcept>

using namespace lowtensor;

namespace {

bool is_seen(double value) { return !std::isnan(value); }
bool is_seen(int value) { return value != NA_INTEGER; }

template <class T>
Rcpp::List observed_entries(const T* x, Index size, const Rcpp::IntegerVector& dim) {
  const Index count = std::count_if(x, x + size, [](T value) { return is_seen(value); });
  if (count > INT_MAX) throw std::invalid_argument("At most 2^31 - 1 entries can be observed.");
  const int order = static_cast<int>(dim.size());
  Rcpp::IntegerMatrix index = Rcpp::no_init(static_cast<int>(count), order);
  Rcpp::NumericVector values = Rcpp::no_init(count);
  int* positions = index.begin();
  double* kept = values.begin();
  const int height = dim[0];
  Index next = 0;
  for (Index fibre = 0; fibre < size / height; ++fibre, x += height) {
    const Index first = next;
    // Writing before testing avoids a branch that random gaps would defeat.
    for (int i = 0; i < height && next < count; ++i) {
      positions[next] = i + 1;
      kept[next] = x[i];
      next += is_seen(x[i]);
    }
    Index rest = fibre;
    for (int mode = 1; mode < order; rest /= dim[mode++]) {
      std::fill_n(positions + mode * count + first, next - first, rest % dim[mode] + 1);
    }
  }
  return Rcpp::List::create(Rcpp::Named("index") = index, Rcpp::Named("values") = values);
}

Split split_of(const Rcpp::IntegerVector& slices, Index size) {
  std::vector<Index> members(slices.begin(), slices.end());
  for (Index& member : members) --member;
  return {members, size};
}

Rcpp::IntegerVector inside_of(const Split& split) {
  Rcpp::IntegerVector slices(split.inside.begin(), split.inside.end());
  for (int& slice : slices) ++slice;
  return slices;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_observed_entries(SEXP x, const Rcpp::IntegerVector& dim) {
  if (TYPEOF(x) == REALSXP) return observed_entries(REAL(x), Rf_xlength(x), dim);
  return observed_entries(INTEGER(x), Rf_xlength(x), dim);
}

// The row of `index` that holds the first position outside `dim`, or 0.
// [[Rcpp::export(rng = false)]]
int core_first_outside(const Rcpp::IntegerMatrix& index, const Rcpp::IntegerVector& dim) {
  const Index count = index.nrow();
  for (int mode = 0; mode < index.ncol(); ++mode) {
    const int* column = index.begin() + mode * count;
    const int size = dim.at(mode);
    const int* found =
        std::find_if(column, column + count, [size](int at) { return at < 1 || at > size; });
    if (found != column + count) return static_cast<int>(found - column) + 1;
  }
  return 0;
}

// The first row of `index` that does not come after the one before it in the array's order, or 0.
// [[Rcpp::export(rng = false)]]
int core_first_unsorted(const Rcpp::IntegerMatrix& index) {
  const Index count = index.nrow();
  const int* first = index.begin();
  const int* last = first + (index.ncol() - 1) * count;
  for (Index entry = 1; entry < count; ++entry) {
    const int* column = last;
    while (column != first && column[entry] == column[entry - 1]) column -= count;
    if (column[entry] <= column[entry - 1]) return static_cast<int>(entry) + 1;
  }
  return 0;
}

Observed lowtensor::positions_of(SEXP index, const Rcpp::IntegerVector& dim) {
  if (TYPEOF(index) != INTSXP || !Rf_isMatrix(index) || Rf_ncols(index) != 3 || dim.size() != 3 ||
      *std::min_element(dim.begin(), dim.end()) < 1 || core_first_outside(index, dim) != 0) {
    throw std::invalid_argument("The index does not lie within the array.");
  }
  return {INTEGER(index), nullptr, Rf_nrows(index), dim[0], dim[1], dim[2]};
}

Observed lowtensor::observed_of(const Rcpp::List& view) {
  Observed observed = positions_of(view["index"], view["dim"]);
  SEXP values = view["values"];
  if (TYPEOF(values) != REALSXP || Rf_xlength(values) != observed.count) {
    throw std::invalid_argument("The observations need one value for each entry.");
  }
  observed.values = REAL(values);
  return observed;
}

Cross lowtensor::cross_of(const Rcpp::List& view, const Observed& observed) {
  return {split_of(view["rows"], observed.rows), split_of(view["cols"], observed.cols)};
}

TubeTransform lowtensor::transform_of(const Rcpp::List& transform, Index length) {
  const auto kind = Rcpp::as<std::string>(transform["kind"]);
  if (kind == "fft" || length == 1) return TubeTransform::fourier(length);
  if (kind == "dct") return TubeTransform::cosine(length);
  const Rcpp::NumericMatrix basis = transform["basis"];
  if (basis.nrow() != length) throw std::invalid_argument("The transform does not fit the tubes.");
  return TubeTransform::orthogonal(Matrix<double>(view_of(basis)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_slice_counts(const Rcpp::IntegerMatrix& index, const Rcpp::IntegerVector& dim) {
  if (core_first_outside(index, dim) != 0) throw std::invalid_argument("The index is damaged.");
  Rcpp::List counts(index.ncol());
  for (int mode = 0; mode < index.ncol(); ++mode) {
    const Index count = index.nrow();
    counts[mode] = slice_counts({index.begin() + mode * count, nullptr, count, dim[mode]}, 0);
  }
  return counts;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_tightest_cross(const Rcpp::List& view, int mode) {
  const Cross cross = tightest_cross(observed_of(view), mode - 1);
  return Rcpp::List::create(Rcpp::Named("rows") = inside_of(cross.rows),
                            Rcpp::Named("cols") = inside_of(cross.cols));
}

// The number of entries outside the view's cross.
// [[Rcpp::export(rng = false)]]
int core_count_outside(const Rcpp::List& view) {
  const Observed observed = observed_of(view);
  const Cross cross = cross_of(view, observed);
  int count = 0;
  for (Index entry = 0; entry < observed.count; ++entry) {
    count +=
        cross.rows.contains[observed.row(entry)] + cross.cols.contains[observed.col(entry)] == 0;
  }
  return count;
}

// For each row of `index`, the row of `entries` that equals it, or 0. Neither is checked against
// a shape, as no position is used to reach memory.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_find_entries(const Rcpp::IntegerMatrix& entries,
                                      const Rcpp::IntegerMatrix& index) {
  if (entries.ncol() != 3 || index.ncol() != 3)
    throw std::invalid_argument("An index needs three columns.");
  const Observed observed{entries.begin(), nullptr, entries.nrow()};
  const Observed at{index.begin(), nullptr, index.nrow()};
  Rcpp::IntegerVector found = Rcpp::no_init(at.count);
  int* out = found.begin();
  for (Index i = 0; i < at.count; ++i) {
    out[i] = static_cast<int>(find_entry(observed, at.row(i), at.col(i), at.depth(i))) + 1;
  }
  return found;
}

// The mean of some values, and their root mean square deviation, with no copy and no overflow.
// [[Rcpp::export(rng = false)]]
std::vector<double> core_mean_and_spread(const Rcpp::NumericVector& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  if (largest == 0) return {0, 0};
  const double unit = 1 / std::max(largest, 1e-300);
  const double count = values.size();
  double mean = 0;
  for (const double value : values) mean += value * unit;
  mean /= count;
  double squares = 0;
  for (const double value : values) squares += (value * unit - mean) * (value * unit - mean);
  return {mean / unit, std::sqrt(squares / count) / unit};
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_additive_effects(const Rcpp::List& view, double centre, double shrinkage) {
  return Rcpp::wrap(additive_effects(observed_of(view), centre, shrinkage));
}
