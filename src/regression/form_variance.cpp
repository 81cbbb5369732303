#include "regression/form_variance.h"

#include <numeric>
#include <stdexcept>

namespace lowtensor {
namespace {

constexpr Index columns_at_once = 240;
constexpr Index sparse_share = 8;  // a gradient is sparse when under 1 in this many is not zero
constexpr Index entries_per_task = 1 << 14;
constexpr Index tasks_per_poll = 256;

struct Term {
  Index position;
  double value;
};
using SparseVector = std::vector<Term>;

double bilinear(View<const double> matrix, const SparseVector& left, const SparseVector& right) {
  double total = 0;
  for (const Term& column : right) {
    const double* values = matrix.column(column.position);
    double inner = 0;
    for (const Term& row : left) inner += row.value * values[row.position];
    total += inner * column.value;
  }
  return total;
}

// Entry i of a fibre is u_i' a, where u_i is row i of the fibre mode's factor U, and a depends on
// the core and on one row of each other factor. Its variance is
//   u_i' var(a) u_i + a' var(u_i) a + 2 a' cov(u_i, a) u_i.
// But for the covariance between U and the other factors, that is the product of features of i,
// which all fibres share, and weights of the fibre.
class FibreLayout {
 public:
  FibreLayout(const Tucker& point, View<const double> covariance)
      : point(point), covariance(covariance), dim(point.dim()) {
    mode = std::max_element(dim.begin(), dim.end()) - dim.begin();
    length = dim[mode];
    rank = point.rank()[mode];
    core = unfold(point.core, mode);
    Index offset = point.core.size();
    for (const Matrix<double>& factor : point.factors) {
      offsets.push_back(offset);
      offset += factor.size();
    }
    if (covariance.rows < offset || covariance.cols != covariance.rows) {
      throw std::invalid_argument("The covariance is damaged: it does not match the factors.");
    }
    fill_features();
  }

  // The position of entry (row, column) of the core's unfolding.
  Index core_position(Index row, Index column) const {
    const Index before = volume(point.rank(), 0, mode);
    return column % before + before * (row + rank * (column / before));
  }
  Index factor_position(Index k, Index row, Index column) const {
    return offsets[k] + row + dim[k] * column;
  }

  const Tucker& point;
  View<const double> covariance;
  Shape dim;
  Index mode = 0;
  Index length = 0;
  Index rank = 0;
  Matrix<double> core;      // its unfolding along `mode`
  Matrix<double> features;  // length x (2 rank^2 + core size)

 private:
  void fill_features() {
    const Matrix<double>& u = point.factors[mode];
    features = Matrix<double>(length, rank * (2 * rank + core.cols()));
    Index next = 0;
    for (Index a = 0; a < rank; ++a) {
      const Index first = factor_position(mode, 0, a);
      for (Index b = 0; b < rank; ++b, next += 2) {
        for (Index i = 0; i < length; ++i) {
          features(i, next) = u(i, a) * u(i, b);
          features(i, next + 1) = covariance(first + i, factor_position(mode, i, b));
        }
      }
      for (Index c = 0; c < core.cols(); ++c, ++next) {
        for (Index b = 0; b < rank; ++b) {
          const double* shared = &covariance(first, core_position(b, c));
          for (Index i = 0; i < length; ++i) features(i, next) += 2 * shared[i] * u(i, b);
        }
      }
    }
  }

  Shape offsets;
};

// One thread's work on fibres.
class FibreVariance {
 public:
  explicit FibreVariance(const FibreLayout& layout)
      : layout_(layout),
        rows_(layout.dim.size()),
        derivatives_(layout.rank),
        loadings_(layout.rank),
        weights_(layout.features.cols(), 1),
        variances_(layout.length, 1),
        mixed_(layout.length, 1) {}

  void write(Index fibre, double* out) {
    Index rest = fibre;
    for (Index k = 0; k < layout_.point.order(); ++k) {
      if (k == layout_.mode) continue;
      rows_[k] = rest % layout_.dim[k];
      rest /= layout_.dim[k];
    }
    differentiate();
    add_shared_terms();
    add_factor_terms();
    const Index step = volume(layout_.dim, 0, layout_.mode);
    out += fibre % step + fibre / step * step * layout_.length;
    for (Index i = 0; i < layout_.length; ++i) out[i * step] = std::max(variances_(i, 0), 0.0);
  }

 private:
  // The Kronecker product of the fibre's factor rows, with unit vector `unit` for that of
  // `swapped`.
  void kronecker_row(std::vector<double>& row, Index swapped, Index unit) const {
    row.assign(layout_.core.cols(), 1);
    Index filled = 1;
    for (Index k = 0; k < layout_.point.order(); ++k) {
      if (k == layout_.mode) continue;
      const Matrix<double>& factor = layout_.point.factors[k];
      for (Index s = factor.cols() - 1; s >= 0; --s) {
        const double value = k == swapped ? static_cast<double>(s == unit) : factor(rows_[k], s);
        for (Index c = 0; c < filled; ++c) row[c + s * filled] = row[c] * value;
      }
      filled *= factor.cols();
    }
  }

  double core_product(Index row, const std::vector<double>& column) const {
    double total = 0;
    for (Index c = 0; c < layout_.core.cols(); ++c) total += layout_.core(row, c) * column[c];
    return total;
  }

