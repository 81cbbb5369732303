// The systems are too small to vectorise one by one, so each lane of a vector holds a different
// system. Each is factored as L D L', with y as an extra last row: that row of L is then
// D^-1 L^-1 y, and its pivot is -y' C^-1 y. Shorter systems are padded with the identity.
#include "refinement/kriging.h"

#include <memory>

#include "kernels/cpu.h"

namespace lowtensor {
namespace {

constexpr int block_rows = 8;

constexpr Index triangle(Index rows) { return rows * (rows + 1) / 2; }

template <int Bytes>
class LaneSystems {
 public:
  using V = Vector<float, Bytes>;
  static constexpr int width = lanes<float, Bytes>;

  // The first task has the most observed entries.
  LOWTENSOR_INLINE LaneSystems(View<const float> covariance, KrigingTask* const* tasks, Index count,
                               float* scratch)
      : covariance_(covariance),
        tasks_(tasks),
        count_(count),
        size_(static_cast<Index>(tasks[0]->seen.size())),
        block_(scratch),
        inverse_pivots_(block_ + block_rows * (size_ + 1) * width),
        factor_(inverse_pivots_ + (size_ + 1) * width) {}

  LOWTENSOR_INLINE void solve() {
    for (Index first = 0; first <= size_; first += block_rows) {
      const Index end = std::min(first + block_rows, size_ + 1);
      std::fill_n(block_, block_rows * end * width, 0.0F);
      for (Index row = first; row < end; ++row) gather_row(row, block_ + (row - first) * width);
      for (Index col = 0; col < end; ++col) eliminate(first, col);
    }
    substitute_back();
    for (Index lane = 0; lane < count_; ++lane) predict(lane);
  }

 private:
  static constexpr Index block_step = block_rows * width;  // from one column to the next

  LOWTENSOR_INLINE float* factor_row(Index row) const { return factor_ + triangle(row) * width; }

  LOWTENSOR_INLINE void gather_row(Index row, float* out) const {
    for (Index lane = 0; lane < width; ++lane, ++out) {
      const Index seen = lane < count_ ? static_cast<Index>(tasks_[lane]->seen.size()) : 0;
      if (row < seen) {
        const int* index = tasks_[lane]->seen.data();
        const float* column = covariance_.column(index[row]);
        LOWTENSOR_UNROLL
        for (Index col = 0; col <= row; ++col) out[col * block_step] = column[index[col]];
      } else if (row < size_) {
        out[row * block_step] = 1;
      } else {
        for (Index col = 0; col < seen; ++col) out[col * block_step] = tasks_[lane]->values[col];
      }
    }
  }

  // Finishes one column of the block of rows from `first`, which holds L D.
  LOWTENSOR_INLINE void eliminate(Index first, Index col) {
    float* pivot_row = factor_row(col);
    V left;
    V right;
    for (Index k = 0; col >= first && k < col; ++k) {
      load(left, block_ + k * block_step + (col - first) * width);
      load(right, inverse_pivots_ + k * width);
      store(pivot_row + k * width, left * right);
    }
    float* target = block_ + col * block_step;
    V sums[block_rows];
    LOWTENSOR_UNROLL
    for (int row = 0; row < block_rows; ++row) load(sums[row], target + row * width);
    for (Index k = 0; k < col; ++k) {
      load(right, pivot_row + k * width);
      LOWTENSOR_UNROLL
      for (int row = 0; row < block_rows; ++row) {
        load(left, block_ + k * block_step + row * width);
        sums[row] -= left * right;
      }
    }
    LOWTENSOR_UNROLL
    for (int row = 0; row < block_rows; ++row) store(target + row * width, sums[row]);
    if (col < first) return;
    load(left, target + (col - first) * width);
    store(pivot_row + col * width, left);
    if (col < size_) store(inverse_pivots_ + col * width, 1.0F / left);
  }

  // Leaves C^-1 y in the last row.
  LOWTENSOR_INLINE void substitute_back() {
    float* solution = factor_row(size_);
    V known;
    V entry;
    V other;
    for (Index row = size_ - 1; row > 0; --row) {
      load(known, solution + row * width);
      const float* entries = factor_row(row);
      for (Index col = 0; col < row; ++col) {
        load(entry, entries + col * width);
        load(other, solution + col * width);
        store(solution + col * width, other - entry * known);
      }
    }
  }

  template <int Vectors>
  LOWTENSOR_INLINE void predict_rows(const KrigingTask& task, const float* weights, Index first) {
    V sums[Vectors] = {};
    V values;
    for (const int index : task.seen) {
      const float* column = covariance_.column(index) + first;
      LOWTENSOR_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        load(values, column + v * width);
        sums[v] += values * *weights;
      }
      weights += width;
    }
    LOWTENSOR_UNROLL
    for (int v = 0; v < Vectors; ++v) store(task.estimate + first + v * width, sums[v]);
  }

  LOWTENSOR_INLINE void predict(Index lane) {
    KrigingTask& task = *tasks_[lane];
    const float* weights = factor_row(size_) + lane;
    task.mahalanobis = -weights[size_ * width];
    Index row = 0;
    for (; row + 4 * width <= covariance_.stride; row += 4 * width) {
      predict_rows<4>(task, weights, row);
    }
    for (; row < covariance_.stride; row += width) predict_rows<1>(task, weights, row);
  }

  View<const float> covariance_;
  KrigingTask* const* tasks_;
  Index count_;
  Index size_;
  float* block_;
  float* inverse_pivots_;
  float* factor_;  // packed by rows
};

struct SolveTasks {
  template <int Bytes>
  LOWTENSOR_INLINE static void run(View<const float> covariance, KrigingTask* const* tasks,
                                   Index count, float* scratch) {
    constexpr Index width = lanes<float, Bytes>;
    for (Index first = 0; first < count; first += width) {
      const Index rest = count - first;
      LaneSystems<Bytes>(covariance, tasks + first, rest < width ? rest : width, scratch).solve();
    }
  }
};

}  // namespace

void Kriging::solve(View<const float> covariance, std::vector<KrigingTask>& tasks) {
  order_.clear();
  for (KrigingTask& task : tasks) order_.push_back(&task);
  std::sort(order_.begin(), order_.end(), [](const KrigingTask* a, const KrigingTask* b) {
    return a->seen.size() > b->seen.size();
  });
  const Index rows = covariance.cols + 1;
  const Index needed = (triangle(rows) + (block_rows + 1) * rows) * kriging_lanes;
  scratch_.resize(needed + kriging_lanes);
  void* aligned = scratch_.data();
  std::size_t space = scratch_.size() * sizeof(float);
  std::align(kriging_lanes * sizeof(float), needed * sizeof(float), aligned, space);
  dispatch<SolveTasks>(covariance, order_.data(), static_cast<Index>(order_.size()),
                       static_cast<float*>(aligned));
}

}  // namespace lowtensor
