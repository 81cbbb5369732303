# Coverage of every kind of 95% interval, with a planted coefficient of known rank.
source("bench/inference-common.R")

#' One row of the study
#' @param case String: its label.
#' @param dim,rank,n Whole numbers: the coefficient's shape and rank, and the stream's length.
#' @param design "gaussian", "ar", "entries", or a name for `real_case()`.
#' @param noise "even", "uneven" or "clustered".
#' @param family,method Strings, for `online_tucker()`.
setting <- function(case, dim, rank, n, design = "gaussian", noise = "even", family = "gaussian",
                    method = "newton") {
  as.list(environment())
}

settings <- list(
  setting("Gaussian", c(12, 9), 2, 1500),
  setting("Gaussian", c(8, 7, 6), 1, 1000),
  setting("Gaussian", c(8, 7, 6), 3, 2000),
  setting("Gaussian", c(5, 4, 4, 3), 2, 1500),
  setting("AR(0.7)", c(8, 7, 6), 2, 2000, "ar"),
  setting("air quality lags", c(12, 6, 3), 2, 3000, "air"),
  setting("Fashion-MNIST", c(14, 14), 2, 3000, "fashion"),
  setting("uneven noise", c(8, 7, 6), 2, 2000, noise = "uneven"),
  setting("clusters of 10", c(8, 7, 6), 2, 2000, noise = "clustered"),
  setting("binomial", c(6, 5, 4), 2, 4000, family = "binomial"),
  setting("Poisson", c(6, 5, 4), 2, 2000, family = "poisson"),
  setting("single entries", c(15, 12, 10), 2, 8000, "entries"),
  setting("SGD", c(12, 9), 2, 3000, method = "sgd"),
  setting("SGD", c(8, 7, 6), 3, 5000, method = "sgd"),
  setting("SGD", c(5, 4, 4, 3), 1, 2000, method = "sgd")
)

#' The population from which a setting's covariate arrays are drawn, or `NULL` for single entries
#' @param setting List from `setting()`.
population <- function(setting) {
  switch(setting$design,
    entries = NULL,
    gaussian = simulate_tucker(setting$dim, 1, 40000)$x,
    ar = simulate_tucker(setting$dim, 1, 20000, correlation = 0.7)$x,
    real_case(setting$design)$x
  )
}

#' A coefficient whose weakest component has over a quarter of its norm, with its `effects` on the
#' population, which have standard deviation 3 (gaussian) or 1
#' @param setting List from `setting()`.
#' @param x Result of `population()`.
plant <- function(setting, x) {
  repeat {
    truth <- simulate_tucker(setting$dim, setting$rank, n = 0, signal = 1)
    if (sum(truth$core^2) < 16) break
  }
  values <- c(truth$coefficient)
  effects <- if (is.null(x)) values else drop(values %*% matrix(x, length(values)))
  scale <- (if (setting$family == "gaussian") 3 else 1) / sd(effects)
  list(coefficient = scale * truth$coefficient, factors = truth$factors, effects = scale * effects)
}

#' Draw and fit one stream, with scalar coefficients 0.5, 0.3 and -0.4
#' @param setting List from `setting()`.
#' @param pick Function that gives the chosen members of the population.
#' @param truth List from `plant()`.
fit_stream <- function(setting, pick, truth) {
  n <- setting$n
  chosen <- sample(length(truth$effects), n, replace = TRUE)
  cluster <- if (setting$noise == "clustered") rep(seq_len(n / 10), each = 10)
  # A cluster shares half its noise, and its second half repeats the covariates of its first.
  if (!is.null(cluster)) chosen <- c(matrix(chosen, 10)[c(1:5, 1:5), ])
  x <- pick(chosen)
  covariates <- if (setting$method == "newton") cbind(dose = rnorm(n), sex = rbinom(n, 1, 0.5))
  mean <- 0.5 + truth$effects[chosen]
  if (!is.null(covariates)) mean <- mean + drop(covariates %*% c(0.3, -0.4))
  noise <- switch(setting$noise,
    even = rnorm(n),
    uneven = rnorm(n) * (0.2 + abs(x[seq(1, by = prod(setting$dim), length.out = n)])),
    clustered = (rnorm(n) + rnorm(n / 10)[cluster]) / sqrt(2)
  )
  y <- switch(setting$family,
    gaussian = mean + noise,
    binomial = rbinom(n, 1, plogis(mean)),
    poisson = rpois(n, exp(mean))
  )
  online_tucker(x, y, setting$rank, covariates, setting$family,
    method = setting$method, cluster = cluster
  )
}

#' The coverage of each kind of interval, in one fit
#' @param fit A fit.
#' @param truth List from `plant()`.
covers <- function(fit, truth) {
  values <- truth$coefficient
  scalars <- confint(fit)
  together <- confint(linear_forms(fit, arrayInd(1:10, dim(values))), type = "simultaneous")
  regions <- vapply(seq_along(truth$factors), function(mode) {
    contains(subspace_region(fit, mode), truth$factors[[mode]])
  }, logical(1))
  c(
    covers_forms(fit, values),
    scalars = share_inside(scalars[, 1], scalars[, 2], c(0.5, 0.3, -0.4)[seq_len(nrow(scalars))]),
    subspaces = mean(regions, na.rm = TRUE),
    `10 entries together` = share_inside(together[, 1], together[, 2], values[1:10]) == 1
  )
}

#' One setting's rows of the table, over ten coefficients
#' @param setting List from `setting()`.
study <- function(setting) {
  x <- population(setting)
  entries <- function(chosen) tensor_entries(arrayInd(chosen, setting$dim), setting$dim)
  pick <- if (is.null(x)) entries else observations_of(x)
  runs <- do.call(cbind, replicate(10, simplify = FALSE, {
    truth <- plant(setting, x)
    replicate(replicates(30), covers(fit_stream(setting, pick, truth), truth))
  }))
  data.frame(
    case = setting$case, shape = paste(setting$dim, collapse = " x "), rank = setting$rank,
    n = setting$n, summarise_runs(runs)
  )
}

set.seed(1)
save_result("inference-coverage", do.call(rbind, lapply(settings, study)))
