#include <cmath>

#include "bindings.h"
#include "kernels/cpu.h"
#include "kernels/machine.h"

// [[Rcpp::export(rng = false)]]
double core_physical_memory() { return lowtensor::physical_memory(); }

// Uses no wider kernels than `limit` (0 baseline, 1 AVX2, 2 AVX-512), and returns the set in use.
// [[Rcpp::export(rng = false)]]
int core_limit_kernels(int limit) {
  lowtensor::limit_instruction_set(static_cast<lowtensor::InstructionSet>(std::clamp(limit, 0, 2)));
  return static_cast<int>(lowtensor::active_instruction_set());
}

// The position, from 1, of the first value that is not finite (or, with `allow_missing`, that is
// infinite), or 0. Unlike is.finite(), it allocates nothing.
// [[Rcpp::export(rng = false)]]
double core_first_non_finite(SEXP x, bool allow_missing) {
  const R_xlen_t size = Rf_xlength(x);
  if (TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) {
    const int* values = INTEGER(x);
    const R_xlen_t at =
        allow_missing ? size : std::find(values, values + size, NA_INTEGER) - values;
    return at == size ? 0 : static_cast<double>(at + 1);
  }
  const R_xlen_t parts = TYPEOF(x) == CPLXSXP ? 2 : 1;
  const double* values = parts == 2 ? reinterpret_cast<const double*>(COMPLEX(x)) : REAL(x);
  const double* end = values + size * parts;
  const double* found =
      allow_missing ? std::find_if(values, end, [](double value) { return std::isinf(value); })
                    : std::find_if(values, end, [](double value) { return !std::isfinite(value); });
  const R_xlen_t at = (found - values) / parts;
  return found == end ? 0 : static_cast<double>(at + 1);
}
