# Error beside offline least squares, and coverage of 95% entry intervals, for each way of holding
# the past. Each run plants a new coefficient of rank 2 and draws new noise.
source("bench/engine-common.R")
load_reference("readings")
options(lowtensor.threads = 1)
set.seed(1)
runs <- 30
batch <- 100

#' Least squares of a given rank, by Gauss-Newton steps from the truth in plain R
#' @param products,sums Matrix and vector: the centred X'X and X'y.
#' @param start List of a `core` and `factors`.
offline_fit <- function(products, sums, start) {
  rank <- dim(start$core)
  for (step in 1:8) {
    tangent <- qr(reference_jacobian(start$core, start$factors))
    basis <- qr.Q(tangent)[, seq_len(tangent$rank)]
    solved <- basis %*% solve(crossprod(basis, products %*% basis), crossprod(basis, sums))
    start <- tucker_decompose(array(solved, vapply(start$factors, nrow, integer(1))), rank)
  }
  reference_expand(start$core, start$factors)
}

#' One row of the table
#' @param design String: the covariates' name.
#' @param x Array: up to 20,000 observations, which a longer stream goes through again.
#' @param n Whole number: the length of the stream.
#' @param control Settings for the fit.
study <- function(design, x, n, control = tucker_control()) {
  dim <- head(dim(x), -1)
  x <- matrix(x, prod(dim))[, seq_len(min(n, 20000))]
  laps <- n / ncol(x)
  batches <- lapply(split(seq_len(ncol(x)), (seq_len(ncol(x)) - 1) %/% batch), function(rows) {
    array(x[, rows], c(dim, batch))
  })
  x <- x - rowMeans(x)
  products <- laps * tcrossprod(x)
  results <- replicate(runs, simplify = FALSE, {
    truth <- simulate_tucker(dim, 2, 0)
    signal <- drop(c(truth$coefficient) %*% x)
    y <- matrix(signal + rnorm(n, sd = sd(signal) / 10), batch)
    fit <- online_tucker(batches[[1]], y[, 1], 2, control = control)
    for (i in seq_len(ncol(y))[-1]) {
      fit <- update(fit, batches[[(i - 1) %% length(batches) + 1]], y[, i])
    }
    offline <- offline_fit(products, x %*% rowSums(matrix(y, ncol(x))), truth)
    map <- entry_map(fit)
    report <- diagnose(fit)
    errors <- vapply(list(map$estimate, offline), function(t) sum((t - truth$coefficient)^2), 1)
    data.frame(
      store = report$store, discarded = report$discarded, ratio = sqrt(errors[1] / errors[2]),
      coverage = share_covered(map$conf.low, map$conf.high, truth$coefficient)
    )
  })
  results <- do.call(rbind, results)
  covered <- stats::na.omit(results$coverage)
  data.frame(
    design, store = paste(names(sort(-table(results$store))), collapse = " or "), n,
    discarded = median(results$discarded), error_ratio = exp(mean(log(results$ratio))),
    with_intervals = length(covered) / runs, coverage = mean(covered),
    coverage_se = sd(covered) / sqrt(length(covered))
  )
}

air <- air_quality_case()$x
designs <- list(
  Gaussian = list(x = simulate_tucker(c(10, 8, 6), 1, 20000)$x, n = c(1500, 5000, 20000)),
  `AR(0.7)` = list(
    x = simulate_tucker(c(10, 8, 6), 1, 20000, correlation = 0.7)$x, n = c(1500, 5000, 20000)
  ),
  `air quality` = list(x = air[, , , sample(dim(air)[4], 20000)], n = c(1500, 5000, 40000)),
  `Fashion-MNIST` = list(
    x = readRDS(shared_data("fashion_mnist_20000.rds"))$x + 0, n = c(3000, 6000, 100000)
  )
)
save_result("engine-stores", do.call(rbind, Map(function(name, design) {
  rbind(
    study(name, design$x, design$n[1]), study(name, design$x, design$n[2]),
    study(name, design$x, design$n[3], tucker_control(memory = 0))
  )
}, names(designs), designs)))
