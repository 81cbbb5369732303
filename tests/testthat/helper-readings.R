# The derivatives of every entry of a Tucker tensor in its core and factors, one column for each.
reference_jacobian <- function(core, factors) {
  unit <- function(like, at) replace(0 * like, at, 1)
  in_core <- lapply(seq_along(core), function(at) reference_expand(unit(core, at), factors))
  in_factors <- lapply(seq_along(factors), function(k) {
    lapply(seq_along(factors[[k]]), function(at) {
      reference_expand(core, replace(factors, k, list(unit(factors[[k]], at))))
    })
  })
  matrix(unlist(c(in_core, in_factors)), prod(vapply(factors, nrow, integer(1))))
}

# A fit to simulated data with labelled modes, and that data.
labelled_stream <- function(n = 600, ...) {
  data <- simulate_tucker(c(5, 4, 3), 2, n, intercept = 1)
  dimnames(data$x) <- list(site = letters[1:5], gas = LETTERS[1:4], lag = NULL, NULL)
  c(data, list(fit = online_tucker(data$x, data$y, ...)))
}

share_covered <- function(low, high, truth) {
  mean(low <= truth & truth <= high)
}
