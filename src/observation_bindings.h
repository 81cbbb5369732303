// Conversions of R's observations, for the bindings of completion.
#pragma once

#include "bindings.h"
#include "completion/observed.h"
#include "kernels/tube_transform.h"

namespace lowtensor {

// Checks an entries x 3 integer matrix against `dim`. Valid for as long as `index` is.
Observed positions_of(SEXP index, const Rcpp::IntegerVector& dim);

// `view` holds observations of order 3. Valid for as long as it is.
Observed observed_of(const Rcpp::List& view);

Cross cross_of(const Rcpp::List& view, const Observed& observed);

// `transform` is a list of `kind` ("fft", "dct" or "matrix") and, for the last, `basis`.
TubeTransform transform_of(const Rcpp::List& transform, Index length);

}  // namespace lowtensor
