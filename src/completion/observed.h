// The observed entries of an array, and what their pattern shows.
#pragma once

#include <vector>

#include "kernels/parallel.h"

namespace lowtensor {

// A window on the observed entries of a rows x cols x length array. Positions count from 1, as
// in R, so that R's index matrix is never copied; the accessors count from 0.
struct Observed {
  const int* index = nullptr;  // count x 3
  const double* values = nullptr;
  Index count = 0;
  Index rows = 0;
  Index cols = 0;
  Index length = 0;
  // The solvers see (value - centre) / scale.
  double centre = 0;
  double scale = 1;

  Index position(Index entry, int mode) const { return index[entry + mode * count] - 1; }
  Index row(Index entry) const { return position(entry, 0); }
  Index col(Index entry) const { return position(entry, 1); }
  Index depth(Index entry) const { return position(entry, 2); }
  Index size(int mode) const { return mode == 0 ? rows : mode == 1 ? cols : length; }
  double value(Index entry) const { return (values[entry] - centre) / scale; }
};

// The slices of one mode that lie in the cross, and the rest.
struct Split {
  std::vector<Index> inside;
  std::vector<Index> outside;
  std::vector<char> contains;

  Split(const std::vector<Index>& members, Index size);
  // The inside slices, then the outside ones.
  std::vector<Index> all() const;
};

struct Cross {
  Split rows;
  Split cols;

  const Split& side(int mode) const { return mode == 0 ? rows : cols; }
  // The number of its tubes.
  double area() const {
    return static_cast<double>(rows.inside.size()) * cols.contains.size() +
           static_cast<double>(rows.outside.size()) * cols.inside.size();
  }
};

// For each slice of a mode, its place in `slices`, or -1.
std::vector<Index> places_in(const std::vector<Index>& slices, Index size);

// The number of observed entries in each slice of a mode.
std::vector<double> slice_counts(const Observed& observed, int mode);

// The entry at a position (counted from 0), or -1. The entries must be in the array's order.
Index find_entry(const Observed& observed, Index row, Index col, Index depth);

// The cross that holds every entry and leaves the largest block empty, among those whose outside
// slices of `mode` are the ones with the fewest entries. Empty slices are always outside.
Cross tightest_cross(const Observed& observed, int mode);

// Additive effects of the slices of each mode, by backfitting. `shrinkage` is the number of zeros
// that each slice's mean also takes in.
std::vector<std::vector<double>> additive_effects(const Observed& observed, double centre,
                                                  double shrinkage);

}  // namespace lowtensor
