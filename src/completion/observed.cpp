#include "completion/observed.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <tuple>

namespace lowtensor {

Split::Split(const std::vector<Index>& members, Index size) : contains(size) {
  for (const Index member : members) {
    if (member < 0 || member >= size) throw std::invalid_argument("The cross leaves the array.");
    contains[member] = 1;
  }
  for (Index i = 0; i < size; ++i) (contains[i] ? inside : outside).push_back(i);
}

std::vector<Index> Split::all() const {
  std::vector<Index> slices = inside;
  slices.insert(slices.end(), outside.begin(), outside.end());
  return slices;
}

std::vector<Index> places_in(const std::vector<Index>& slices, Index size) {
  std::vector<Index> places(size, -1);
  Index place = 0;
  for (const Index slice : slices) places[slice] = place++;
  return places;
}

std::vector<double> slice_counts(const Observed& observed, int mode) {
  std::vector<Index> counts(observed.size(mode));
  for (Index entry = 0; entry < observed.count; ++entry) ++counts[observed.position(entry, mode)];
  return {counts.begin(), counts.end()};
}

Index find_entry(const Observed& observed, Index row, Index col, Index depth) {
  const auto key = [&](Index entry) {
    return std::make_tuple(observed.depth(entry), observed.col(entry), observed.row(entry));
  };
  const auto wanted = std::make_tuple(depth, col, row);
  Index low = 0;
  for (Index high = observed.count; low < high;) {
    const Index middle = (low + high) / 2;
    if (key(middle) < wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < observed.count && key(low) == wanted ? low : -1;
}

Cross tightest_cross(const Observed& observed, int mode) {
  const Index size = observed.size(mode);
  const std::vector<double> counts = slice_counts(observed, mode);
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return counts[a] < counts[b]; });
  const std::vector<Index> place = places_in(order, size);

  // For each slice of the other mode, the first slice in that order that it meets.
  std::vector<Index> first(observed.size(1 - mode), size);
  for (Index entry = 0; entry < observed.count; ++entry) {
    Index& met = first[observed.position(entry, 1 - mode)];
    met = std::min(met, place[observed.position(entry, mode)]);
  }
  std::vector<Index> newly_met(size + 1);
  for (const Index met : first) ++newly_met[met];

  const Index empty = std::count(counts.begin(), counts.end(), 0.0);
  Index unmet = observed.size(1 - mode) - newly_met[size];
  Index best_area = 0;
  Index cut = empty;
  for (Index taken = empty + 1; taken < size; ++taken) {
    unmet -= newly_met[taken - 1];
    if ((taken - empty) * unmet > best_area) {
      best_area = (taken - empty) * unmet;
      cut = taken;
    }
  }
  std::vector<Index> others;
  for (Index slice = 0; slice < observed.size(1 - mode); ++slice) {
    if (first[slice] < cut) others.push_back(slice);
  }
  const Split own({order.begin() + cut, order.end()}, size);
  const Split other(others, observed.size(1 - mode));
  return mode == 0 ? Cross{own, other} : Cross{other, own};
}

std::vector<std::vector<double>> additive_effects(const Observed& observed, double centre,
                                                  double shrinkage) {
  constexpr int rounds = 4;
  std::vector<std::vector<double>> effects;
  std::vector<std::vector<double>> counts;
  for (int mode = 0; mode < 3; ++mode) {
    effects.emplace_back(observed.size(mode));
    counts.push_back(slice_counts(observed, mode));
  }
  for (int step = 0; step < 3 * rounds; ++step) {
    const int mode = 2 - step % 3;
    std::vector<double> sums(observed.size(mode));
    std::fill(effects[mode].begin(), effects[mode].end(), 0.0);
    for (Index entry = 0; entry < observed.count; ++entry) {
      sums[observed.position(entry, mode)] +=
          observed.values[entry] - centre - effects[0][observed.row(entry)] -
          effects[1][observed.col(entry)] - effects[2][observed.depth(entry)];
    }
    for (Index slice = 0; slice < observed.size(mode); ++slice) {
      effects[mode][slice] = sums[slice] / std::max(counts[mode][slice] + shrinkage, 1.0);
    }
  }
  return effects;
}

}  // namespace lowtensor
