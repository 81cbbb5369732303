# The default method. Its state holds:
#   seen      the number of observations
#   frame     see newton-frame.R; absent until there is an observation
#   points    `main`, and perhaps `guard` and `rival` (newton-rivals.R)
#   pending   blocks that are not yet in the points' sums, and their count, `waiting`
#   rows      the other blocks, while they are held; or `moments`; or neither, and points are tracks
#   base      the raw model from which a refit of rows starts
#   closed    how many clusters are closed
#   drift     see `measure_drift()`;  recent  see `keep_recent()`
#
# Points are refitted or moved only at counts that do not depend on how the stream is cut. In
# between, observations add to their sums, and reading the fit takes one step from those.

# Refits for each doubling of the count.
refits_per_doubling <- 6
most_moment_entries <- 2000

#' The state of a fit that has seen nothing
#' @param fit A fit with no state.
#' @noRd
start_newton <- function(fit) {
  width <- prod(fit$rank) + sum(as.double(fit$dim) * fit$rank) + length(fit$scalar_names)
  arrays <- if (fit$kind == "dense") 24 * prod(fit$dim) else 0
  check_memory(8 * (12 * width^2 + 4 * sum(as.double(fit$dim)^2) + arrays), "This fit")
  list(seen = 0, waiting = 0, closed = 0, rows = list(), pending = list())
}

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

#' Add a block of observations
#' @param fit A fit.
#' @param block A block.
#' @noRd
advance_newton <- function(fit, block) {
  if (any(block$cluster <= fit$state$closed)) {
    abort_input(
      "The cluster of observation {which.min(block$cluster)} came back after the fit had closed it",
      "for lack of room. Raise {.arg memory}, or keep each cluster's observations closer together."
    )
  }
  start <- fit$state$seen
  count <- length(block$y)
  progress <- if (count > 1) new_progress("Fitting") else identity
  for (part in if (block$kind == "source") read_ahead(fit, block) else list(block)) {
    end <- fit$state$seen + length(part$y)
    while (fit$state$seen < end) {
      event <- next_event(fit, start + count)
      rows <- seq.int(fit$state$seen + 1, min(event, end)) - (end - length(part$y))
      fit$state <- hold_rows(fit$state, subset_block(part, rows))
      if (fit$state$seen == event) fit <- reach_event(fit, isTRUE(attr(event, "rough")))
      progress((fit$state$seen - start) / count)
    }
  }
  if (is.null(block$unchecked) && may_wait(fit, count)) fit else add_pending(fit)
}

#' A source block as a list of blocks, with those that the fit has room for read into memory
#' @param fit A fit.
#' @param block A source block.
#' @noRd
read_ahead <- function(fit, block) {
  count <- length(block$y)
  room <- if (is.null(fit$state$rows)) 0 else max(row_capacity(fit) - fit$state$seen, 0)
  if (count * row_bytes(fit) <= min(fit$control$memory, 2^30)) room <- count
  held <- seq_len(count) <= room
  c(
    if (any(held)) fetch_source(subset_block(block, which(held))),
    if (!all(held)) list(subset_block(block, which(!held)))
  )
}

#' A state with one more block pending
#' @param state A state.
#' @param block A block.
#' @noRd
hold_rows <- function(state, block) {
  state$pending <- c(state$pending, list(block))
  state$waiting <- state$waiting + length(block$y)
  state$seen <- state$seen + length(block$y)
  state
}

#' May the pending blocks wait? Adding them copies the sums, which a few rows do not repay.
#' @param fit A fit.
#' @param count Number: the observations that the present call brought.
#' @noRd
may_wait <- function(fit, count) {
  state <- fit$state
  bytes <- state$waiting * row_bytes(fit)
  moments <- 16 * length(state$moments$products)
  few <- count < 8 && state$waiting < 32 && bytes < chunk_bytes
  small <- few || bytes < (moments + 16 * length(state$points$main$sums$gram)) / 8
  small && (!is.null(state$rows) || bytes + moments <= fit$control$memory)
}

