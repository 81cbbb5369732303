# Tucker algebra in plain R.

reference_unfold <- function(x, mode) {
  if (mode > 1) x <- aperm(x, c(mode, seq_along(dim(x))[-mode]))
  dim(x) <- c(dim(x)[1], length(x) / dim(x)[1])
  x
}

# The Kronecker product in the order of a column-major array.
reference_kronecker <- function(matrices) {
  Reduce(function(inner, outer) {
    rows <- seq_len(nrow(inner) * nrow(outer)) - 1L
    cols <- seq_len(ncol(inner) * ncol(outer)) - 1L
    inner[rows %% nrow(inner) + 1L, cols %% ncol(inner) + 1L, drop = FALSE] *
      outer[rows %/% nrow(inner) + 1L, cols %/% ncol(inner) + 1L, drop = FALSE]
  }, matrices)
}

reference_expand <- function(core, factors) {
  full <- tcrossprod(factors[[1]] %*% reference_unfold(core, 1), reference_kronecker(factors[-1]))
  array(full, vapply(factors, nrow, integer(1)))
}

# A random shape, and a rank that is possible for it.
random_tucker_shape <- function(order = sample(2:4, 1), lengths = 2:7) {
  dim <- sample(lengths, order, replace = TRUE)
  repeat {
    rank <- vapply(pmin(dim, 3L), sample.int, integer(1), size = 1)
    if (all(rank^2 <= prod(rank))) {
      return(list(dim = dim, rank = rank))
    }
  }
}
