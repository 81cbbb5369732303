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

#' The state of a fit that has seen nothing
#' @param fit A fit with no state.
#' @noRd
start_newton <- function(fit) {
  width <- prod(fit$rank) + sum(as.double(fit$dim) * fit$rank) + length(fit$scalar_names)
  arrays <- if (fit$kind == "dense") 24 * prod(fit$dim) else 0
  check_memory(8 * (12 * width^2 + 4 * sum(as.double(fit$dim)^2) + arrays), "This fit")
  list(seen = 0, waiting = 0, closed = 0, rows = list(), pending = list())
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
  count <- length(block$y)
  unsettled <- store_of(fit$state) != "linearised" || !is.null(fit$state$points$main$search)
  end <- fit$state$seen + count
  progress <- if (count > 1) new_progress("Fitting") else identity
  parts <- if (block$kind == "source") read_ahead(fit, block) else list(block)
  for (part in parts) {
    if (is_too_long_to_reread(fit, part)) fit <- release_rows(add_pending(fit))
    fit <- advance_part(fit, part, end, function(seen) progress(1 - (end - seen) / count))
  }
  if (is.null(block$unchecked) && may_wait(fit, count)) {
    return(fit)
  }
  fit <- add_pending(fit)
  if (unsettled) recover_discarded(fit, block) else fit
}

#' Take in part of a block, stopping at each event
#' @param fit A fit.
#' @param part A block.
#' @param end Number: the count at the end of the whole block.
#' @param report Function of the count reached.
#' @noRd
advance_part <- function(fit, part, end, report) {
  start <- fit$state$seen
  last <- start + length(part$y)
  while (fit$state$seen < last) {
    event <- next_event(fit, end)
    rows <- seq.int(fit$state$seen + 1, min(event, last)) - start
    fit$state <- hold_rows(fit$state, subset_block(part, rows))
    if (fit$state$seen == event) fit <- reach_event(fit, isTRUE(attr(event, "rough")))
    report(fit$state$seen)
  }
  fit
}

#' Is a source so large that a search, in one pass, is better than the many passes of refits?
#' @param fit A fit.
#' @param block The block that comes next.
#' @noRd
is_too_long_to_reread <- function(fit, block) {
  block$kind == "source" && length(fit$state$rows) > 0 && !allows_moments(fit) &&
    length(block$y) > max(2^33 / row_bytes(fit), 25 * tucker_parameters(fit$dim, fit$rank))
}

#' If a search has settled within a block, add the part of the block that it discarded
#' @param fit A fit with none pending.
#' @param block The block.
#' @noRd
recover_discarded <- function(fit, block) {
  main <- fit$state$points$main
  lost <- length(block$y) - main$used
  if (store_of(fit$state) != "linearised" || !is.null(main$search) || lost <= 0) {
    return(fit)
  }
  discarded <- list(subset_block(block, seq_len(lost)))
  total <- pass_over(discarded, list(main = main$sums), list(main = main$model), new_context(fit))
  main[c("sums", "used", "fresh")] <- list(total$main, main$used + lost, main$fresh + lost)
  fit$state$points$main <- main
  fit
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
