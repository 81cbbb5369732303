#include "tubal/algebra.h"

#include <stdexcept>

#include "kernels/lapack.h"

namespace lowtensor {
namespace {

// Calls body(k, threads) for each slice, at about `work` multiplications a slice, and checks for
// interrupts between rounds. `threads` is above one only for a round of a single slice.
void for_each_slice(Index count, double work, const Execution& execution,
                    const std::function<void(Index, int)>& body) {
  const int threads = work * static_cast<double>(count) < 1e5 ? 1 : execution.threads;
  const Index round = threads * static_cast<Index>(1 + 4e9 / (work + 1e4));
  for (Index first = 0; first < count; first += round) {
    const auto run = [&](Index task, int /*worker*/) { body(first + task, threads); };
    parallel_for(std::min(round, count - first), threads, run,
                 work < 1e4 ? Schedule::fixed : Schedule::dynamic);
    execution.poll();
    execution.report(static_cast<double>(first + round) / static_cast<double>(count));
  }
}

double volume(Index rows, Index cols, Index depth) {
  return static_cast<double>(rows) * static_cast<double>(cols) * static_cast<double>(depth);
}

Matrix<Complex> as_complex(const Matrix<double>& real) {
  Matrix<Complex> result(real.rows(), real.cols());
  std::copy(real.begin(), real.end(), result.begin());
  return result;
}

// On slices this large, LAPACK one slice at a time beats the threads' own routine.
bool suits_lapack(Index rows, Index cols, Index rank) {
  const Index side = std::min(rows, cols);
  return side >= 256 && 8 * rank >= side;
}

template <class T>
Svd<T> decompose(const Matrix<T>& slice, Index rank, Vectors vectors) {
  if (suits_lapack(slice.rows(), slice.cols(), rank)) {
    Svd<T> parts = large_svd(slice, vectors);
    parts.values.resize(rank);
    if (vectors != Vectors::thin) return parts;
    return {leading_columns(parts.u, rank), parts.values, leading_columns(parts.v, rank)};
  }
  const bool whole = rank == std::min(slice.rows(), slice.cols());
  return whole ? svd(slice, vectors) : truncated_svd(slice, rank);
}

// A slice that must be real gets real factors; complex ones would not transform back to real.
Svd<Complex> decompose_slice(const Spectrum& x, Index k, Index rank, Vectors vectors) {
  const Spectrum::Planes planes = x.planes(k);
  if (planes.complex()) return decompose(x.slice(k), rank, vectors);
  Svd<double> parts = decompose(Matrix<double>(planes.real), rank, vectors);
  for (double& value : parts.values) value /= planes.weight;
  return {as_complex(parts.u), std::move(parts.values), as_complex(parts.v)};
}

}  // namespace

Spectrum tubal_product(const Spectrum& a, const Spectrum& b, const Execution& execution) {
  const ArrayShape left = a.shape();
  const ArrayShape right = b.shape();
  if (left.cols != right.rows || left.depth != right.depth || left.complex != right.complex) {
    throw std::invalid_argument("The shapes in a t-product do not agree.");
  }
  Spectrum c({left.rows, right.cols, left.depth, left.complex});
  const double work = 4 * volume(left.rows, left.cols, right.cols);
  for_each_slice(c.slice_count(), work, execution, [&](Index k, int threads) {
    const Spectrum::Planes x = a.planes(k);
    const Spectrum::Planes y = b.planes(k);
    const Spectrum::Planes z = c.planes(k);
    const double scale = 1 / z.weight;
    multiply(x.real, y.real, z.real, scale, 0, threads);
    if (!z.complex()) return;
    multiply(x.imag, y.imag, z.real, -scale, 1, threads);
    multiply(x.real, y.imag, z.imag, scale, 0, threads);
    multiply(x.imag, y.real, z.imag, scale, 1, threads);
  });
  return c;
}

TubalSvd::TubalSvd(const Spectrum& x, Index rank, Vectors vectors, double tolerance,
                   const Execution& execution)
    : shape_(x.shape()), slices_(x.slice_count()) {
  const double work = 60 * volume(shape_.rows, shape_.cols, std::min(shape_.rows, shape_.cols));
  Execution safe = execution;
  if (suits_lapack(shape_.rows, shape_.cols, rank)) safe.threads = 1;
  for_each_slice(x.slice_count(), work, safe, [&](Index k, int /*threads*/) {
    slices_[k] = decompose_slice(x, k, rank, vectors);
  });
  for (const Svd<Complex>& slice : slices_) cutoff_ = std::max(cutoff_, slice.values.front());
  cutoff_ *= tolerance;
}

Matrix<double> TubalSvd::values() const {
  const auto kept = static_cast<Index>(slices_.size());
  Matrix<double> result(static_cast<Index>(slices_.front().values.size()), shape_.depth);
  for (Index k = 0; k < shape_.depth; ++k) {
    std::copy_n(slices_[k < kept ? k : shape_.depth - k].values.data(), result.rows(),
                result.column(k));
  }
  return result;
}

Index TubalSvd::slice_rank(const Svd<Complex>& slice) const {
  return std::count_if(slice.values.begin(), slice.values.end(),
                       [&](double value) { return value > cutoff_; });
}

Index TubalSvd::rank() const {
  Index most = 0;
  for (const Svd<Complex>& slice : slices_) most = std::max(most, slice_rank(slice));
  return most;
}

Spectrum TubalSvd::gather(Matrix<Complex> Svd<Complex>::*factor, Index rows, Index cols) const {
  Spectrum result({rows, cols, shape_.depth, shape_.complex});
  for (Index k = 0; k < result.slice_count(); ++k) result.set_slice(k, slices_[k].*factor);
  return result;
}

Spectrum TubalSvd::left(Index cols) const { return gather(&Svd<Complex>::u, shape_.rows, cols); }

Spectrum TubalSvd::right(Index cols) const { return gather(&Svd<Complex>::v, shape_.cols, cols); }

Spectrum TubalSvd::diagonal(Index rows, Index cols) const {
  Spectrum result({rows, cols, shape_.depth, shape_.complex});
  Matrix<Complex> slice(rows, cols);
  for (Index k = 0; k < result.slice_count(); ++k) {
    for (Index i = 0; i < std::min(rows, cols); ++i) slice(i, i) = slices_[k].values[i];
    result.set_slice(k, slice);
  }
  return result;
}

Spectrum TubalSvd::pseudo_inverse(const Execution& execution) const {
  Spectrum result({shape_.cols, shape_.rows, shape_.depth, shape_.complex});
  const double work = 4 * volume(shape_.rows, shape_.cols, slices_.front().u.cols());
  for_each_slice(result.slice_count(), work, execution, [&](Index k, int /*threads*/) {
    result.set_slice(k, lowtensor::pseudo_inverse(slices_[k], cutoff_));
  });
  return result;
}

double TubalSvd::coherence() const {
  double largest = 0;
  for (const Svd<Complex>& slice : slices_) {
    const Index count = slice_rank(slice);
    for (const Matrix<Complex>* factor : {&slice.u, &slice.v}) {
      for (Index i = 0; i < factor->rows(); ++i) {
        double leverage = 0;
        for (Index j = 0; j < count; ++j) leverage += std::norm((*factor)(i, j));
        largest = std::max(largest, leverage * static_cast<double>(factor->rows()));
      }
    }
  }
  return largest / static_cast<double>(rank());
}

}  // namespace lowtensor
