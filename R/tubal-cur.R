#' The t-CUR decomposition
#'
#' Describes an array by some of its own slices: the lateral slices `C = x[, cols, ]`, the
#' horizontal slices `R = x[rows, , ]` and their intersection `U = x[rows, cols, ]`. If `U` has the
#' multi-rank of `x`, then `x` equals the t-product of `C`, the pseudo-inverse of `U`, and `R`.
#'
#' @param x For `tubal_cur()`, a real or complex `n1 x n2 x n3` array with no missing values, or
#'   an ITCURTC fit from [tubal_complete()]. For the methods, its result.
#' @param rows,cols The horizontal and lateral slices: positions, logical vectors or names. A repeat
#'   counts once. `NULL` draws, uniformly, as many as [tccs_bounds()] gives for Theorem 3 at
#'   coherence 1.
#' @param rank Whole number: the tubal rank to which `U` is cut before it is inverted, which
#'   steadies the result on noisy data. `NULL` cuts nothing.
#' @param ... Not used.
#' @return A list of class `tubal_cur`, with `C`, `U`, `R`, `rows`, `cols` and `rank`. `as.array()`
#'   multiplies it out.
#' @references Su, You, Cai and Huang, *Guaranteed Sampling Flexibility for Low-tubal-rank Tensor
#'   Completion*, Theorem 3.
#' @family t-product algebra
#' @examples
#' x <- simulate_tubal(c(30, 20, 4), rank = 2)
#' parts <- tubal_cur(x, rows = 1:5, cols = 1:5)
#' parts
#' all.equal(as.array(parts), x)
#' @export
tubal_cur <- function(x, rows = NULL, cols = NULL, rank = NULL) {
  if (inherits(x, "tubal_fit")) {
    if (length(c(rows, cols, rank)) > 0) abort_input("A fit has its own cross and rank.")
    return(fit_cur(x))
  }
  x <- as_tubal(x)
  if (!is.null(rank)) rank <- check_tubal_rank(rank, dim(x))
  if (is.null(rows) || is.null(cols)) {
    drawn_for <- if (is.null(rank)) max(tubal_rank(x), 1) else rank
    counts <- pmin(cur_slices(dim(x), rep(drawn_for, dim(x)[3]), 1, 2), dim(x)[1:2])
    if (is.null(rows)) rows <- sample.int(nrow(x), counts[1])
    if (is.null(cols)) cols <- sample.int(ncol(x), counts[2])
  }
  rows <- check_slices(rows, nrow(x), rownames(x), "rows")
  cols <- check_slices(cols, ncol(x), colnames(x), "cols")
  if (!is.null(rank)) check_tubal_rank(rank, c(length(rows), length(cols)))
  structure(
    list(
      C = x[, cols, , drop = FALSE], U = x[rows, cols, , drop = FALSE],
      R = x[rows, , , drop = FALSE], rows = rows, cols = cols, rank = rank
    ),
    class = "tubal_cur"
  )
}

#' @rdname tubal_cur
#' @export
as.array.tubal_cur <- function(x, ...) {
  check_no_dots(...)
  tubal_product(x$C, tubal_pinv(x$U, x$rank), x$R)
}

#' @rdname tubal_cur
#' @export
print.tubal_cur <- function(x, ...) {
  shape <- c(nrow(x$C), dim(x$R)[2:3])
  print_fields(
    paste("A t-CUR decomposition of a", format_shape(shape), "array"),
    c(lapply(x[c("C", "U", "R")], function(part) format_shape(dim(part))), Rank = x$rank)
  )
  invisible(x)
}
