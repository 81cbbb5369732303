#include "refinement/patch_search.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/cpu.h"

namespace lowtensor {
namespace {

constexpr Index run_length = Volume::padding;  // neighbouring patches that are compared at once
constexpr Index fully_compared = 100;          // larger patches are compared on a checkerboard
constexpr float shift_penalty = 0.02F;
constexpr float least_distance = 1e-10F;
constexpr float no_limit = std::numeric_limits<float>::max();

// Penalised squared distances from `reference` to the run of patches that starts at `first`.
struct RunDistances {
  template <int Bytes>
  LOWTENSOR_INLINE static void run(const float* reference, const float* first, const Index* offsets,
                                   Index count, const float* penalty, float* distances) {
    constexpr int width = lanes<float, Bytes>;
    constexpr int vectors = run_length / width;
    Vector<float, Bytes> sums[vectors] = {};
    Vector<float, Bytes> values;
    for (Index entry = 0; entry < count; ++entry) {
      const float target = reference[offsets[entry]];
      const float* from = first + offsets[entry];
      LOWTENSOR_UNROLL
      for (int v = 0; v < vectors; ++v) {
        load(values, from + v * width);
        values -= target;
        sums[v] += values * values;
      }
    }
    LOWTENSOR_UNROLL
    for (int v = 0; v < vectors; ++v) {
      load(values, penalty + v * width);
      store(distances + v * width, (sums[v] + least_distance) * values);
    }
  }
};

}  // namespace

std::vector<Index> patch_offsets(const Volume& volume, const Extent& shape) {
  std::vector<Index> offsets;
  offsets.reserve(entry_count(shape));
  for (Index k = 0; k < shape[2]; ++k) {
    for (Index j = 0; j < shape[1]; ++j) {
      for (Index i = 0; i < shape[0]; ++i) offsets.push_back(volume.position({i, j, k}));
    }
  }
  return offsets;
}

PatchSearch::PatchSearch(const Volume& volume, const Extent& shape, const Extent& window)
    : volume_(&volume), shape_(shape), window_(window) {
  for (int mode = 0; mode < 3; ++mode) {
    window_[mode] = std::min(window[mode], volume.dim[mode] - shape[mode] + 1);
  }
  row_stride_ = (window_[0] + run_length - 1) / run_length * run_length;
  distances_.resize(row_stride_ * window_[1] * window_[2]);

  const std::vector<Index> offsets = patch_offsets(volume, shape);
  for (Index entry = 0; entry < entry_count(shape); ++entry) {
    const Index column = entry / shape[0];
    const Index parity = entry % shape[0] + column % shape[1] + column / shape[1];
    if (entry_count(shape) <= fully_compared || parity % 2 == 0)
      compared_.push_back(offsets[entry]);
  }
  // Shifts along the first mode take both signs, so that a run reads its penalties in order.
  for (Index k = 0; k < window_[2]; ++k) {
    for (Index j = 0; j < window_[1]; ++j) {
      for (Index i = -row_stride_; i < row_stride_; ++i) {
        const float shift = std::sqrt(static_cast<float>(i * i + j * j + k * k));
        penalty_.push_back(shift > 0 ? 1 + shift_penalty * shift : 0);
      }
    }
  }
}

// A distance that somewhat more than `count` patches are likely to beat, from a sample.
float PatchSearch::cutoff(Index count) {
  constexpr Index step = 11;
  sample_.clear();
  for (Index at = 0; at < static_cast<Index>(distances_.size()); at += step) {
    if (at % row_stride_ < window_[0]) sample_.push_back(distances_[at]);
  }
  const Index rank = 3 * count / (2 * step) + 2;
  if (rank >= static_cast<Index>(sample_.size())) return no_limit;
  std::nth_element(sample_.begin(), sample_.begin() + rank, sample_.end());
  return sample_[rank];
}

void PatchSearch::collect(const Extent& first, float limit) {
  matches_.clear();
  const float* row = distances_.data();
  for (Index k = 0; k < window_[2]; ++k) {
    for (Index j = 0; j < window_[1]; ++j, row += row_stride_) {
      const Index start = volume_->position({first[0], first[1] + j, first[2] + k});
      for (Index i = 0; i < window_[0]; ++i) {
        if (row[i] <= limit) matches_.push_back({row[i], start + i});
      }
    }
  }
}

const std::vector<Match>& PatchSearch::closest(const Extent& corner, Index count, Index sorted) {
  Extent first;
  for (int mode = 0; mode < 3; ++mode) {
    const Index last = volume_->dim[mode] - shape_[mode] + 1 - window_[mode];
    first[mode] = std::clamp<Index>(corner[mode] - window_[mode] / 2, 0, last);
  }
  const float* values = volume_->values.data();
  float* row = distances_.data();
  for (Index k = first[2]; k < first[2] + window_[2]; ++k) {
    for (Index j = first[1]; j < first[1] + window_[1]; ++j, row += row_stride_) {
      const Index line = std::abs(j - corner[1]) + window_[1] * std::abs(k - corner[2]);
      const float* penalty = &penalty_[(2 * line + 1) * row_stride_ + first[0] - corner[0]];
      for (Index i = 0; i < window_[0]; i += run_length) {
        dispatch<RunDistances>(values + volume_->position(corner),
                               values + volume_->position({first[0] + i, j, k}), compared_.data(),
                               static_cast<Index>(compared_.size()), penalty + i, row + i);
      }
    }
  }
  collect(first, cutoff(count));
  if (static_cast<Index>(matches_.size()) < count) collect(first, no_limit);

  const auto closer = [](const Match& a, const Match& b) { return a.distance < b.distance; };
  const auto split_at = [&](Index rank) {
    const auto end = matches_.begin() + std::min(rank, static_cast<Index>(matches_.size()));
    std::nth_element(matches_.begin(), end, matches_.end(), closer);
    return end;
  };
  const auto kept = split_at(count);
  matches_.erase(kept, matches_.end());
  std::sort(matches_.begin(), split_at(sorted), closer);
  return matches_;
}

}  // namespace lowtensor
