// What the bindings share: conversions between R's objects and the core's.
#pragma once

#include <Rcpp/Light>

#include "kernels/matrix.h"

namespace lowtensor {

// `progress` is NULL or a function from new_progress().
inline Execution make_execution(int threads, SEXP progress = R_NilValue) {
  Execution execution;
  execution.threads = usable_threads(threads);
  execution.poll = [] { Rcpp::checkUserInterrupt(); };
  if (progress != R_NilValue) {
    execution.report = [report = Rcpp::Function(progress)](double share) { report(share); };
  }
  return execution;
}

// Valid for as long as `matrix` is.
inline View<const double> view_of(const Rcpp::NumericMatrix& matrix) {
  return {matrix.begin(), matrix.nrow(), matrix.ncol()};
}

inline Rcpp::NumericMatrix to_r(const Matrix<double>& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.begin()};
}

}  // namespace lowtensor
