// Sweeps a thinly filled block in batches of single tubes, at a cost that follows the number of
// tubes with an entry and not the size of the array.
#include <numeric>

#include "completion/sampler.h"

namespace lowtensor {

namespace {

using Tube = std::array<int, 2>;  // its row and column

// A stable counting sort of entries by their position along one mode.
std::vector<int> sorted_by(const std::vector<int>& entries, const Observed& observed, int mode) {
  std::vector<Index> next(observed.size(mode) + 1);
  for (const int entry : entries) ++next[observed.position(entry, mode) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> sorted(entries.size());
  for (const int entry : entries) sorted[next[observed.position(entry, mode)]++] = entry;
  return sorted;
}

// Entries grouped by tube, and tubes by batch.
struct TubeBatches {
  Index batch_size;
  Index stride;
  std::vector<int> entries;
  std::vector<Tube> tubes;
  Batches batches;

  TubeBatches(const Observed& observed, const std::vector<int>& chosen)
      : batch_size(std::clamp<Index>(512 / observed.length, 1, 32) * 32),
        stride(buffer_stride(batch_size, observed.length)),
        entries(sorted_by(sorted_by(chosen, observed, 0), observed, 1)) {
    batches.offsets.reserve(entries.size());
    Index place = -1;
    for (const int entry : entries) {
      const Tube tube = {static_cast<int>(observed.row(entry)),
                         static_cast<int>(observed.col(entry))};
      if (tubes.empty() || tube[0] != tubes.back()[0] || tube[1] != tubes.back()[1]) {
        if (++place == batch_size) place = 0;
        if (place == 0) batches.starts.push_back(batches.offsets.size());
        tubes.push_back(tube);
      }
      batches.offsets.push_back(place + observed.depth(entry) * stride);
    }
    batches.starts.push_back(batches.offsets.size());
  }

  Index count() const { return static_cast<Index>(batches.starts.size()) - 1; }

  // Writes the model's coefficients on the tubes of a batch into `buffer`.
  View<double> coefficients(const Factors& model, Index batch, Matrix<double>& buffer) const {
    const Tube* own = tubes.data() + batch * batch_size;
    const Index size = std::min<Index>(batch_size, tubes.size() - batch * batch_size);
    for (Index s = 0; s < model.slice_count(); ++s) {
      const View<const double> left = model.factor(s, 0);
      const View<const double> right = model.factor(s, 1);
      double* out = buffer.column(model.slice(s).column);
      for (Index t = 0; t < size; ++t) {
        const double* a = left.column(own[t][0]);
        const double* b = right.column(own[t][1]);
        if (!model.slice(s).complex) {
          out[t] = std::inner_product(a, a + left.rows, b, 0.0);
          continue;
        }
        double real = 0;
        double imaginary = 0;
        for (Index c = 0; c < left.rows; c += 2) {
          real += a[c] * b[c] - a[c + 1] * b[c + 1];
          imaginary += a[c] * b[c + 1] + a[c + 1] * b[c];
        }
        out[t] = real;
        out[t + stride] = imaginary;
      }
    }
    return buffer.view().block(0, 0, size, buffer.cols());
  }

  // Adds a batch's share to one side of a sweep's result.
  void accumulate(View<const double> residuals, Index batch, const Factors& multipliers, int side,
                  Factors& out) const {
    const Tube* own = tubes.data() + batch * batch_size;
    for (Index s = 0; s < out.slice_count(); ++s) {
      const View<const double> other = multipliers.factor(s, 1 - side);
      const View<double> sums = out.factor(s, side);
      const double* residual = residuals.column(out.slice(s).column);
      for (Index t = 0; t < residuals.rows; ++t) {
        const double* from = other.column(own[t][1 - side]);
        double* to = sums.column(own[t][side]);
        const double real = residual[t];
        if (!out.slice(s).complex) {
          for (Index c = 0; c < sums.rows; ++c) to[c] += real * from[c];
          continue;
        }
        const double imaginary = residual[t + stride];
        for (Index c = 0; c < sums.rows; c += 2) {
          to[c] += real * from[c] + imaginary * from[c + 1];
          to[c + 1] += imaginary * from[c] - real * from[c + 1];
        }
      }
    }
  }
};

std::vector<int> entries_within(const Observed& observed, const Block& block) {
  const std::vector<Index> row_place = places_in(block.rows, observed.rows);
  const std::vector<Index> col_place = places_in(block.cols, observed.cols);
  std::vector<int> entries;
  for (int entry = 0; entry < observed.count; ++entry) {
    if (row_place[observed.row(entry)] >= 0 && col_place[observed.col(entry)] >= 0) {
      entries.push_back(entry);
    }
  }
  return entries;
}

class TubeSampler : public Sampler {
 public:
  TubeSampler(const Observed& observed, const Block& block, const TubeTransform& transform,
              int threads)
      : slices_{block.rows, block.cols},
        transform_(transform),
        layout_(observed, entries_within(observed, block)),
        sums_(std::clamp<Index>(layout_.count(), 1, threads)) {
    for (const int entry : layout_.entries) layout_.batches.values.push_back(observed.value(entry));
    layout_.entries = {};
  }

  Misfit sweep(const Sweep& job) override {
    const auto parts = static_cast<Index>(sums_.size());
    std::vector<Misfit> misfits(parts);
    parallel_for(parts, parts, [&](Index part, int /*worker*/) {
      misfits[part] = sweep_batches(job, part * layout_.count() / parts,
                                    (part + 1) * layout_.count() / parts, sums_[part]);
    });
    job.out.for_each_slice(parts, [&](Index s, auto /*scalar*/) {
      for (int side = 0; side < 2; ++side) {
        if (job.sides[side]) collect(s, side, job.out.factor(s, side));
      }
    });
    Misfit total;
    for (const Misfit& misfit : misfits) total += misfit;
    return total;
  }

 private:
  Misfit sweep_batches(const Sweep& job, Index first, Index last, Factors& sums) const {
    if (sums.ranks() != job.out.ranks()) sums = job.out.with_ranks(job.out.ranks());
    std::fill(sums.values().begin(), sums.values().end(), 0.0);
    Matrix<double> buffer(layout_.stride, transform_.length());
    std::vector<double> scratch;
    Misfit misfit;
    for (Index batch = first; batch < last; ++batch) {
      const View<double> tubes = layout_.coefficients(job.model, batch, buffer);
      misfit += layout_.batches.compare(batch, transform_, tubes, job, scratch);
      for (int side = 0; side < 2; ++side) {
        if (job.sides[side]) layout_.accumulate(tubes, batch, job.multipliers, side, sums);
      }
    }
    return misfit;
  }

  void collect(Index s, int side, View<double> out) const {
    for (const Factors& sums : sums_) {
      const View<const double> from = sums.factor(s, side);
      const bool first = &sums == sums_.data();
      for (const Index j : slices_[side]) {
        for (Index c = 0; c < out.rows; ++c) out(c, j) = from(c, j) + (first ? 0 : out(c, j));
      }
    }
  }

  std::array<std::vector<Index>, 2> slices_;
  const TubeTransform& transform_;
  TubeBatches layout_;
  std::vector<Factors> sums_;  // one for each thread
};

}  // namespace

std::unique_ptr<Sampler> make_tube_sampler(const Observed& observed, const Block& block,
                                           const TubeTransform& transform, int threads) {
  return std::make_unique<TubeSampler>(observed, block, transform, threads);
}

void evaluate(const Factors& model, const TubeTransform& transform, const Observed& at, double* out,
              int threads) {
  std::vector<int> entries(at.count);
  std::iota(entries.begin(), entries.end(), 0);
  const TubeBatches layout(at, entries);
  std::vector<Matrix<double>> buffers(threads, Matrix<double>(layout.stride, at.length));
  parallel_for(layout.count(), threads, [&](Index batch, int worker) {
    const View<double> tubes = layout.coefficients(model, batch, buffers[worker]);
    transform.inverse(tubes, tubes);
    const std::vector<Index>& starts = layout.batches.starts;
    for (Index slot = starts[batch]; slot < starts[batch + 1]; ++slot) {
      out[layout.entries[slot]] = tubes.data[layout.batches.offsets[slot]];
    }
  });
}

}  // namespace lowtensor
