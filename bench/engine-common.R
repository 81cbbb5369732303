# What the benchmarks of the regression engine share.
source("bench/common.R")
load_reference("tucker")
load_reference("offline")

#' A cheap stream of isotropic arrays: windows, at random offsets, on one long run of noise
#' @param coefficient Array.
#' @param sigma Number: the standard deviation of the noise in the responses.
#' @return A function that draws `n` observations, as a list of `x` and `y`.
window_stream <- function(coefficient, sigma = 1) {
  size <- length(coefficient)
  noise <- rnorm(size + 4e6)
  weights <- c(coefficient)
  function(n) {
    x <- vapply(sample.int(4e6, n), function(start) noise[start:(start + size - 1)], weights)
    y <- drop(weights %*% x) + sigma * rnorm(n)
    dim(x) <- c(dim(coefficient), n)
    list(x = x, y = y)
  }
}

#' Feed a stream to a fit until it holds linearised sums and gives intervals
#' @param draw Function from `window_stream()`.
#' @param batch Whole number: the observations in each call.
#' @param least Number: the fewest observations to add.
#' @param ... Passed to `online_tucker()`.
settled_fit <- function(draw, batch, least, ...) {
  data <- draw(batch)
  fit <- online_tucker(data$x, data$y, ...)
  repeat {
    for (i in seq_len(ceiling(500 / batch))) {
      data <- draw(batch)
      fit <- update(fit, data$x, data$y)
    }
    report <- diagnose(fit)
    if (nobs(fit) >= least && report$status == "ready" && report$store == "linearised") {
      return(fit)
    }
  }
}

#' Seconds for each observation of the paper's Algorithm 3 in plain R
#' @param truth List from `simulate_tucker()`.
#' @param data List of `x` and `y`.
paper_seconds <- function(truth, data) {
  load_reference("sgd")
  form <- replace(0 * truth$coefficient, 1, 1)
  state <- reference_sgd_start(truth$core, truth$factors, list(form))
  best_time(function() reference_sgd(state, data$x, data$y, 1e-6)) / length(data$y)
}

#' Seconds for each call of `update()`, over a stretch that includes the moves of the fit
#' @param fit A fit.
#' @param data List of `x` and `y`, which is added again and again.
#' @param calls Whole number.
update_seconds <- function(fit, data, calls) {
  best_time(function() for (i in seq_len(calls)) fit <- update(fit, data$x, data$y)) / calls
}

#' The rows of a speed table for `update()` of a settled stream
#' @param fit A fit.
#' @param truth List from `simulate_tucker()`.
#' @param draw Function from `window_stream()`.
#' @param batch Whole number: the observations in each call.
#' @param targets Numbers: the ratios that are aimed at, to `sum()` and to the paper's algorithm.
update_rows <- function(fit, truth, draw, batch, targets) {
  data <- draw(batch)
  work <- sprintf("update(), %s, rank 3, %d a call", paste(fit$dim, collapse = "x"), batch)
  seconds <- update_seconds(fit, data, if (batch == 1) 320 else 3)
  few <- draw(max(2e5 %/% prod(fit$dim), 3))
  paper <- batch * paper_seconds(truth, few)
  reading <- best_time(function() sum(data$x))
  rbind(
    if (batch > 1) speed_row(work, "sum(x)", reading, seconds, targets[1]),
    speed_row(work, "Algorithm 3 in plain R", paper, seconds, targets[2])
  )
}
