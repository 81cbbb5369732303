#' Tubal rank, norms, condition number and coherence
#'
#' These describe the frontal slices of the Fourier transform of `x` along its tubes.
#'
#' * The multi-rank lists the slices' ranks, and the tubal rank is the largest of them.
#' * The Frobenius norm is the root of the sum of squares. The spectral norm is the largest
#'   singular value of any slice. The nuclear norm is the sum of them all, divided by `n3`.
#' * The condition number is the largest singular value over the smallest that is not zero.
#' * The coherence is the least `mu` for which every row of every slice's left singular vectors
#'   has squared norm at most `mu * rank / n1`, and likewise on the right. It is at least 1, and a
#'   low one means that no few slices carry a component, so that sampling can find it.
#'
#' @inheritParams tubal_svd
#' @param multi Flag: give the multi-rank?
#' @param type String: `"frobenius"`, `"spectral"` or `"nuclear"`.
#' @param rank Whole number: measure the best approximation of this tubal rank. `NULL` measures `x`.
#' @return A number, or `n3` whole numbers for the multi-rank. An array of zeros has rank 0, and
#'   its condition number and coherence are `NA`.
#' @references Su, You, Cai and Huang, *Guaranteed Sampling Flexibility for Low-tubal-rank Tensor
#'   Completion*, section 2.
#' @family t-product algebra
#' @examples
#' x <- simulate_tubal(c(20, 15, 6), rank = 3)
#' tubal_rank(x)
#' tubal_rank(x, multi = TRUE)
#' tubal_norm(x, "nuclear")
#' tubal_condition(x)
#' tubal_coherence(x)
#' @export
tubal_rank <- function(x, multi = FALSE, tol = NULL) {
  multi <- check_flag(multi)
  ranks <- as.integer(colSums(decompose_tubal(as_tubal(x), "values", tol = tol)$counted))
  if (multi) ranks else max(ranks)
}

#' @rdname tubal_rank
#' @export
tubal_norm <- function(x, type = c("frobenius", "spectral", "nuclear")) {
  type <- check_choice(type)
  x <- as_tubal(x)
  switch(type,
    frobenius = norm(matrix(if (is.complex(x)) Mod(x) else x, nrow(x)), "F"),
    spectral = max(decompose_tubal(x, "values", rank = 1)$values),
    nuclear = sum(decompose_tubal(x, "values")$values) / dim(x)[3]
  )
}

#' @rdname tubal_rank
#' @export
tubal_condition <- function(x, rank = NULL, tol = NULL) {
  parts <- decompose_tubal(as_tubal(x), "values", rank, tol)
  if (any(parts$counted)) max(parts$values) / min(parts$values[parts$counted]) else NA_real_
}

#' @rdname tubal_rank
#' @export
tubal_coherence <- function(x, rank = NULL, tol = NULL) {
  parts <- decompose_tubal(as_tubal(x), "coherence", rank, tol)
  if (any(parts$counted)) parts$coherence else NA_real_
}
