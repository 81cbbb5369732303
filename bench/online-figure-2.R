# Figure 2 of Wen, Sun and Zhang, "Online Tensor Inference": Algorithm 3 at rank 1, with the
# statistics of Theorems 4.2 and 4.4 at step 10,000, and the coverage of Eq. 16 and 17 over time.
source("bench/inference-common.R")

#' One stream: both statistics, and whether the region covers, at each thousandth step
#' @param truth List from `paper_truth()`.
#' @param draw Function from `gaussian_stream()`.
follow <- function(truth, draw) {
  p <- nrow(truth$coefficient)
  start <- paper_start(p, 1, 1)
  control <- tucker_control(variance = "paper", step_size = 5e-4, start = start)
  fit <- NULL
  for (size in block_sizes(start)) {
    fit <- extend(fit, draw(size),
      rank = 1, intercept = FALSE, method = "sgd", track = c(1, 1, 1), control = control
    )
  }
  rows <- NULL
  for (t in seq(1000, 10000, by = 1000)) {
    fit <- extend(extend(fit, draw()), draw())
    entry <- tidy(linear_forms(fit))
    region <- subspace_region(fit, 1)
    # Eq. 17 is linear in the normal quantile, so two levels give its centre and its spread.
    centre <- subspace_region(fit, 1, level = 0.5)$radius^2
    spread <- (region$radius^2 - centre) / qnorm(0.95)
    rows <- rbind(rows, data.frame(
      p, t,
      entry = (entry$estimate - truth$coefficient[1]) / entry$std.error,
      subspace = (1 - sum(region$basis * truth$factors[[1]])^2 - centre) / spread
    ))
  }
  rows
}

set.seed(1)
runs <- do.call(rbind, lapply(c(10, 20), function(p) {
  truth <- paper_truth(p, 1)
  draw <- gaussian_stream(truth$coefficient)
  do.call(rbind, replicate(replicates(150), follow(truth, draw), simplify = FALSE))
}))
save_result("online-figure-2-statistics", runs[runs$t == 10000, c("p", "entry", "subspace")])
covered <- with(runs, data.frame(
  entry = abs(entry) < qnorm(0.975), subspace_two_sided = abs(subspace) < qnorm(0.975),
  subspace_region = subspace < qnorm(0.95)
))
coverage <- aggregate(covered, runs[c("t", "p")], mean)
save_result("online-figure-2-coverage", cbind(coverage, replicates = replicates(150)))
