// The dense single-precision array that the refinement works on.
#pragma once

#include <array>
#include <vector>

#include "kernels/parallel.h"

namespace lowtensor {

using Extent = std::array<Index, 3>;

inline Index entry_count(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

// Values should be of order one. Observed entries hold data and never change; the others hold the
// current estimate.
struct Volume {
  // Zeros after the last value, so that a vector load may start at any entry.
  static constexpr Index padding = 32;

  explicit Volume(const Extent& extent)
      : dim(extent), values(entry_count(extent) + padding), observed(entry_count(extent)) {}

  Index size() const { return entry_count(dim); }
  Index position(const Extent& at) const { return at[0] + dim[0] * (at[1] + dim[1] * at[2]); }

  Extent dim;
  std::vector<float> values;
  std::vector<unsigned char> observed;
};

}  // namespace lowtensor
