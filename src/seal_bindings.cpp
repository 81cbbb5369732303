// A cheap digest of a fit's parts. It reads types, lengths and names, and a few of the values of
// each vector or unnamed list, so its cost does not grow with their size. It is the same on every
// platform.
#include <cmath>
#include <cstdint>
#include <cstring>

#include "bindings.h"

namespace {

constexpr R_xlen_t sampled_values = 8;
constexpr int deepest = 32;

R_xlen_t stride_of(R_xlen_t length) { return 1 + (length - 1) / sampled_values; }

class Digest {
 public:
  void add(SEXP x, int depth) {
    mix(TYPEOF(x));
    if (Rf_isVector(x) == FALSE || depth > deepest) return;
    const R_xlen_t length = Rf_xlength(x);
    mix(length);
    add(Rf_getAttrib(x, R_DimSymbol), depth + 1);
    if (TYPEOF(x) == VECSXP) return add_list(x, depth);
    for (R_xlen_t i = 0; i < length; i += stride_of(length)) {
      if (TYPEOF(x) == INTSXP) mix(INTEGER_ELT(x, i));
      if (TYPEOF(x) == LGLSXP) mix(LOGICAL_ELT(x, i));
      if (TYPEOF(x) == REALSXP) add_number(REAL_ELT(x, i));
    }
  }

  void add_text(const char* text) {
    for (; *text != 0; ++text) mix(static_cast<unsigned char>(*text));
  }

  double value() const { return static_cast<double>(state_ >> 16U); }

 private:
  void mix(std::uint64_t word) {
    state_ = (state_ ^ word) * 0x9e3779b97f4a7c15U;
    state_ ^= state_ >> 29U;
  }

  // Only the leading bits count, so that a fit saved as text keeps its seal.
  void add_number(double number) {
    std::uint64_t bits = 1;
    if (!std::isnan(number)) {
      number += 0.0;  // no negative zero
      std::memcpy(&bits, &number, sizeof bits);
    }
    mix((bits + (1U << 29U)) >> 30U);
  }

  void add_list(SEXP list, int depth) {
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    const R_xlen_t length = Rf_xlength(list);
    const R_xlen_t stride = names == R_NilValue ? stride_of(length) : 1;
    for (R_xlen_t i = 0; i < length; i += stride) {
      if (names != R_NilValue) add_text(CHAR(STRING_ELT(names, i)));
      add(VECTOR_ELT(list, i), depth + 1);
    }
  }

  std::uint64_t state_ = 1;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_seal(const Rcpp::List& parts) {
  Rcpp::NumericVector seal(parts.size());
  for (R_xlen_t i = 0; i < parts.size(); ++i) {
    Digest digest;
    digest.add(parts[i], 0);
    seal[i] = digest.value();
  }
  return seal;
}

// A number that stands for each label, which must be in UTF-8.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_digest_labels(const Rcpp::CharacterVector& labels) {
  Rcpp::NumericVector digests(labels.size());
  for (R_xlen_t i = 0; i < labels.size(); ++i) {
    Digest digest;
    digest.add_text(CHAR(STRING_ELT(labels, i)));
    digests[i] = digest.value();
  }
  return digests;
}
