// The gradient of <X, T> in the parameters of a Tucker tensor T. They are ordered as vec(core),
// vec(factors[0]), ..., vec(factors[order - 1]).
#pragma once

#include "tucker/algebra.h"

namespace lowtensor {

// Where each factor starts among the parameters, followed by their number.
std::vector<Index> parameter_offsets(const Tucker& point);

// For a dense X. Given `cores`, it differentiates in factor k as though the core were cores[k].
class TuckerGradient {
 public:
  explicit TuckerGradient(const Tucker& point, std::vector<Tensor> cores = {});

  Index size() const { return offsets_.back(); }

  // Sets `out` to the size() derivatives, reading x once. Each thread needs its
  // own `scratch`, which may start empty.
  void operator()(const double* x, double* out, std::vector<double>& scratch) const;

 private:
  Factors factors_;
  std::vector<Index> offsets_;
  // guides_[k] is the core times the factors before k; the first is transposed.
  std::vector<Tensor> guides_;
  Index largest_guide_ = 0;
};

// The same for an X that picks out one entry, where few derivatives differ from zero.
class EntryGradient {
 public:
  explicit EntryGradient(const Tucker& point, std::vector<Tensor> cores = {});

  Index size() const { return size_; }

  // Sets `out` to those size() derivatives and `positions` to their places, which rise.
  // `index` counts from 1.
  void operator()(const int* index, double* out, Index* positions) const;

 private:
  Factors factors_;
  std::vector<Index> offsets_;
  std::vector<Tensor> cores_;
  Index size_;
};

// Sets `out` to the Kronecker product of row index[k] - 1 of each factor, the first fastest.
// Factors with no columns are passed over, and so is that of mode `skip`.
void kronecker_row(const Factors& factors, const int* index, double* out, Index skip = -1);

}  // namespace lowtensor
