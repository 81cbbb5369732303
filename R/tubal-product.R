#' The t-product, its transpose and its identity
#'
#' The t-product treats an `n1 x n2 x n3` array as an `n1 x n2` matrix of tubes, and multiplies
#' tubes by circular convolution. It equals `fold(bcirc(x) %*% unfold(y))`, and is computed as one
#' matrix product for each frequency of the tubes.
#'
#' The transpose conjugates and transposes each frontal slice, and reverses the order of all but
#' the first. The identity has an identity matrix as its first frontal slice, and zeros behind it.
#'
#' @param x Real or complex `n1 x n2 x n3` array, with no missing values. A matrix has `n3 = 1`.
#' @param y Real or complex `n2 x n4 x n3` array.
#' @param ... More arrays to multiply on the right, unnamed.
#' @param n,n3 Whole numbers: the identity's side, and the length of its tubes.
#' @return An array of order 3: `n1 x n4 x n3` for the product, `n2 x n1 x n3` for the transpose
#'   and `n x n x n3` for the identity. It is real if the inputs are.
#' @references Kilmer and Martin, *Factorization Strategies for Third-Order Tensors*.
#' @family t-product algebra
#' @examples
#' x <- array(rnorm(24), c(2, 3, 4))
#' dim(tubal_product(x, tubal_transpose(x)))
#' all.equal(tubal_product(x, tubal_identity(3, 4)), x)
#' @export
tubal_product <- function(x, y, ...) {
  if (any(nzchar(...names()))) check_no_dots(...)
  x <- as_tubal(x)
  y <- as_tubal(y)
  if (ncol(x) != nrow(y) || dim(x)[3] != dim(y)[3]) {
    abort_input(
      "A {format_shape(dim(x))} array must be multiplied by one with {ncol(x)} row{?s} and tubes",
      "of length {dim(x)[3]}, but {.arg y} is {format_shape(dim(y))}."
    )
  }
  if (is.complex(x) != is.complex(y)) storage.mode(x) <- storage.mode(y) <- "complex"
  size <- as.double(nrow(x)) * ncol(y) * dim(x)[3]
  check_memory(value_bytes(x) * (length(x) + length(y) + 2 * size), "This t-product")
  product <- call_core(core_tubal_product(x, y, resolve_threads()))
  dimnames(product) <- join_dimnames(mode_labels(x, 1), mode_labels(y, 2), mode_labels(x, 3))
  if (...length() > 0) tubal_product(product, ...) else product
}

#' @rdname tubal_product
#' @export
tubal_transpose <- function(x) {
  x <- as_tubal(x)
  depth <- dim(x)[3]
  transposed <- aperm(x, c(2, 1, 3))[, , c(1, rev(seq_len(depth)[-1])), drop = FALSE]
  dimnames(transposed) <- dimnames(x)[c(2, 1, 3)]
  if (is.complex(x)) Conj(transposed) else transposed
}

#' @rdname tubal_product
#' @export
tubal_identity <- function(n, n3 = 1) {
  n <- check_count(n)
  n3 <- check_count(n3)
  check_memory(8 * n * n * n3, "This identity")
  identity <- array(0, c(n, n, n3))
  identity[cbind(seq_len(n), seq_len(n), 1)] <- 1
  identity
}

#' Check an operand of the t-product algebra
#' @param x Any object.
#' @param arg String: the argument's name.
#' @return A finite double or complex array of order 3.
#' @noRd
as_tubal <- function(x, arg = deparse(substitute(x))) {
  force(arg)
  x <- as_plain_array(x, allow_complex = TRUE, arg)
  if (!length(dim(x)) %in% 2:3 || length(x) == 0) {
    abort_argument(arg, "a matrix or an array of order 3, with at least one entry", x)
  }
  check_finite(x, arg = arg)
  if (is.matrix(x)) x <- array(x, c(dim(x), 1), join_dimnames(dimnames(x), list(NULL)))
  if (!is.complex(x) && !is.double(x)) storage.mode(x) <- "double"
  x
}

#' The bytes that each value of an array takes
#' @param x Double or complex array.
#' @noRd
value_bytes <- function(x) {
  if (is.complex(x)) 16 else 8
}

#' One mode's part of an array's dimnames, as a list of length one
#' @param x Array.
#' @param mode Whole number.
#' @noRd
mode_labels <- function(x, mode) {
  if (is.null(dimnames(x))) list(NULL) else dimnames(x)[mode]
}

#' Join parts of dimnames, or give `NULL` if they say nothing
#' @param ... Lists.
#' @noRd
join_dimnames <- function(...) {
  joined <- c(...)
  if (any(lengths(joined) > 0, nzchar(names(joined)))) joined
}
