// Sums that show whether covariates are isotropic, in memory and time linear in their size.
#pragma once

#include "tucker/algebra.h"

namespace lowtensor {

struct IsotropySums {
  double count = 0;
  std::vector<double> squares;     // of each entry
  std::vector<double> neighbours;  // products of adjacent entries, for each mode
  std::vector<double> previous;    // the last observation added
  double fourth_powers = 0;
  double overlap_squares = 0;  // of the inner products of successive observations
  double total_squares = 0;    // of each observation's sum

  // Adds `scale` times x, which has mean zero.
  void add(const TensorView& x, double scale);
};

}  // namespace lowtensor
