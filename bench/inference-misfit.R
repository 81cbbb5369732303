# Coverage where the fitted rank is not the true one: real responses, a weak component under
# automatic rank, and a coefficient of zero.
source("bench/inference-common.R")

#' Rows of the table
#' @param case String: their label.
#' @param runs Matrix for `summarise_runs()`, with a further row of the largest `rank` fitted.
report <- function(case, runs) {
  covered <- runs[rownames(runs) != "rank", , drop = FALSE]
  data.frame(case, rank = mean(runs["rank", ]), summarise_runs(covered))
}

#' Draw from a real data set with replacement; the target is the fit of that rank to all of it
#' @param name String, for `real_case()`.
#' @param rank,n Whole numbers: the rank, and the length of each stream.
real_response <- function(name, rank, n) {
  data <- real_case(name)
  truth <- coef(online_tucker(data$x, data$y, rank))
  pick <- observations_of(data$x)
  report(paste0("real response, ", name, ", n = ", n), replicate(replicates(80), {
    chosen <- sample(length(data$y), n, replace = TRUE)
    c(covers_forms(online_tucker(pick(chosen), data$y[chosen], rank), truth), rank = rank)
  }))
}

#' Automatic rank, for a strong component and a second of a given strength
#' @param strength Number: the second's norm, in standard errors of one coordinate.
#' @param dim Whole numbers: the coefficient's shape.
#' @param first Number: the first's norm.
#' @param rank Whole number, or `NULL`: the rank to fit.
weak_component <- function(strength, dim, first = 2, rank = NULL) {
  n <- 1500
  pick <- observations_of(simulate_tucker(dim, 1, 2 * n)$x)
  case <- if (first > 0) {
    paste("second component of strength", strength)
  } else {
    paste("zero coefficient,", if (is.null(rank)) "automatic" else "given", "rank")
  }
  report(paste0(case, ", ", paste(dim, collapse = " x ")), replicate(replicates(100), {
    factors <- simulate_tucker(dim, 2, n = 0)$factors
    component <- function(j) Reduce(outer, lapply(factors, `[`, , j))
    truth <- first * component(1) + strength / sqrt(n) * component(2)
    x <- pick(sample(2 * n, n))
    fit <- online_tucker(x, drop(c(truth) %*% matrix(x, ncol = n)) + rnorm(n), rank)
    c(covers_forms(fit, truth), rank = max(fit$rank))
  }))
}

set.seed(1)
save_result("inference-misfit", do.call(rbind, c(
  Map(real_response, rep(c("air", "fashion"), each = 2), rank = 1:2, n = 8000),
  lapply(c(0, 3, 5, 7, 9, 12, 20), weak_component, dim = c(10, 10, 10)),
  lapply(c(4, 7), weak_component, dim = c(12, 9)),
  lapply(c(5, 7), weak_component, dim = c(6, 6, 5, 5)),
  lapply(list(NULL, 1, 2), weak_component, strength = 0, dim = c(8, 7, 6), first = 0)
)))
