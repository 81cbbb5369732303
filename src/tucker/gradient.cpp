#include "tucker/gradient.h"

#include "kernels/contraction.h"

namespace lowtensor {

std::vector<Index> parameter_offsets(const Tucker& point) {
  std::vector<Index> offsets{point.core.size()};
  for (const auto& factor : point.factors) offsets.push_back(offsets.back() + factor.size());
  return offsets;
}

TuckerGradient::TuckerGradient(const Tucker& point, std::vector<Tensor> cores)
    : factors_(point.factors), offsets_(parameter_offsets(point)), guides_(std::move(cores)) {
  guides_.resize(point.order(), point.core);
  for (Index k = 0; k < point.order(); ++k) {
    for (Index j = 0; j < k; ++j) guides_[k] = mode_product(guides_[k], factors_[j], j);
    largest_guide_ = std::max(largest_guide_, guides_[k].size());
  }
  const Index rank = point.rank()[0];
  const Matrix<double> turned = unfold({guides_[0].data(), {rank, offsets_[0] / rank}}, 1);
  std::copy(turned.begin(), turned.end(), guides_[0].data());
}

// Modes are contracted from the last to the first. The product that removes mode k also gives the
// derivatives in its factor, and what is left at the end is those in the core.
void TuckerGradient::operator()(const double* x, double* out, std::vector<double>& scratch) const {
  scratch.resize(2 * largest_guide_);
  std::fill(out + offsets_[0], out + size(), 0.0);
  Index slabs = 1;
  for (auto k = static_cast<Index>(factors_.size()) - 1; k >= 0; --k) {
    const Index length = factors_[k].rows();
    const Index rank = factors_[k].cols();
    const Index height = guides_[k].size() / (rank * slabs);
    const View<double> derivatives(out + offsets_[k], length, rank);
    double* rest = scratch.data() + (k % 2) * largest_guide_;
    std::fill_n(rest, guides_[k].size(), 0.0);
    if (k == 0) {
      // The slabs are single rows here, so they are taken together, as columns.
      contract_both_sides({x, length, slabs}, factors_[0], {guides_[0].data(), slabs, rank},
                          {rest, slabs, rank}, derivatives);
      for (Index a = 0; a < rank; ++a) {
        for (Index slab = 0; slab < slabs; ++slab) out[a + slab * rank] = rest[slab + a * slabs];
      }
      return;
    }
    for (Index slab = 0; slab < slabs; ++slab) {
      const Index start = slab * height * rank;
      contract_both_sides({x + slab * height * length, height, length},
                          {guides_[k].data() + start, height, rank}, factors_[k], derivatives,
                          {rest + start, height, rank});
    }
    x = rest;
    slabs *= rank;
  }
}

EntryGradient::EntryGradient(const Tucker& point, std::vector<Tensor> cores)
    : factors_(point.factors),
      offsets_(parameter_offsets(point)),
      cores_(std::move(cores)),
      size_(point.core.size()) {
  cores_.resize(point.order(), point.core);
  for (Index k = 0; k < point.order(); ++k) {
    const Matrix<double> unfolded = unfold(cores_[k], k);
    std::copy(unfolded.begin(), unfolded.end(), cores_[k].data());
    size_ += point.rank()[k];
  }
}

void EntryGradient::operator()(const int* index, double* out, Index* positions) const {
  const Index core_size = offsets_[0];
  Index place = core_size;
  for (Index k = 0; k < static_cast<Index>(factors_.size()); ++k) {
    const Index rank = factors_[k].cols();
    const Index others = core_size / rank;
    kronecker_row(factors_, index, out, k);
    for (Index a = 0; a < rank; ++a, ++place) {
      double total = 0;
      for (Index c = 0; c < others; ++c) total += cores_[k].values[a + c * rank] * out[c];
      out[place] = total;
      positions[place] = offsets_[k] + index[k] - 1 + a * factors_[k].rows();
    }
  }
  kronecker_row(factors_, index, out);
  for (Index c = 0; c < core_size; ++c) positions[c] = c;
}

void kronecker_row(const Factors& factors, const int* index, double* out, Index skip) {
  out[0] = 1;
  Index size = 1;
  for (Index k = 0; k < static_cast<Index>(factors.size()); ++k) {
    if (k == skip || factors[k].cols() == 0) continue;
    for (Index a = factors[k].cols() - 1; a >= 0; --a) {
      const double weight = factors[k](index[k] - 1, a);
      for (Index c = 0; c < size; ++c) out[c + a * size] = out[c] * weight;
    }
    size *= factors[k].cols();
  }
}

}  // namespace lowtensor
