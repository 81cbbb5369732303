# Problems for the tests of the completion solvers.

with_gaps <- function(x, share = 0.5) {
  replace(x, stats::runif(length(x)) < share, NA)
}

with_noise <- function(x, sd = 0.1) {
  x + stats::rnorm(length(x), sd = sd)
}

# A cross with `oversampling` observations for each degree of freedom.
sample_for_rank <- function(x, rank, oversampling, slices) {
  rate <- oversampling * rank * (nrow(x) + ncol(x) - rank) / nrow(x) / ncol(x)
  tccs_sample(x, slices, rate = rate)
}

# The factor method alone, with no dense refinement.
complete_unrefined <- function(x, rank = NULL, ...) {
  tubal_complete(x, rank, control = tubal_control(refine = FALSE, ...))
}

expect_recovered <- function(fit, truth, tolerance = 1e-5) {
  testthat::expect_lt(relative_error(as.array(fit), truth), tolerance)
}
