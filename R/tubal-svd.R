#' The t-SVD and the pseudo-inverse
#'
#' The t-SVD writes `x` as `u * s * v'` under the t-product. The lateral slices of `u` and of `v`
#' are orthonormal, and each frontal slice of `s` is diagonal. A real array has real factors. Cut
#' at a given rank, the product is the nearest array of that tubal rank.
#'
#' @param x Real or complex `n1 x n2 x n3` array, with no missing values. A matrix has `n3 = 1`.
#' @param rank Whole number, at most `min(n1, n2)`: the components to keep. `NULL` keeps those that
#'   are not zero (and at least one), which gives the compact t-SVD.
#' @param full Flag: give the full t-SVD, in which `u` and `v` are square?
#' @param tol Number: singular values up to `tol` times the largest count as zero. `NULL` stands
#'   for `max(n1 * n3, n2 * n3, 100)` times the machine's precision.
#' @return `tubal_svd()` gives a list. With `k` components kept:
#'   * `u`: `n1 x k x n3`, or `n1 x n1 x n3` if `full`.
#'   * `s`: `k x k x n3`, or `n1 x n2 x n3` if `full`.
#'   * `v`: `n2 x k x n3`, or `n2 x n2 x n3` if `full`.
#'   * `values`: `k x n3`, the singular values of each frontal slice of the Fourier transform.
#'
#'   `tubal_pinv()` gives the Moore-Penrose inverse of `x`, cut to `rank`: an `n2 x n1 x n3` array.
#' @references Kilmer and Martin, *Factorization Strategies for Third-Order Tensors*.
#' @family t-product algebra
#' @examples
#' x <- simulate_tubal(c(8, 6, 4), rank = 2)
#' parts <- tubal_svd(x)
#' dim(parts$u)
#' all.equal(tubal_product(parts$u, parts$s, tubal_transpose(parts$v)), x)
#' all.equal(tubal_product(x, tubal_pinv(x), x), x)
#' @export
tubal_svd <- function(x, rank = NULL, full = FALSE, tol = NULL) {
  x <- as_tubal(x)
  if (check_flag(full) && !is.null(rank)) {
    abort_input("Give {.arg rank} for a truncated t-SVD or {.code full = TRUE}, not both.")
  }
  form <- if (full) "full" else if (is.null(rank)) "compact" else "truncated"
  parts <- decompose_tubal(x, form, rank, tol)
  dimnames(parts$u) <- join_dimnames(mode_labels(x, 1), list(NULL), mode_labels(x, 3))
  dimnames(parts$v) <- join_dimnames(mode_labels(x, 2), list(NULL), mode_labels(x, 3))
  parts$values <- parts$values[seq_len(min(dim(parts$s)[1:2])), , drop = FALSE]
  parts[c("u", "s", "v", "values")]
}

#' @rdname tubal_svd
#' @export
tubal_pinv <- function(x, rank = NULL, tol = NULL) {
  x <- as_tubal(x)
  inverse <- decompose_tubal(x, "inverse", rank, tol)$inverse
  dimnames(inverse) <- dimnames(x)[c(2, 1, 3)]
  inverse
}

#' Decompose each slice of an array's Fourier transform
#' @param x Array from `as_tubal()`.
#' @param form String: what to compute, as for `core_tubal_svd()`.
#' @param rank,tol As for `tubal_svd()`.
#' @return The core's list, with `counted`: a logical matrix that marks the non-zero `values`.
#' @noRd
decompose_tubal <- function(x, form, rank = NULL, tol = NULL) {
  sides <- as.double(dim(x)[1:2])
  rank <- if (is.null(rank)) min(sides) else check_count(rank, max = min(sides))
  if (is.null(tol)) tol <- max(sides * dim(x)[3], 100) * .Machine$double.eps
  tol <- check_number(tol, 0, 1, open = c(FALSE, TRUE))
  factors <- dim(x)[3] * if (form == "full") sum(sides^2) else rank * sum(sides)
  check_memory(value_bytes(x) * (2 * length(x) + 3 * factors), "This t-SVD")
  progress <- new_progress("Decomposing")
  parts <- call_core(core_tubal_svd(x, form, rank, tol, resolve_threads(), progress))
  parts$counted <- parts$values > tol * max(parts$values)
  parts
}
