// Sweeps a well-filled block one tile of tubes at a time (product, inverse transform, residual,
// transform, gradient), so that the block is never held densely. A panel is a row of tiles.
//
// All products are real. A complex slice fills two columns of coefficients, and for each of them
// the panel's left factor is packed so that its product with the interleaved right factor gives
// that column: (Re a, -Im a) for the real part and (Im a, Re a) for the imaginary part.
#include <numeric>
#include <utility>

#include "completion/sampler.h"
#include "kernels/tile_product.h"

namespace lowtensor {

namespace {

// Panels of equal height, at most 32, and one for each thread if the rows allow it.
Index panel_height(Index rows, int threads) {
  const Index panels = std::max<Index>((rows + 31) / 32, threads);
  return rows >= 256 ? 32 : std::max(padded((rows + panels - 1) / panels), tile_padding);
}

// A tile of about 16,000 numbers stays in cache, and FFTW takes 32 tubes at a time.
Index tile_width(Index height, Index length) {
  return std::clamp<Index>(padded(std::max<Index>(16384 / length, 128) / height), 4, 32);
}

// A zero-padded matrix for each column of coefficients or each slice, kept between sweeps.
class Stack {
 public:
  // Matrix i has widths[i] x `other` values, or the transpose of that.
  void reset(const std::vector<Index>& widths, Index other, bool transposed) {
    Index total = 0;
    for (const Index width : widths) total += padded(width) * other;
    values_.assign(total + 8, 0.0);
    void* start = values_.data();
    std::size_t space = values_.size() * sizeof(double);
    auto* next = static_cast<double*>(std::align(64, total * sizeof(double), start, space));
    views_.clear();
    for (const Index width : widths) {
      views_.emplace_back(next, transposed ? other : padded(width),
                          transposed ? padded(width) : other);
      next += padded(width) * other;
    }
  }
  const View<double>& operator[](Index i) const { return views_[i]; }

 private:
  std::vector<double> values_;
  std::vector<View<double>> views_;
};

std::vector<Index> widths_of(const Factors& factors, bool by_column) {
  std::vector<Index> widths;
  for (Index s = 0; s < factors.slice_count(); ++s) {
    widths.insert(widths.end(), by_column ? factors.parts(s) : 1, factors.width(s));
  }
  return widths;
}

// What a row or a column adds to the number of an entry's tile, and to its offset there.
struct Place {
  Index tile = -1;  // negative outside the block
  Index offset = 0;
};

std::vector<Place> tile_places(const std::vector<Index>& slices, Index size, Index side,
                               Place unit) {
  std::vector<Place> places(size);
  Index at = 0;
  for (const Index slice : slices) {
    places[slice] = {at / side * unit.tile, at % side * unit.offset};
    ++at;
  }
  return places;
}

// What one thread owns.
struct Part {
  std::vector<Index> panels;
  Index load = 0;
  Stack tile;
  Stack left;              // height x width
  Stack left_multipliers;  // width x height
  Stack left_out;          // height x width
  Stack right_out;         // width x cols
  std::vector<double> scratch;
  Misfit misfit;
};

class TileSampler : public Sampler {
 public:
  TileSampler(const Observed& observed, const Block& block, const TubeTransform& transform,
              int threads);
  Misfit sweep(const Sweep& job) override;

 private:
  void sort_into_tiles(const Observed& observed);
  void share_panels();
  void pack_right(const Factors& factors, Stack& packed) const;
  void pack_left(const Factors& factors, Index panel, const Stack& packed, bool transposed) const;
  void unpack_left(const Stack& packed, Index panel, Factors& out) const;
  void sweep_tile(const Sweep& job, Index tile, Part& part) const;
  void sweep_part(const Sweep& job, Part& part) const;
  Index rows_in(Index panel) const {
    return std::min<Index>(height_, rows_.size() - panel * height_);
  }

