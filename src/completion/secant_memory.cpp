#include "completion/secant_memory.h"

namespace lowtensor {

void SecantMemory::record(double length, const LongVector& direction, const LongVector& before,
                          const LongVector& after) {
  const double slope = combine(spare_.step, length, direction, 0, direction, before, threads_);
  spare_.curvature = combine(spare_.change, 1, before, -1, after, spare_.step, threads_);
  if (!(spare_.curvature > 0.01 * slope)) return;
  pairs_.emplace_front();
  std::swap(pairs_.front(), spare_);
  if (static_cast<Index>(pairs_.size()) > capacity_) {
    std::swap(pairs_.back(), spare_);
    pairs_.pop_back();
  }
}

// The two-loop recursion, with each update fused to the inner product that follows it.
double SecantMemory::solve(const LongVector& descent, LongVector& direction,
                           const std::function<void()>& precondition) const {
  const auto count = static_cast<Index>(pairs_.size());
  std::vector<double> shares(count);
  if (empty()) direction = descent;
  double inner = empty() ? 0 : dot(descent, pairs_[0].step, threads_);
  for (Index k = 0; k < count; ++k) {
    shares[k] = inner / pairs_[k].curvature;
    inner = combine(direction, 1, k == 0 ? descent : direction, -shares[k], pairs_[k].change,
                    k + 1 < count ? pairs_[k + 1].step : direction, threads_);
  }
  precondition();
  inner = dot(direction, empty() ? descent : pairs_.back().change, threads_);
  for (Index k = count - 1; k >= 0; --k) {
    inner = combine(direction, 1, direction, shares[k] - inner / pairs_[k].curvature,
                    pairs_[k].step, k > 0 ? pairs_[k - 1].change : descent, threads_);
  }
  return inner;
}

}  // namespace lowtensor
