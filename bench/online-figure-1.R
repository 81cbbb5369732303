# Figure 1 of Wen, Sun and Zhang, "Online Tensor Inference": error over 20,000 steps, with 3
# replicates for the paper's 100. Every method sees the same data, and counts steps from the end of
# the spectral start.
#
# As printed, the schedule holds the step at step_size / df for over 40,000 steps. So SGD is also
# run with a constant step of step_size, which is what online Riemannian gradient descent takes.
source("bench/inference-common.R")
core <- asNamespace("lowtensor")
steps <- c(1e-4, 5e-4)
method <- c(
  rep(c("Riemannian descent", "SGD iterate, as printed", "SGD iterate, constant step"), each = 2),
  "SGD, our defaults", "Default method"
)

#' Online Riemannian gradient descent (Cai, Li and Xia): a tangent step, then a truncated HOSVD
#' @param point List of an all-orthogonal `core` of order 3 and orthonormal `factors`, or `NULL`.
#' @param data List of `x` and `y`.
#' @param step Number.
#' @return The new point, or `NULL` once it has diverged.
riemannian_descent <- function(point, data, step) {
  if (is.null(point)) {
    return(NULL)
  }
  old <- seq_len(nrow(point$core))
  new <- old + length(old)
  ends <- cumsum(c(length(point$core), lengths(point$factors)))
  for (i in seq_along(data$y)) {
    block <- list(kind = "dense", x = data$x, items = i, scalars = matrix(0, 0, 1))
    gradient <- core$block_gradients(block, point)
    in_core <- gradient[seq_len(ends[1])]
    move <- step * (data$y[i] - sum(in_core * point$core))
    if (abs(move) > 1e3) {
      return(NULL)
    }
    # A tangent vector has rank 2r: each factor gains its own change as further columns.
    wide <- array(0, 2 * dim(point$core))
    wide[old, old, old] <- point$core + move * in_core
    wide[new, old, old] <- wide[old, new, old] <- wide[old, old, new] <- point$core
    factors <- lapply(1:3, function(k) {
      basis <- point$factors[[k]]
      change <- matrix(gradient[ends[k] + seq_along(basis)], nrow(basis))
      change <- change - basis %*% crossprod(basis, change)
      cbind(basis, move * change %*% solve(tcrossprod(core$core_unfold(point$core, k))))
    })
    moved <- core$core_orthonormalise(list(core = wide, factors = factors))
    point <- list(core = moved$core[old, old, old], factors = lapply(moved$factors, `[`, , old))
  }
  point
}

#' The package's entrants: SGD at each step size as printed and held constant, then both defaults
#' @param p,rank,sigma Numbers: the setting.
#' @return A list of further arguments for `online_tucker()`.
entrants <- function(p, rank, sigma) {
  sgd <- function(step_size) {
    control <- tucker_control(step_size = step_size, start = paper_start(p, rank, sigma))
    list(method = "sgd", control = control)
  }
  c(lapply(c(steps, steps * (rank^3 + 3 * p * rank)), sgd), list(sgd(NULL), list()))
}

#' Add data to each fit; one that diverges becomes its error, and stays so
#' @param fits List of fits, errors or `NULL`s.
#' @param data List of `x` and `y`.
#' @param rank Whole number.
#' @param arguments List from `entrants()`.
advance <- function(fits, data, rank, arguments) {
  Map(function(fit, more) {
    if (inherits(fit, "error")) {
      return(fit)
    }
    tryCatch(
      do.call(extend, c(list(fit, data, rank = rank, intercept = FALSE), more)),
      lowtensor_error = function(error) if (grepl("diverged", error$message)) error else stop(error)
    )
  }, fits, arguments)
}

#' One replicate of a setting: each method's relative error every 2,000 steps
#' @param p,rank,sigma Numbers: the setting.
race <- function(p, rank, sigma) {
  truth <- paper_truth(p, rank)$coefficient
  draw <- gaussian_stream(truth)
  arguments <- entrants(p, rank, sigma)
  fits <- vector("list", length(arguments))
  for (size in block_sizes(paper_start(p, rank, sigma))) {
    fits <- advance(fits, draw(size, sigma), rank, arguments)
  }
  points <- rep(list(core$current_iterate(fits[[1]])), 2)
  error <- function(point) {
    if (is.null(point)) Inf else sqrt(sum((core$expand_tucker(point) - truth)^2) / sum(truth^2))
  }
  rows <- NULL
  for (t in seq(0, 20000, by = 500)) {
    if (t > 0) {
      data <- draw(500, sigma)
      fits <- advance(fits, data, rank, arguments)
      points <- Map(riemannian_descent, points, list(data), steps)
    }
    if (t %% 2000 != 0) next
    estimates <- c(
      points,
      lapply(fits[1:4], function(fit) if (!inherits(fit, "error")) core$current_iterate(fit)),
      lapply(fits[5:6], core$inference_state, variance = FALSE)
    )
    rows <- rbind(rows, data.frame(
      p, rank, sigma, method,
      step_size = c(rep(steps, 3), NA, NA), t, error = vapply(estimates, error, numeric(1))
    ))
  }
  rows
}

set.seed(1)
settings <- list(c(20, 3, 1), c(20, 3, 3), c(30, 4, 1))
save_result("online-figure-1", do.call(rbind, lapply(settings, function(setting) {
  runs <- replicate(replicates(3), race(setting[1], setting[2], setting[3]), simplify = FALSE)
  errors <- vapply(runs, `[[`, numeric(nrow(runs[[1]])), "error")
  transform(runs[[1]],
    error = rowMeans(errors), diverged = rowSums(errors == Inf),
    replicates = length(runs)
  )
})))
