#include "completion/factors.h"

#include "kernels/gemm.h"

namespace lowtensor {

Factors::Factors(std::vector<Slice> slices, std::vector<Index> ranks, Index rows, Index cols)
    : slices_(std::move(slices)), ranks_(std::move(ranks)), starts_{0}, rows_(rows), cols_(cols) {
  for (Index s = 0; s < slice_count(); ++s) {
    starts_.push_back(starts_.back() + width(s) * (rows + cols));
  }
  values_.resize(starts_.back() + 1);
}

Factors Factors::with_ranks(std::vector<Index> ranks) const {
  Factors other(slices_, std::move(ranks), rows_, cols_);
  other.offset() = offset();
  return other;
}

void expand(const Factors& factors, const TubeTransform& transform, const std::vector<Index>& rows,
            const std::vector<Index>& cols, View<double> tubes, int threads) {
  const auto expand_slice = [&](Index s, int /*worker*/) {
    Matrix<double> left = gather_columns(factors.factor(s, 0), rows);
    const Matrix<double> right = gather_columns(factors.factor(s, 1), cols);
    for (Index part = 0; part < factors.parts(s); ++part) {
      // Re(a b) = (Re a, -Im a) . (Re b, Im b), and Im(a b) = (Im a, Re a) . (Re b, Im b).
      for (double* pair = left.begin(); factors.parts(s) == 2 && pair < left.end(); pair += 2) {
        pair[1] = -pair[1];
        if (part == 1) std::swap(pair[0], pair[1]);
      }
      const View<double> out(tubes.column(factors.slice(s).column + part), left.cols(),
                             right.cols());
      if (factors.rank(s) == 0) {
        std::fill_n(out.data, tubes.rows, 0.0);
      } else {
        multiply(adjoint(left), right, out, 1, 0, threads);
      }
    }
  };
  parallel_for(factors.slice_count(), factors.slice_count() < 4 ? 1 : threads, expand_slice,
               Schedule::dynamic);
  transform.inverse(tubes, tubes, threads);
}

}  // namespace lowtensor
