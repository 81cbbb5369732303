# Figures 3 and 8 of the t-CCS paper, at a smaller size: the phase transition of exact recovery, and
# convergence, for ITCURTC and for the default method.
source("bench/common.R")

#' Complete one random array from a t-CCS sample
#' @param dim,rank,method As for `simulate_tubal()` and `tubal_complete()`.
#' @param slices,rate As for `tccs_sample()`.
#' @param seed Whole number. Both methods get the same sample.
#' @return A list: the relative `error` of the whole array, and the relative `residuals`.
recover_one <- function(dim, rank, slices, rate, method, seed) {
  set.seed(seed)
  truth <- simulate_tubal(dim, rank)
  observed <- tccs_sample(truth, slices = slices, rate = rate)
  control <- tubal_control(holdout = 0)
  fit <- suppressWarnings(tubal_complete(observed, rank, method, control = control))
  list(
    error = sqrt(sum((fitted(fit) - truth)^2) / sum(truth^2)),
    residuals = fit$history$residual / sqrt(mean(observed$values^2))
  )
}

methods <- c("itcurtc", "factor")

phase <- expand.grid(
  rate = 1:10 * 0.035, slices = 2:5 / 10, rank = c(2, 5, 7), method = methods,
  stringsAsFactors = FALSE
)
phase$successes <- unlist(do.call(Map, c(phase, f = function(rate, slices, rank, method) {
  errors <- vapply(1:4, function(seed) {
    recover_one(c(120, 120, 8), rank, slices, rate, method, seed)$error
  }, 0)
  sum(errors <= 1e-3, na.rm = TRUE)
})))
save_result("tccs-phase", phase)

settings <- merge(
  data.frame(rank = c(2, 5), rate = c(0.15, 0.25)),
  expand.grid(slices = c(0.2, 0.25, 0.3, 0.35), method = methods, stringsAsFactors = FALSE)
)
curves <- do.call(Map, c(settings, f = function(rank, rate, slices, method) {
  runs <- lapply(1:3, function(seed) recover_one(c(256, 256, 32), rank, slices, rate, method, seed))
  residuals <- lapply(runs, `[[`, "residuals")
  iteration <- unique(round(seq(1, max(lengths(residuals)), length.out = 20)))
  # A run that has stopped keeps its last residual.
  reached <- vapply(residuals, function(run) run[pmin(iteration, length(run))], iteration)
  data.frame(
    rank, rate, slices, method, iteration,
    residual = rowMeans(reached),
    last_error = max(vapply(runs, `[[`, 0, "error"))
  )
}))
save_result("tccs-convergence", do.call(rbind, curves))
