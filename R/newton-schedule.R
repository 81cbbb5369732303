# The counts at which the default method does its work.

refits_per_doubling <- 6

#' The bytes of one observation
#' @param fit A fit.
#' @noRd
row_bytes <- function(fit) {
  array <- if (fit$kind == "dense") 8 * prod(fit$dim) else 8 * length(fit$dim) + 16
  array + 8 * length(fit$scalar_names) + 16
}

#' How many rows a fit may hold
#' @param fit A fit.
#' @noRd
row_capacity <- function(fit) {
  bytes <- row_bytes(fit)
  least <- if (fit$kind == "dense") min(max(2^20 %/% bytes, 16), 128) else 600 * sum(fit$dim)
  room <- floor(fit$control$memory / bytes)
  # So few rows that they could not even fit one component are not worth their memory.
  if (room < sum(fit$dim) / 2) least else max(room, least)
}

#' The first count above `n`, or the last up to it, on a geometric grid
#' @param n Number.
#' @param steps Whole number: how many there are for each doubling.
#' @param above Flag.
#' @noRd
grid_count <- function(n, steps, above) {
  near <- ceiling(2^((floor(steps * log2(max(n, 1))) + -1:2) / steps) - 1e-6)
  if (above) min(near[near > n]) else max(near[near <= n], 0)
}

#' The next count at which points are refitted or moved
#'
#' Rows are refitted at each doubling from `chain_start()`, and each of those refits starts from the
#' one before. Those in between start from it too, so a call can pass over all but its last.
#' @param fit A fit.
#' @param end Number: the count at the end of the present block.
#' @noRd
next_event <- function(fit, end) {
  state <- fit$state
  if (!is.null(state$moments)) {
    return(grid_count(state$seen, refits_per_doubling, above = TRUE))
  }
  if (is.null(state$rows)) {
    return(min(join_field(state$points, "until")))
  }
  capacity <- row_capacity(fit)
  # Beyond the capacity, `finish_newton()` refits at the end of the call.
  latest <- if (end <= capacity || !is.null(fit$track)) {
    grid_count(end, if (end < sum(fit$dim)) 1 else refits_per_doubling, above = FALSE)
  }
  chain <- grid_count(max(state$seen, chain_start(fit)), 1, above = TRUE)
  # A first call's observations have no one-step-ahead errors, unless a rough fit comes before.
  rough <- if (is.null(state$points) && chain > end && end > 2 * sum(fit$dim)) ceiling(end / 2)
  events <- c(chain, capacity, latest)
  event <- min(events[events > state$seen])
  if (isTRUE(rough > state$seen && rough < event)) structure(rough, rough = TRUE) else event
}

#' The count after which a refit is a better start than a fresh one
#' @param fit A fit.
#' @noRd
chain_start <- function(fit) {
  8 * tucker_parameters(fit$dim, first_rank(fit))
}

#' The rank at which a stream starts
#' @param fit A fit.
#' @noRd
first_rank <- function(fit) {
  if (fit$automatic) rep(1L, length(fit$dim)) else fit$rank
}
