// The t-product toolbox. Each array is double or complex, of order 3, finite and not empty.
#include "bindings.h"
#include "tubal/algebra.h"

using namespace lowtensor;

namespace {

double* values_of(SEXP x) {
  return TYPEOF(x) == CPLXSXP ? reinterpret_cast<double*>(COMPLEX(x)) : REAL(x);
}

Spectrum as_spectrum(SEXP x, const Execution& execution) {
  const Rcpp::IntegerVector dim(Rf_getAttrib(x, R_DimSymbol));
  return {{dim[0], dim[1], dim[2], TYPEOF(x) == CPLXSXP}, values_of(x), execution.threads};
}

Rcpp::RObject as_array(Spectrum spectrum, const Execution& execution) {
  const ArrayShape shape = spectrum.shape();
  Rcpp::RObject array = Rcpp::unwindProtect([&] {
    return Rf_alloc3DArray(shape.complex ? CPLXSXP : REALSXP, static_cast<int>(shape.rows),
                           static_cast<int>(shape.cols), static_cast<int>(shape.depth));
  });
  std::move(spectrum).write(values_of(array), execution.threads);
  return array;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_tubal_product(SEXP a, SEXP b, int threads) {
  const Execution execution = make_execution(threads);
  Spectrum c = tubal_product(as_spectrum(a, execution), as_spectrum(b, execution), execution);
  return as_array(std::move(c), execution);
}

// `form` is "values", "coherence", "inverse", "compact", "truncated" or "full". Every form
// returns the singular values.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_tubal_svd(SEXP x, const std::string& form, int rank, double tolerance, int threads,
                          SEXP progress) {
  const Execution execution = make_execution(threads, progress);
  const bool full = form == "full";
  const Vectors vectors = full ? Vectors::full : form == "values" ? Vectors::none : Vectors::thin;
  const TubalSvd parts(as_spectrum(x, execution), rank, vectors, tolerance, execution);
  Rcpp::List result = Rcpp::List::create(Rcpp::Named("values") = to_r(parts.values()));
  if (form == "coherence") {
    result["coherence"] = parts.coherence();
  } else if (form == "inverse") {
    result["inverse"] = as_array(parts.pseudo_inverse(make_execution(threads)), execution);
  } else if (form != "values") {
    const Index kept = form == "compact" ? std::max<Index>(parts.rank(), 1) : rank;
    const Index rows = full ? Rf_nrows(x) : kept;
    const Index cols = full ? Rf_ncols(x) : kept;
    result["u"] = as_array(parts.left(rows), execution);
    result["s"] = as_array(parts.diagonal(rows, cols), execution);
    result["v"] = as_array(parts.right(cols), execution);
  }
  return result;
}