  std::vector<Index> rows_;
  std::vector<Index> cols_;
  const TubeTransform& transform_;
  Index height_;
  Index tile_width_;
  Index stride_;
  Index panel_count_;
  Index tiles_across_;
  Batches batches_;
  std::vector<Index> used_cols_;  // of each tile, up to its last column with an entry
  std::vector<Part> parts_;
  Stack right_;
  Stack right_multipliers_;
};

TileSampler::TileSampler(const Observed& observed, const Block& block,
                         const TubeTransform& transform, int threads)
    : rows_(block.rows),
      cols_(block.cols),
      transform_(transform),
      height_(panel_height(rows_.size(), threads)),
      tile_width_(tile_width(height_, observed.length)),
      stride_(buffer_stride(height_ * tile_width_, observed.length)),
      panel_count_((rows_.size() + height_ - 1) / height_),
      tiles_across_((cols_.size() + tile_width_ - 1) / tile_width_),
      parts_(std::clamp<Index>(panel_count_, 1, threads)) {
  sort_into_tiles(observed);
  share_panels();
}

void TileSampler::sort_into_tiles(const Observed& observed) {
  const std::vector<Place> row_places =
      tile_places(rows_, observed.rows, height_, {tiles_across_, 1});
  const std::vector<Place> col_places =
      tile_places(cols_, observed.cols, tile_width_, {1, height_});
  // A counting sort, in which each thread takes one run of the entries.
  const auto runs = static_cast<int>(parts_.size());
  const Index tiles = panel_count_ * tiles_across_;
  const auto visit_entries = [&](const auto& visit) {
    parallel_for(runs, runs, [&](Index run, int /*worker*/) {
      const Index end = observed.count * (run + 1) / runs;
      for (Index entry = observed.count * run / runs; entry < end; ++entry) {
        const Place row = row_places[observed.row(entry)];
        const Place col = col_places[observed.col(entry)];
        if (row.tile >= 0 && col.tile >= 0)
          visit(entry, run, row.tile + col.tile, row.offset + col.offset);
      }
    });
  };
  Matrix<Index> next(tiles, runs);
  Matrix<Index> last_offsets(tiles, runs);
  visit_entries([&](Index /*entry*/, Index run, Index tile, Index offset) {
    ++next(tile, run);
    last_offsets(tile, run) = std::max(last_offsets(tile, run), offset);
  });
  used_cols_.resize(tiles);
  batches_.starts.resize(tiles + 1);
  for (Index tile = 0, slot = 0; tile < tiles; batches_.starts[++tile] = slot) {
    for (Index run = 0; run < runs; ++run) {
      if (next(tile, run) > 0)
        used_cols_[tile] = std::max(used_cols_[tile], last_offsets(tile, run) / height_ + 1);
      slot += std::exchange(next(tile, run), slot);
    }
  }
  batches_.offsets.resize(batches_.starts.back());
  batches_.values.resize(batches_.starts.back());
  visit_entries([&](Index entry, Index run, Index tile, Index offset) {
    const Index slot = next(tile, run)++;
    batches_.offsets[slot] = offset + observed.depth(entry) * stride_;
    batches_.values[slot] = observed.value(entry);
  });
}

// A fixed division of the work keeps sums, and so fits, reproducible.
void TileSampler::share_panels() {
  for (Index panel = 0; panel < panel_count_; ++panel) {
    Part& part = *std::min_element(parts_.begin(), parts_.end(),
                                   [](const Part& a, const Part& b) { return a.load < b.load; });
    const Index* used = used_cols_.data() + panel * tiles_across_;
    part.load += std::accumulate(used, used + tiles_across_, Index{8});
    part.panels.push_back(panel);
  }
  for (Part& part : parts_) part.tile.reset({transform_.length()}, stride_, true);
}

void TileSampler::pack_right(const Factors& factors, Stack& packed) const {
  packed.reset(widths_of(factors, false), padded(cols_.size()), false);
  factors.for_each_slice(parts_.size(), [&](Index s, auto /*scalar*/) {
    const View<const double> right = factors.factor(s, 1);
    Index place = 0;
    for (const Index col : cols_) {
      std::copy_n(right.column(col), right.rows, packed[s].column(place++));
    }
  });
}

// Rows past the end of a short panel keep stale values, which only ever meet zero residuals.
void TileSampler::pack_left(const Factors& factors, Index panel, const Stack& packed,
                            bool transposed) const {
  for (Index s = 0; s < factors.slice_count(); ++s) {
    const View<const double> left = factors.factor(s, 0);
    const Index column = factors.slice(s).column;
    const Index along = transposed ? height_ : 1;
    const Index down = transposed ? 1 : packed[column].stride;
    for (Index i = 0; i < rows_in(panel); ++i) {
      const double* from = left.column(rows_[panel * height_ + i]);
      double* real = packed[column].data + i * down;
      if (!factors.slice(s).complex) {
        for (Index c = 0; c < left.rows; ++c) real[c * along] = from[c];
        continue;
      }
      double* imaginary = packed[column + 1].data + i * down;
      for (Index c = 0; c < left.rows; c += 2) {
        real[c * along] = imaginary[(c + 1) * along] = from[c];
        imaginary[c * along] = from[c + 1];
        real[(c + 1) * along] = -from[c + 1];
      }
    }
  }
}

// The adjoint of pack_left(). Leaves `packed` zero for the next panel.
void TileSampler::unpack_left(const Stack& packed, Index panel, Factors& out) const {
  for (Index s = 0; s < out.slice_count(); ++s) {
    const View<double> left = out.factor(s, 0);
    const View<double> real = packed[out.slice(s).column];
    const View<double> imaginary = packed[out.slice(s).column + out.parts(s) - 1];
    for (Index i = 0; i < rows_in(panel); ++i) {
      double* to = left.column(rows_[panel * height_ + i]);
      if (!out.slice(s).complex) {
        for (Index c = 0; c < left.rows; ++c) to[c] = real(i, c);
        continue;
      }
      for (Index c = 0; c < left.rows; c += 2) {
        to[c] = real(i, c) + imaginary(i, c + 1);
        to[c + 1] = imaginary(i, c) - real(i, c + 1);
      }
    }
    std::fill_n(real.data, out.parts(s) * real.rows * real.cols, 0.0);
  }
}

void TileSampler::sweep_tile(const Sweep& job, Index tile, Part& part) const {
  const Index first = tile % tiles_across_ * tile_width_;
  const Index count = padded(used_cols_[tile]);
  const View<double> tubes = part.tile[0].block(0, 0, height_ * count, transform_.length());
  const Stack& multipliers = &job.multipliers == &job.model ? right_ : right_multipliers_;
  const auto for_each_column = [&](const auto& body) {
    for (Index s = 0, column = 0; s < job.model.slice_count(); ++s) {
      for (const Index end = column + job.model.parts(s); column < end; ++column) {
        body(s, column, View<double>(tubes.column(column), height_, count));
      }
    }
  };
  for_each_column([&](Index s, Index column, View<double> values) {
    tile_product(part.left[column].columns(0, job.model.width(s)), right_[s].columns(first, count),
                 values);
  });
  part.misfit += batches_.compare(tile, transform_, tubes, job, part.scratch);
  for_each_column([&](Index s, Index column, View<double> residuals) {
    if (job.sides[0]) {
      add_tile_product_transposed(residuals, multipliers[s].columns(first, count),
                                  part.left_out[column]);
    }
    if (job.sides[1]) {
      add_tile_product(part.left_multipliers[column], residuals,
                       part.right_out[s].columns(first, count));
    }
  });
}

void TileSampler::sweep_part(const Sweep& job, Part& part) const {
  part.misfit = {};
  part.left.reset(widths_of(job.model, true), height_, true);
  if (job.sides[0]) part.left_out.reset(widths_of(job.out, true), height_, true);
  if (job.sides[1]) {
    part.left_multipliers.reset(widths_of(job.out, true), height_, false);
    part.right_out.reset(widths_of(job.out, false), padded(cols_.size()), false);
  }
  for (const Index panel : part.panels) {
    pack_left(job.model, panel, part.left, true);
    if (job.sides[1]) pack_left(job.multipliers, panel, part.left_multipliers, false);
    for (Index tile = panel * tiles_across_; tile < (panel + 1) * tiles_across_; ++tile) {
      if (used_cols_[tile] > 0) sweep_tile(job, tile, part);
    }
    if (job.sides[0]) unpack_left(part.left_out, panel, job.out);
  }
}

Misfit TileSampler::sweep(const Sweep& job) {
  const auto threads = static_cast<int>(parts_.size());
  pack_right(job.model, right_);
  if (job.sides[0] && &job.multipliers != &job.model) {
    pack_right(job.multipliers, right_multipliers_);
  }
  parallel_for(threads, threads,
               [&](Index task, int /*worker*/) { sweep_part(job, parts_[task]); });
  if (job.sides[1]) {
    job.out.for_each_slice(threads, [&](Index s, auto /*scalar*/) {
      const View<double> right = job.out.factor(s, 1);
      for (const Part& part : parts_) {
        const double* from = part.right_out[s].data;
        for (const Index col : cols_) {
          double* to = right.column(col);
          const bool first = &part == parts_.data();
          for (Index c = 0; c < right.rows; ++c) to[c] = first ? from[c] : to[c] + from[c];
          from += padded(right.rows);
        }
      }
    });
  }
  Misfit misfit;
  for (const Part& part : parts_) misfit += part.misfit;
  return misfit;
}

}  // namespace

std::unique_ptr<Sampler> make_tile_sampler(const Observed& observed, const Block& block,
                                           const TubeTransform& transform, int threads) {
  return std::make_unique<TileSampler>(observed, block, transform, threads);
}

}  // namespace lowtensor
