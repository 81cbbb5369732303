// Finds the patches of an array that are most like a given one.
#pragma once

#include "refinement/volume.h"

namespace lowtensor {

struct Match {
  float distance;
  Index position;  // of the patch's first entry
};

// The positions of a patch's entries, from its first, in column-major order.
std::vector<Index> patch_offsets(const Volume& volume, const Extent& shape);

// Holds scratch space, so each thread needs its own.
class PatchSearch {
 public:
  // `window` is the number of places that are tried along each mode.
  PatchSearch(const Volume& volume, const Extent& shape, const Extent& window);

  // Up to `count` patches near the one at `corner`. The closest `sorted` of them come first, in
  // order, led by that patch itself.
  const std::vector<Match>& closest(const Extent& corner, Index count, Index sorted);

 private:
  float cutoff(Index count);
  void collect(const Extent& first, float limit);

  const Volume* volume_;
  Extent shape_;
  Extent window_;
  Index row_stride_;
  std::vector<Index> compared_;  // offsets of the entries that enter a distance
  std::vector<float> penalty_;   // grows with the shift, which also breaks ties
  std::vector<float> distances_;
  std::vector<float> sample_;
  std::vector<Match> matches_;
};

}  // namespace lowtensor
