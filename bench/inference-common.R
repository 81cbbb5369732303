# What the studies of regression intervals share.
source("bench/common.R")

#' How many replicates to run: the default times the environment variable LOWTENSOR_REPLICATES
#' @param default Whole number.
replicates <- function(default) {
  ceiling(default * as.numeric(Sys.getenv("LOWTENSOR_REPLICATES", "1")))
}

#' The coefficient of Section 5 of "Online Tensor Inference", whose factors are drawn as uniforms
#' @param p,rank Whole numbers: the length and the rank of each of three modes.
paper_truth <- function(p, rank) {
  truth <- simulate_tucker(rep(p, 3), rank, n = 0, signal = 2)[c("core", "factors")]
  truth$factors <- replicate(3, qr.Q(qr(matrix(runif(p * rank), p))), simplify = FALSE)
  c(truth, list(coefficient = lowtensor:::expand_tucker(truth)))
}

#' The size of that paper's spectral start
#' @param p,rank As for `paper_truth()`.
#' @param sigma Number: the noise's standard deviation.
paper_start <- function(p, rank, sigma) {
  round(30 * sqrt(2 / sigma) * (rank^3 + 3 * p * rank))
}

#' A function that draws up to `size` observations, far faster than `rnorm()` would
#'
#' Each call flips the entries of one pool of Gaussian arrays by fresh random signs, so arrays are
#' Gaussian and uncorrelated, though those of different calls share their magnitudes.
#' @param coefficient Array.
#' @param size Whole number.
gaussian_stream <- function(coefficient, size = 500) {
  pool <- matrix(rnorm(length(coefficient) * size), ncol = size)
  function(n = size, sigma = 1) {
    signs <- sample(c(-1, 1), nrow(pool), replace = TRUE)
    x <- signs * if (n < size) pool[, seq_len(n), drop = FALSE] else pool
    y <- drop(crossprod(x, c(coefficient))) + sigma * rnorm(n)
    dim(x) <- c(dim(coefficient), n)
    list(x = x, y = y)
  }
}

#' Sizes of blocks that add up to a total
#' @param total,size Whole numbers.
block_sizes <- function(total, size = 500) {
  diff(unique(c(seq(0, total, by = size), total)))
}

#' Start a fit, or add to it
#' @param fit A fit, or `NULL`.
#' @param data List of `x` and `y`.
#' @param ... For `online_tucker()`.
extend <- function(fit, data, ...) {
  if (is.null(fit)) online_tucker(data$x, data$y, ...) else update(fit, data$x, data$y)
}

#' The mean of each row, with its Monte Carlo error and the share of runs that gave an interval
#' @param runs Matrix with named rows, and one column for each replicate.
summarise_runs <- function(runs) {
  known <- rowSums(!is.na(runs))
  data.frame(
    target = rownames(runs), coverage = rowMeans(runs, na.rm = TRUE),
    error = apply(runs, 1, sd, na.rm = TRUE) / sqrt(known), answered = known / ncol(runs),
    replicates = ncol(runs)
  )
}

#' Real covariates and their responses, as a list of `x` and `y`
#' @param name "air" for next-hour PM2.5 from three hours of readings, or "fashion" for two
#'   classes of images at every other pixel.
#' @param classes Two whole numbers: those classes, by default T-shirts and shirts.
real_case <- function(name, classes = c(1, 7)) {
  if (name == "air") {
    return(air_quality_case(lags = 3))
  }
  fashion <- readRDS(shared_data("fashion_mnist_20000.rds"))
  kept <- which(as.integer(fashion$y) %in% classes)
  pixels <- seq(2, 28, by = 2)
  second <- as.integer(fashion$y[kept]) == classes[2]
  list(x = fashion$x[pixels, pixels, kept] + 0, y = as.double(second))
}

#' A function that gives chosen observations of an array
#' @param x Array with observations along its last axis.
observations_of <- function(x) {
  shape <- head(dim(x), -1)
  x <- matrix(x, prod(shape))
  function(chosen) structure(x[, chosen], dim = c(shape, length(chosen)))
}

#' The share of intervals that hold their true values
#' @param low,high,truth Numeric vectors.
share_inside <- function(low, high, truth) {
  mean(low <= truth & truth <= high, na.rm = TRUE)
}

#' The coverage of every entry, of four contrasts and of four region means, in one fit
#' @param fit A fit.
#' @param truth Array: the true coefficient.
covers_forms <- function(fit, truth) {
  zero <- 0 * unname(truth)
  upper <- slice.index(zero, 1) <= nrow(zero) / 2
  left <- slice.index(zero, 2) <= ncol(zero) / 2
  forms <- c(
    replicate(4, replace(zero, sample(length(zero), 2), c(1, -1)), simplify = FALSE),
    lapply(list(upper & left, upper & !left, !upper, zero == 0), proportions)
  )
  values <- vapply(forms, function(form) sum(form * truth), numeric(1))
  ends <- confint(linear_forms(fit, forms))
  map <- entry_map(fit)
  c(
    entries = share_inside(map$conf.low, map$conf.high, truth),
    contrasts = share_inside(ends[1:4, 1], ends[1:4, 2], values[1:4]),
    `region means` = share_inside(ends[5:8, 1], ends[5:8, 2], values[5:8])
  )
}
