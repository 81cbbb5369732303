#' Tucker decomposition
#'
#' Approximates an array by a small core multiplied along each mode by a matrix with orthonormal
#' columns.
#'
#' @param x Numeric array of order 2 or more, with no missing value.
#' @param rank Whole numbers: the rank of each mode, or one rank for all. No rank can be above its
#'   mode's length, or above the product of the other ranks.
#' @param method `"hosvd"` takes the leading singular vectors of each unfolding. `"hooi"` starts
#'   there and lowers the squared error by higher-order orthogonal iteration, to a local minimum.
#' @param max_iterations Whole number: the most sweeps over the modes. Reaching it warns.
#' @param tolerance Number: the iteration stops when a sweep raises the squared norm of the core by
#'   less than this share.
#' @param threads Whole number, or `NULL` for the default (see [lowtensor-package]).
#' @param ... Not used.
#' @return A list of class `tucker_decomposition`:
#'   * `core`: array of shape `rank`.
#'   * `factors`: list of `dim(x)[k]` x `rank[k]` matrices, with rows named as in `x`.
#'   * `relative_error`: the norm of `x` minus its approximation, over that of `x`.
#'   * `method`, `iterations` and `converged`.
#'
#'   `as.array()` gives the approximation, in the shape of `x`.
#' @references De Lathauwer, De Moor and Vandewalle, *A Multilinear Singular Value Decomposition*,
#'   and *On the Best Rank-1 and Rank-(R1, R2, ..., RN) Approximation of Higher-Order Tensors*.
#' @examples
#' parts <- tucker_decompose(iris3, rank = c(3, 2, 2))
#' parts
#' parts$factors[[2]]
#' range(as.array(parts) - iris3)
#' @export
tucker_decompose <- function(x, rank, method = c("hooi", "hosvd"), max_iterations = 200,
                             tolerance = 1e-10, threads = NULL) {
  x <- as_plain_array(x)
  if (length(dim(x)) < 2 || length(x) == 0) {
    abort_argument("x", "an array of order 2 or more, with at least one entry", x)
  }
  check_finite(x)
  rank <- check_tucker_rank(if (!missing(rank)) rank, dim(x))
  method <- check_choice(method)
  sweeps <- check_count(max_iterations) * (method == "hooi")
  tolerance <- check_number(tolerance, min = 0)
  parts <- call_core(core_tucker_decompose(x, rank, sweeps, tolerance, resolve_threads(threads)))
  if (!parts$converged) {
    warn_user("The iteration had not converged after {sweeps} sweep{?s}; raise `max_iterations`.")
  }
  for (mode in seq_along(rank)) rownames(parts$factors[[mode]]) <- dimnames(x)[[mode]]
  names(parts$factors) <- names(dimnames(x))
  error <- sqrt(sum((x - expand_tucker(parts))^2))
  parts$relative_error <- if (error > 0) error / sqrt(sum(as.double(x)^2)) else 0
  parts$method <- method
  structure(parts, class = "tucker_decomposition")
}

#' @rdname tucker_decompose
#' @export
as.array.tucker_decomposition <- function(x, ...) {
  check_no_dots(...)
  labels <- lapply(x$factors, rownames)
  expand_tucker(x, if (any(lengths(labels) > 0, !is.null(names(labels)))) labels)
}

#' @export
print.tucker_decomposition <- function(x, ...) {
  print_fields(paste("Tucker decomposition by", toupper(x$method)), list(
    Shape = format_shape(vapply(x$factors, nrow, integer(1))),
    Rank = format_shape(dim(x$core)),
    `Relative error` = format(x$relative_error, digits = 3),
    Sweeps = if (x$method == "hooi") paste0(x$iterations, if (!x$converged) " (not converged)")
  ))
  invisible(x)
}

#' The full array of a core and its factors
#' @param parts List with `core` (array) and `factors` (list of matrices).
#' @param dimnames List or `NULL`: the result's.
#' @noRd
expand_tucker <- function(parts, dimnames = NULL) {
  check_memory(8 * prod(vapply(parts$factors, NROW, numeric(1))), "The full array")
  full <- call_core(core_tucker_expand(parts, resolve_threads()))
  dimnames(full) <- dimnames
  full
}