#' Add the pending blocks to the points' sums
#' @param fit A fit.
#' @param lasting Flag: will the fit be kept, and not only read?
#' @noRd
add_pending <- function(fit, lasting = TRUE) {
  state <- fit$state
  if (state$waiting == 0) {
    return(fit)
  }
  if (!is.null(state$points)) state <- sum_pending(state, new_context(fit), lasting)
  if (!is.null(state$rows) && lasting) {
    small <- length(state$pending) > 4 && !"source" %in% join_field(state$pending, "kind")
    state$rows <- c(state$rows, if (small) list(bind_blocks(state$pending, fit$dim)) else state$pending)
  }
  state[c("pending", "waiting")] <- list(list(), 0)
  fit$state <- state
  fit
}

#' The pass over the pending blocks, which also records their one-step-ahead errors
#' @param state A state with points.
#' @param context A context.
#' @param lasting Flag, as for `add_pending()`.
#' @noRd
sum_pending <- function(state, context, lasting) {
  # The residual tensor of entries is a list of them, which stays as it was at the last refit.
  fixed <- if (context$kind == "entries") c("residual", "index")
  total <- lapply(state$points, function(point) point$sums[!names(point$sums) %in% fixed])
  total$errors <- list()
  if (lasting) total$moments <- state$moments
  total <- pass_over(state$pending, total, lapply(state$points, `[[`, "model"), context)
  tidy_pages <- function(sums) {
    if (length(sums$pages) > 32) close_clusters(sums, state$closed) else sums
  }
  for (name in names(state$points)) {
    point <- state$points[[name]]
    point$sums[names(total[[name]])] <- total[[name]]
    point$sums <- tidy_pages(point$sums)
    point[c("used", "fresh")] <- list(point$used + state$waiting, point$fresh + state$waiting)
    state$points[[name]] <- point
  }
  if (!is.null(total$moments)) state$moments <- tidy_pages(total$moments)
  errors <- last_values(unlist(total$errors))
  y <- last_values(join_field(state$pending, "y"))
  state$recent <- keep_recent(state$recent, y - errors, errors)
  state
}

#' End a call: give up rows that there is no room for, and let go of the caller's data
#' @param fit A fit.
#' @noRd
finish_newton <- function(fit) {
  if (!is.null(fit$state$rows) && fit$state$seen > row_capacity(fit)) {
    fit <- add_pending(fit)
    if (fit$state$points$main$fresh > 0) fit <- refit_past(fit)
    fit <- release_rows(fit)
  }
  state <- fit$state
  if (length(state$pending) > 0) state$pending <- own_tail(state$pending, fit$dim)
  if (length(state$pending) >= 64) state$pending <- list(bind_blocks(state$pending, fit$dim))
  if (length(state$rows) > 0) state$rows <- own_tail(state$rows, fit$dim)
  fit$state <- state
  if (!is.null(state$points)) fit$rank <- dim(shown_point(state$points$main)$model$core)
  fit
}

#' Apply `own_blocks()` to the blocks that the present call has added to a list
#' @param blocks List of blocks.
#' @param dim Integer vector: the coefficient's shape.
#' @noRd
own_tail <- function(blocks, dim) {
  first <- length(blocks) + 1
  while (first > 1 && is.null(blocks[[first - 1]]$owned)) first <- first - 1
  if (first > length(blocks)) {
    return(blocks)
  }
  new <- seq_along(blocks) >= first
  c(blocks[!new], lapply(own_blocks(blocks[new], dim), c, list(owned = TRUE)))
}

#' A fit with no raw observations
#' @param fit A fit.
#' @noRd
forget_newton <- function(fit) {
  fit <- add_pending(fit)
  if (length(fit$state$rows) > 0) release_rows(fit) else fit
}
