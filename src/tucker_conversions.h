// Conversions between R's arrays and lists and the core's tensors. Each checks the shapes it reads.
#pragma once

#include <stdexcept>

#include "bindings.h"
#include "tucker/algebra.h"

namespace lowtensor {

inline Shape shape_of(const Rcpp::IntegerVector& dim) {
  if (dim.size() == 0 || *std::min_element(dim.begin(), dim.end()) < 1) {
    throw std::invalid_argument("An array has no entries.");
  }
  return {dim.begin(), dim.end()};
}

// Valid for as long as `array` is.
inline TensorView tensor_view_of(const Rcpp::NumericVector& array) {
  if (!array.hasAttribute("dim")) throw std::invalid_argument("An array has lost its shape.");
  return {array.begin(), shape_of(array.attr("dim"))};
}

// An array whose values are not yet set.
inline Rcpp::NumericVector new_array(const Shape& dim) {
  Rcpp::NumericVector array(Rcpp::no_init(volume(dim)));
  array.attr("dim") = Rcpp::IntegerVector(dim.begin(), dim.end());
  return array;
}

inline Rcpp::NumericVector to_r(const Tensor& tensor) {
  Rcpp::NumericVector array = new_array(tensor.dim);
  std::copy(tensor.values.begin(), tensor.values.end(), array.begin());
  return array;
}

inline Rcpp::List to_r(const Factors& factors) {
  Rcpp::List list(factors.size());
  for (R_xlen_t mode = 0; mode < list.size(); ++mode) list[mode] = to_r(factors[mode]);
  return list;
}

inline Rcpp::List to_r(const Tucker& point) {
  return Rcpp::List::create(Rcpp::Named("core") = to_r(point.core),
                            Rcpp::Named("factors") = to_r(point.factors));
}

// Reads the fields `core` and `factors` of a list.
inline Tucker tucker_of(const Rcpp::List& list) {
  const Rcpp::NumericVector core = list["core"];
  const Rcpp::List factors = list["factors"];
  Tucker point{Tensor(tensor_view_of(core)), {}};
  bool valid = factors.size() == point.order();
  for (Index mode = 0; valid && mode < point.order(); ++mode) {
    const Rcpp::NumericMatrix factor = factors[mode];
    valid = factor.ncol() == point.rank()[mode] && factor.nrow() >= factor.ncol();
    point.factors.emplace_back(view_of(factor));
  }
  if (!valid) throw std::invalid_argument("The factors are damaged: they do not match the core.");
  return point;
}

}  // namespace lowtensor
