# The time of what is read off a regression fit, of the SGD method and of the decomposition.
source("bench/inference-common.R")
load_reference("tucker")
load_reference("sgd")

#' A fit with intervals, from single entries, which are the cheapest observations of a large array
#' @param dim,rank Whole numbers: the coefficient's shape and rank.
#' @param n Whole number: how many entries.
entry_fit <- function(dim, rank, n) {
  truth <- simulate_tucker(dim, rank, n = 0, signal = sqrt(prod(dim)))$coefficient
  seen <- sample(length(truth), n, replace = TRUE)
  fit <- online_tucker(tensor_entries(arrayInd(seen, dim), dim), truth[seen] + rnorm(n), rank)
  stopifnot(glance(fit)$status == "ready")
  fit
}

#' `entry_map()` beside `pnorm()` on as many numbers
#' @param dim,rank As for `entry_fit()`.
#' @param target Number, or `NA`.
time_map <- function(dim, rank, target = NA) {
  fit <- entry_fit(dim, rank, 60 * rank * sum(dim))
  values <- rnorm(prod(dim))
  speed_row(
    paste0("entry_map(), ", paste(dim, collapse = " x "), ", rank ", rank), "pnorm()",
    best_time(function() pnorm(values)), best_time(function() entry_map(fit)), target
  )
}

#' SGD's steps beside the same in plain R, by the observation
#' @param p Whole number: the length of each of three modes.
#' @param variance String, for `tucker_control()`.
time_sgd <- function(p, variance) {
  truth <- simulate_tucker(rep(p, 3), 3, n = 0)
  draw <- gaussian_stream(truth$coefficient)
  form <- list(replace(0 * truth$coefficient, 1, 1))
  track <- if (variance == "paper") form
  control <- tucker_control(variance = variance, start = 1000, warmup = 0)
  fit <- NULL
  for (block in 1:3) {
    fit <- extend(fit, draw(), rank = 3, method = "sgd", track = track, control = control)
  }
  data <- draw()
  few <- draw(50)
  state <- reference_sgd_start(truth$core, truth$factors, form)
  speed_row(
    paste0("one SGD step, ", p, "^3, rank 3", if (variance == "paper") ", as printed"),
    "Algorithm 3 in plain R", best_time(function() reference_sgd(state, few$x, few$y, 0.01)) / 50,
    best_time(function() extend(fit, data)) / 500
  )
}

#' Five sweeps of HOOI beside rTensor's
#' @param dim,rank Whole numbers: the array's shape, and the rank of every mode.
time_decomposition <- function(dim, rank) {
  x <- array(rnorm(prod(dim)), dim)
  peer <- function() rTensor::tucker(rTensor::as.tensor(x), rep(rank, length(dim)), 6, tol = 0)
  speed_row(
    paste0("tucker_decompose(), ", paste(dim, collapse = " x "), ", rank ", rank),
    "rTensor::tucker()", best_time(function() utils::capture.output(invisible(peer()))),
    best_time(function() suppressWarnings(tucker_decompose(x, rank, max_iterations = 5)))
  )
}

#' Predictions beside the same from the flattened arrays
#' @param dim,rank,n Whole numbers: the coefficient's shape and rank, and how many observations.
time_predictions <- function(dim, rank, n) {
  data <- gaussian_stream(simulate_tucker(dim, rank, n = 0)$coefficient, n)()
  fit <- extend(NULL, data, rank = rank)
  speed_row(
    paste0("predict(), ", n, " arrays of ", paste(dim, collapse = " x ")),
    "crossprod() of flattened arrays",
    best_time(function() crossprod(matrix(data$x, ncol = n), c(coef(fit)))),
    best_time(function() predict(fit, data$x))
  )
}

set.seed(1)
save_result("speed-inference", rbind(
  time_map(c(100, 100, 100), 3, target = 0.1), time_map(c(7, 331, 101), 2),
  time_map(c(31, 29, 37, 23), 2), time_map(c(401, 307), 2),
  time_sgd(10, "sandwich"), time_sgd(32, "sandwich"), time_sgd(32, "paper"),
  time_decomposition(c(101, 89, 97), 5), time_decomposition(c(31, 7, 53, 29), 3),
  time_predictions(c(17, 13, 19), 2, 3000)
))
