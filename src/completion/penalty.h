// The penalty on the factors, and the preconditioner that goes with it.
#pragma once

#include <array>
#include <tuple>

#include "completion/factors.h"
#include "completion/observed.h"

namespace lowtensor {

// The quadratic form sum_i ridge_i |x_i|^2 + smoothness sum_i |x_i - x_(i+1)|^2 on the columns x_i
// of one side's factor, and how the observations fall on that side.
struct SideMetric {
  std::vector<double> ridge;
  double smoothness = 0;
  std::vector<double> exposure;  // entries in slice i, over the tubes' length
  std::vector<char> inside;      // is slice i in the cross?
  // For this side's outside [0] and inside [1] slices, the share of their entries that lie in
  // each slice of the other side.
  std::array<std::vector<double>, 2> partners;
  bool has_outside = false;

  // The diagonal of the form's matrix P.
  double diagonal(Index i) const;
  // Adds weight x P to `out`, and returns <x, x P>. Complex factors come as interleaved parts.
  double add_product(View<const double> x, double weight, View<double> out) const;
};

// Half of level * weight(s) times both sides' forms, summed over the slices s. The level is in the
// units of the values: it is the least that keeps the model at zero on noise of that size.
class Penalty {
 public:
  // `slice_weights` has one value for each column of coefficients.
  Penalty(const Observed& observed, const Cross& cross, std::array<double, 2> smoothness,
          std::vector<double> slice_weights);

  const SideMetric& side(int side) const { return sides_[side]; }
  double strength(const Factors& factors, Index s, double level) const;
  // The share of the array that is observed.
  double density() const { return density_; }
  // The side whose inside slices hold more of the entries.
  int fuller_arm() const;
  // Subtracts the penalty's gradient from `descent`, and returns its value.
  double subtract_gradient(const Factors& factors, double level, Factors& descent,
                           int threads) const;

 private:
  std::array<SideMetric, 2> sides_;
  std::vector<double> slice_weights_;
  double density_;
  double unit_;
};

// Solves, along each row c of a factor, the tridiagonal system
// diag(exposure_i curvature[inside_i][c]) + weights[c] P.
class ChainSolver {
 public:
  ChainSolver() = default;
  ChainSolver(const SideMetric& metric, const std::array<std::vector<double>, 2>& curvature,
              const std::vector<double>& weights);
  void solve(View<double> x) const;

 private:
  Matrix<double> inverse_pivots_;
  std::vector<double> coupling_;  // empty with no smoothness
};

// Approximates the inverse Hessian for each slice's factor, with the other factor held fixed. The
// data's curvature is one matrix for the slices inside the cross and one for those outside, scaled
// by each slice's exposure. In a basis that makes both diagonal, only tridiagonal systems remain.
class Preconditioner {
 public:
  Preconditioner(const Factors& factors, const Penalty& penalty, double level, int threads);
  void apply(Factors& direction, int threads) const;

 private:
  struct Piece {
    std::tuple<Matrix<double>, Matrix<Complex>> basis;  // whichever suits the slice
    ChainSolver chains;
  };
  std::vector<std::array<Piece, 2>> pieces_;
};

}  // namespace lowtensor
