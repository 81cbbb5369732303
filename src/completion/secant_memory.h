// The limited-memory BFGS approximation of an inverse Hessian.
#pragma once

#include <deque>
#include <functional>

#include "kernels/long_vector.h"

namespace lowtensor {

class SecantMemory {
 public:
  SecantMemory(Index capacity, int threads) : capacity_(capacity), threads_(threads) {}

  bool empty() const { return pairs_.empty(); }
  void clear() { pairs_.clear(); }
  // Records a step of `length` along `direction`, and the descent vectors (minus the gradients)
  // before and after it. A step with no positive curvature is left out.
  void record(double length, const LongVector& direction, const LongVector& before,
              const LongVector& after);
  // Sets `direction` to the inverse Hessian times `descent`, and returns their inner product.
  // precondition() must multiply `direction` by the starting approximation, in place.
  double solve(const LongVector& descent, LongVector& direction,
               const std::function<void()>& precondition) const;

 private:
  struct Pair {
    LongVector step;
    LongVector change;
    double curvature = 0;
  };
  Index capacity_;
  int threads_;
  std::deque<Pair> pairs_;  // newest first
  Pair spare_;
};

}  // namespace lowtensor
