// The quadratic approximation of the deviance in a chart, and the step that it gives.
#pragma once

#include "regression/pass.h"
#include "regression/penalty.h"
#include "regression/residual.h"

namespace lowtensor {

// A model with its sums, in open coordinates.
struct Local {
  Model model;
  Metric metric;
  View<const double> score;
  View<const double> gram;
  View<const double> meat;
  ResidualTensor residual;
  double ridge = 0;        // the weight of the penalty
  Matrix<double> penalty;  // from penalty_gram()
  int threads = 1;

  Chart chart() const { return {model.point, metric, static_cast<Index>(model.scalars.size())}; }
  // The score of the penalised deviance, in a chart.
  Matrix<double> penalised_score(const Chart& chart) const;
  // `sum` plus `weight` times the penalty's gram, in a chart.
  Matrix<double> with_penalty(View<const double> sum, double weight, const Chart& chart) const;
  // K, in open coordinates: the Hessian of half the penalised deviance is the gram less K.
  Matrix<double> bend(const Chart& chart) const;
};

double largest_diagonal(const Matrix<double>& square);

// The Cholesky factor of a positive semi-definite matrix, plus the least multiple of the identity
// (`floor` or more) that lets it be found.
Matrix<double> safe_cholesky(const Matrix<double>& square, double floor, int threads);

// Ritz pairs of L^-1 K L'^-1 in the Krylov space of `start`, where `factor` is L, in a chart.
Eigenpairs<double> relative_bend(const Matrix<double>& factor, const Chart& chart,
                                 const Matrix<double>& bend, const Matrix<double>& start,
                                 Index steps);

struct Step {
  Model model;
  double decrement = 0;  // the fall in penalised deviance that is expected
};

// A Levenberg-Marquardt step, with `damping` as a share of the gram's mean diagonal. It is
// Newton's if the residual tensor is known, and otherwise Gauss-Newton's.
Step take_step(const Local& local, double damping);

}  // namespace lowtensor
