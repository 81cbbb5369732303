# The offline fit of a given Tucker rank in plain R, by alternating generalised linear models.
reference_offline <- function(x, y, start, family = stats::gaussian(), covariates = NULL,
                              sweeps = 25) {
  x <- matrix(x, ncol = length(y))
  core <- start$core
  factors <- start$factors
  dim <- vapply(factors, nrow, integer(1))
  scalars <- cbind(rep(1, length(y)), covariates)
  for (sweep in seq_len(sweeps)) {
    for (k in seq_along(dim)) {
      others <- reference_kronecker(factors[-k]) %*% t(reference_unfold(core, k))
      places <- reference_unfold(array(seq_len(prod(dim)), dim), k)
      slices <- lapply(seq_len(dim[k]), function(i) crossprod(x[places[i, ], ], others))
      design <- do.call(cbind, slices)
      solved <- stats::glm.fit(cbind(scalars, design), y, family = family)$coefficients
      factors[[k]] <- t(matrix(solved[-seq_len(ncol(scalars))], ncol = dim[k]))
    }
    design <- crossprod(x, reference_kronecker(factors))
    solved <- stats::glm.fit(cbind(scalars, design), y, family = family)$coefficients
    core[] <- solved[-seq_len(ncol(scalars))]
  }
  scalars <- unname(solved[seq_len(ncol(scalars))])
  list(coefficient = reference_expand(core, factors), scalars = scalars)
}

# Feeds a stream to a fit in batches that end at the given counts.
fit_in_batches <- function(x, y, ends, ...) {
  dim <- utils::head(dim(x), -1)
  dim(x) <- c(prod(dim), length(y))
  ends <- unique(c(ends[ends < length(y)], length(y)))
  fit <- NULL
  for (i in seq_along(ends)) {
    rows <- (c(0, ends)[i] + 1):ends[i]
    batch <- x[, rows, drop = FALSE]
    dim(batch) <- c(dim, length(rows))
    fit <- if (i == 1) online_tucker(batch, y[rows], ...) else update(fit, batch, y[rows])
  }
  fit
}