  // Sets a, and the gradient of each of its values: first in the core, then in the other factors.
  void differentiate() {
    kronecker_row(row_, -1, 0);
    for (Index b = 0; b < layout_.rank; ++b) {
      loadings_[b] = core_product(b, row_);
      derivatives_[b].clear();
      for (Index c = 0; c < layout_.core.cols(); ++c) {
        derivatives_[b].push_back({layout_.core_position(b, c), row_[c]});
      }
    }
    for (Index k = 0; k < layout_.point.order(); ++k) {
      for (Index s = 0; k != layout_.mode && s < layout_.point.rank()[k]; ++s) {
        kronecker_row(swapped_row_, k, s);
        const Index position = layout_.factor_position(k, rows_[k], s);
        for (Index b = 0; b < layout_.rank; ++b) {
          derivatives_[b].push_back({position, core_product(b, swapped_row_)});
        }
      }
    }
  }

  void add_shared_terms() {
    double* weight = weights_.data();
    for (Index a = 0; a < layout_.rank; ++a) {
      for (Index b = 0; b < layout_.rank; ++b) {
        const double copies = a == b ? 1 : 2;
        *weight++ =
            b > a ? 0 : copies * bilinear(layout_.covariance, derivatives_[a], derivatives_[b]);
        *weight++ = loadings_[a] * loadings_[b];
      }
      for (const double value : row_) *weight++ = loadings_[a] * value;
    }
    multiply(layout_.features, weights_, variances_);
  }

  void add_factor_terms() {
    const Index length = layout_.length;
    const Matrix<double>& u = layout_.point.factors[layout_.mode];
    const Index first = layout_.factor_position(layout_.mode, 0, 0);
    const Index terms = static_cast<Index>(derivatives_[0].size());
    const View<const double> loadings(loadings_.data(), layout_.rank, 1);
    for (Index term = layout_.core.cols(); term < terms; ++term) {
      const double* shared = &layout_.covariance(first, derivatives_[0][term].position);
      multiply(View<const double>(shared, length, layout_.rank), loadings, mixed_, 2);
      for (Index b = 0; b < layout_.rank; ++b) {
        const double derivative = derivatives_[b][term].value;
        const double* column = u.column(b);
        for (Index i = 0; i < length; ++i)
          variances_(i, 0) += derivative * column[i] * mixed_(i, 0);
      }
    }
  }

  const FibreLayout& layout_;
  Shape rows_;
  std::vector<SparseVector> derivatives_;
  std::vector<double> loadings_;
  std::vector<double> row_;
  std::vector<double> swapped_row_;
  Matrix<double> weights_;
  Matrix<double> variances_;
  Matrix<double> mixed_;
};

bool is_sparse(View<const double> columns) {
  Index zeros = 0;
  for (Index j = 0; j < columns.cols; ++j) {
    zeros += std::count(columns.column(j), columns.column(j) + columns.rows, 0.0);
  }
  const Index size = columns.rows * columns.cols;
  return (size - zeros) * sparse_share < size;
}

void write_variances(View<const double> covariance, View<const double> gradients, double* out) {
  if (is_sparse(gradients)) {
    SparseVector terms;
    for (Index j = 0; j < gradients.cols; ++j) {
      terms.clear();
      for (Index i = 0; i < gradients.rows; ++i) {
        if (gradients(i, j) != 0) terms.push_back({i, gradients(i, j)});
      }
      out[j] = bilinear(covariance, terms, terms);
    }
    return;
  }
  const Matrix<double> scaled = product(covariance, gradients);
  for (Index j = 0; j < gradients.cols; ++j) {
    const double* column = scaled.column(j);
    out[j] = std::inner_product(column, column + scaled.rows(), gradients.column(j), 0.0);
  }
}

}  // namespace

std::vector<double> form_variances(View<const double> covariance, View<const double> gradients,
                                   int threads) {
  if (covariance.rows != gradients.rows || covariance.cols != gradients.rows) {
    throw std::invalid_argument("The covariance is damaged: it does not match the forms.");
  }
  std::vector<double> variances(gradients.cols);
  const Index tasks = (gradients.cols + columns_at_once - 1) / columns_at_once;
  parallel_for(tasks, threads, [&](Index task, int /*worker*/) {
    const Index first = task * columns_at_once;
    const Index count = std::min(columns_at_once, gradients.cols - first);
    write_variances(covariance, gradients.columns(first, count), &variances[first]);
  });
  for (double& variance : variances) variance = std::max(variance, 0.0);
  return variances;
}

void entry_variances(const Tucker& point, View<const double> covariance, double* out,
                     const Execution& execution) {
  const FibreLayout layout(point, covariance);
  const Index fibres = volume(layout.dim) / layout.length;
  const Index per_task = std::max<Index>(entries_per_task / layout.length, 1);
  const Index tasks = (fibres + per_task - 1) / per_task;
  for (Index done = 0; done < tasks; done += tasks_per_poll) {
    execution.poll();
    const Index count = std::min(tasks_per_poll, tasks - done);
    parallel_for(count, execution.threads, [&](Index task, int /*worker*/) {
      FibreVariance work(layout);
      const Index first = (done + task) * per_task;
      for (Index fibre = first; fibre < std::min(first + per_task, fibres); ++fibre) {
        work.write(fibre, out);
      }
    });
  }
}

}  // namespace lowtensor
