#' Simulate a Tucker regression
#'
#' Draws a coefficient array of low Tucker rank, Gaussian covariate arrays and their responses.
#' The core is Gaussian, scaled so that the smallest singular value of its unfoldings is `signal`,
#' and each factor is a uniformly random matrix with orthonormal columns.
#'
#' @param dim Whole numbers: the shape of one covariate array, of order 2 or more.
#' @param rank Whole numbers: the rank of each mode, or one rank for all.
#' @param n Whole number: how many observations to draw.
#' @param signal Number: the strength of the weakest component. Zero gives a zero coefficient.
#' @param sigma Number: the standard deviation of the noise, for the gaussian family.
#' @param correlation Number between -1 and 1. Entries of a covariate array have variance 1, and
#'   along each mode those `h` apart have correlation `correlation^h`.
#' @param family `gaussian()`, `binomial()` or `poisson()`, or its name. For the last two, choose a
#'   `signal` well below 1, or the responses will be extreme.
#' @param intercept Number, added to the linear predictor.
#' @param coefficient Array of shape `dim` to use instead of drawing one, as when a stream goes on.
#'   Then `dim` may be left out, and `rank` and `signal` are not used.
#' @return A list of `x` (array of shape `c(dim, n)`), `y` (`n` responses) and `coefficient` (array
#'   of shape `dim`); and, if the coefficient was drawn, its `core` and list of `factors`.
#' @examples
#' set.seed(1)
#' first <- simulate_tucker(c(6, 5, 4), rank = 2, n = 100)
#' later <- simulate_tucker(n = 50, coefficient = first$coefficient)
#' dim(later$x)
#' @export
simulate_tucker <- function(dim = base::dim(coefficient), rank = NULL, n, signal = 2, sigma = 1,
                            correlation = 0, family = "gaussian", intercept = 0,
                            coefficient = NULL) {
  if (!is.null(coefficient)) coefficient <- as_plain_array(coefficient)
  dim <- check_count(dim, size = NULL)
  if (length(dim) < 2) abort_argument("dim", "two or more whole numbers", dim)
  n <- check_count(if (!missing(n)) n, min = 0, arg = "n")
  sigma <- check_number(sigma, min = 0)
  correlation <- check_number(correlation, -1, 1, open = TRUE)
  intercept <- check_number(intercept)
  family <- families[[family_name(family)]]
  check_memory(8 * prod(dim) * (n * (1 + 2 * (correlation != 0)) + 1), "The simulated stream")

  truth <- if (is.null(coefficient)) {
    draw_tucker(dim, check_tucker_rank(rank, dim), check_number(signal, min = 0))
  } else if (identical(base::dim(coefficient), dim)) {
    list(coefficient = check_finite(coefficient))
  } else {
    abort_argument("coefficient", paste("an array of shape", format_shape(dim)), coefficient)
  }
  x <- draw_covariates(dim, n, correlation)
  predictor <- intercept + drop(crossprod(x, as.vector(truth$coefficient)))
  dim(x) <- c(dim, n)
  y <- family$draw(family$mean(predictor), sigma)
  c(list(x = x, y = y), truth)
}

#' Draw a tensor of a given Tucker rank
#' @param dim,rank Integer vectors, one value for each mode.
#' @param signal Number: the smallest singular value of its unfoldings.
#' @noRd
draw_tucker <- function(dim, rank, signal) {
  core <- array(stats::rnorm(prod(rank)), rank)
  weakest <- min(vapply(seq_along(rank), function(k) min(svd(core_unfold(core, k))$d), numeric(1)))
  factors <- Map(function(p, r) qr.Q(qr(matrix(stats::rnorm(p * r), p))), dim, rank)
  parts <- list(core = core * (signal / weakest), factors = factors)
  c(list(coefficient = expand_tucker(parts)), parts)
}

#' Draw Gaussian arrays that are autoregressive along each mode, one in each column
#' @param dim Integer vector: the shape of one.
#' @param n Whole number: how many.
#' @param correlation Number: that of neighbours.
#' @noRd
draw_covariates <- function(dim, n, correlation) {
  x <- stats::rnorm(prod(dim) * n)
  for (mode in seq_along(dim)[correlation != 0]) {
    dim(x) <- c(prod(dim[seq_len(mode - 1)]), dim[mode], prod(dim[-seq_len(mode)]) * n)
    for (i in seq_len(dim[mode])[-1]) {
      x[, i, ] <- correlation * x[, i - 1, ] + sqrt(1 - correlation^2) * x[, i, ]
    }
  }
  dim(x) <- c(prod(dim), n)
  x
}
