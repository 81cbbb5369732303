# Exact recovery by the number of observations for each degree of freedom, at a given and an open
# rank, for both solvers.
source("bench/common.R")

#' Complete one random array
#' @param oversampling Number: observations for each degree of freedom.
#' @param pattern String: "cross" or "scattered".
#' @param solver String: a method, or "open" for the default one with no rank.
#' @param seed Whole number, which also picks the shape and the rank.
#' @return Two flags: did it come back with its rank, and could it have? No method can recover a
#'   slice that has fewer observations than unknowns.
recover_one <- function(oversampling, pattern, solver, seed) {
  set.seed(seed)
  dim <- c(sample(60:90, 2), sample(12:20, 1))
  rank <- sample(2:4, 1)
  truth <- simulate_tubal(dim, rank)
  rate <- oversampling * rank * (dim[1] + dim[2] - rank) / dim[1] / dim[2]
  slices <- if (pattern == "cross") max(0.25, rate) else 1
  observed <- tccs_sample(truth, slices, rate = rate)
  fit <- suppressWarnings(tubal_complete(
    observed, if (solver != "open") rank,
    method = if (solver == "open") "factor" else solver, control = tubal_control(holdout = 0)
  ))
  c(
    recovered = fit$rank == rank && sqrt(sum((fitted(fit) - truth)^2) / sum(truth^2)) < 1e-5,
    possible = min(tabulate(observed$index[, 1]), tabulate(observed$index[, 2])) > rank * dim[3]
  )
}

runs <- 10
grid <- expand.grid(
  oversampling = c(1.4, 1.6, 2, 2.5, 3, 4), pattern = c("cross", "scattered"),
  solver = c("factor", "open", "itcurtc"), stringsAsFactors = FALSE
)
counts <- do.call(mapply, c(grid, FUN = function(...) {
  rowSums(mapply(recover_one, ..., seed = seq_len(runs)))
}))
save_result("completion-recovery", cbind(grid, t(counts), runs))
