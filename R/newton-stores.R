# What happens at the counts that `next_event()` names, and the changes in how the past is held.

most_moment_entries <- 2000

#' How a state holds the past: as "rows", "moments" or "linearised"
#' @param state A state.
#' @noRd
store_of <- function(state) {
  if (!is.null(state$rows)) "rows" else if (!is.null(state$moments)) "moments" else "linearised"
}

#' Refit or move the points, and change the store if it is time
#' @param fit A fit that has reached the count of an event.
#' @param rough Flag: is only a rough fit wanted, which nothing later starts from?
#' @noRd
reach_event <- function(fit, rough) {
  fit <- add_pending(fit)
  # R lets spent batches of huge arrays pile up, and the work to come would add to that peak.
  if (row_bytes(fit) > 2^22) gc(verbose = FALSE)
  state <- fit$state
  n <- state$seen
  drift <- measure_drift(fit)
  if (!is.null(drift)) fit$state$drift <- drift
  if (store_of(state) == "linearised") {
    return(limit_clusters(move_tracks(fit)))
  }
  fit <- refit_past(fit, rough)
  capacity <- if (is.null(state$rows)) Inf else row_capacity(fit)
  if (!rough && (n == capacity || (n == grid_count(n, 1, above = FALSE) && n > chain_start(fit)))) {
    fit <- review_store(fit, full = n >= capacity)
  }
  if (is.null(fit$state$rows)) limit_clusters(fit) else fit
}

#' All of a fit's past, as newton-refit.R takes it
#' @param fit A fit that holds rows or moments, with none pending.
#' @noRd
past_of <- function(fit) {
  state <- fit$state
  unread <- "source" %in% join_field(state$rows, "kind")
  list(
    rows = state$rows, moments = state$moments, count = state$seen, context = new_context(fit),
    index = if (fit$kind == "entries") join_index(state$rows),
    costly = (unread && state$seen * row_bytes(fit) > 2^30) ||
      (state$seen < 3 * sum(fit$dim) && row_bytes(fit) > 2^20)
  )
}

#' Fit the points to all of the past
#' @param fit A fit that holds rows or moments, with none pending.
#' @param rough Flag, as for `reach_event()`.
#' @noRd
refit_past <- function(fit, rough = FALSE) {
  state <- fit$state
  warm <- state$points$main$model
  if (!is.null(state$rows)) {
    fit$state$frame <- new_frame(state$rows, fit)
    warm <- if (!is.null(state$base)) framed_model(state$base, fit$state$frame, fit$intercept)
  }
  past <- past_of(fit)
  rank <- if (is.null(warm)) first_rank(fit) else dim(warm$core)
  past$costly <- past$costly || rough
  # Each refit of moments starts from the one before, so few of them need try other starts.
  thorough <- !past$costly &&
    (!is.null(state$rows) || past$count == grid_count(past$count, 2, FALSE))
  main <- fit_rank(past, warm, null_model(fit), rank, thorough)
  if (thorough && !fit$automatic) main <- take_detour(past, main)
  points <- if (fit$automatic) choose_rank(past, main) else list(main = main)
  fit$state$points <- Filter(length, points)
  fit
}

#' Can moments stand for a fit's rows?
#' @param fit A fit.
#' @noRd
allows_moments <- function(fit) {
  bytes <- 16 * (prod(fit$dim) + length(fit$scalar_names) + 1)^2
  fit$kind == "dense" && fit$family == "gaussian" && prod(fit$dim) <= most_moment_entries &&
    bytes <= fit$control$memory
}

#' After a refit at a doubling or at the capacity, move to a smaller store where that is safe
#' @param fit A fit that holds rows or moments.
#' @param full Flag: have the rows filled their room?
#' @noRd
review_store <- function(fit, full) {
  main <- fit$state$points$main
  parameters <- count_parameters(main$model)
  entries <- prod(fit$dim)
  # Small moments cost little more than linearised sums, and stay exact whatever comes.
  if (!fit$automatic && is_precise(main) && !(allows_moments(fit) && entries <= 512)) {
    return(linearise(fit))
  }
  if (is.null(fit$state$rows)) {
    return(fit)
  }
  ripe <- if (allows_moments(fit)) {
    full || main$used >= max(4 * entries, 30 * parameters)
  } else {
    full && passes_gates(main)
  }
  if (ripe) {
    return(release_rows(fit))
  }
  # A fit that found nothing is a worse start than a fresh one.
  found <- main$used > chain_start(fit) && any(main$quality$supported > 0)
  fit$state$base <- if (found) raw_model(main$model, fit$state$frame, fit$intercept)
  fit
}

#' Is a point so well determined that rows would add nothing to linearised sums?
#' @param point An appraised point.
#' @noRd
is_precise <- function(point) {
  quality <- point$quality
  is_calm(point) && passes_gates(point) && quality$free == count_parameters(point$model) &&
    point$used >= 20 * quality$free
}

#' Replace a fit's rows by moments if it can, and otherwise by tracks
#' @param fit A fit that holds rows, with none pending.
#' @noRd
release_rows <- function(fit) {
  if (!allows_moments(fit)) {
    return(linearise(fit))
  }
  past <- past_of(fit)
  main <- fit$state$points$main
  total <- list(
    main = list(count = 0, deviance = 0, squares = 0),
    moments = c(list(products = 0, count = 0), empty_meat(past$context))
  )
  if (past$context$clustered) total$main$pages <- list()
  leverage <- leverage_of(past, main)
  total <- pass_over(past$rows, total, list(main = main$model), past$context, leverage)
  fit$state[c("rows", "base")] <- NULL
  fit$state$moments <- total$moments
  fit
}

#' Replace a fit's rows or moments by tracks
#' @param fit A fit with none pending.
#' @noRd
linearise <- function(fit) {
  context <- new_context(fit)
  n <- fit$state$seen
  fit$state[c("rows", "moments", "base")] <- NULL
  fit$state$points <- lapply(fit$state$points, new_track, context, n)
  fit
}

#' Move the tracks whose count has come
#' @param fit A fit that holds tracks, with none pending.
#' @noRd
move_tracks <- function(fit) {
  context <- new_context(fit)
  n <- fit$state$seen
  points <- lapply(fit$state$points, function(track) {
    if (track$until > n) {
      return(track)
    }
    if (is.null(track$search)) move_track(track, context, n) else end_block(track, context, n)
  })
  if (fit$automatic) points <- rerank_tracks(points, context, n)
  fit$state$points <- challenge_tracks(points, context, n)
  fit
}

#' Close the oldest clusters, if their scores take too much room
#' @param fit A fit that holds moments or tracks.
#' @param room Number: how many may stay open, or `NULL` for as many as its memory holds.
#' @noRd
limit_clusters <- function(fit, room = NULL) {
  state <- fit$state
  pages <- c(state$moments$pages, state$points$main$sums$pages)
  if (length(pages) == 0) {
    return(fit)
  }
  room <- room %||% floor(max(fit$control$memory, 2^25) / (16 * nrow(pages[[1]]$scores)))
  state$closed <- max(state$closed, max(join_field(pages, "ids")) - room)
  if (!is.null(state$moments)) state$moments <- close_clusters(state$moments, state$closed)
  for (name in names(state$points)) {
    state$points[[name]]$sums <- close_clusters(state$points[[name]]$sums, state$closed)
  }
  fit$state <- state
  fit
}

#' How far the fresh observations pull the main point, over what noise would: about 1 with no drift
#' @param fit A fit with none pending.
#' @return That ratio, or `NULL` if there are too few to tell.
#' @noRd
measure_drift <- function(fit) {
  point <- fit$state$points$main
  if (is.null(point$quality)) {
    return(NULL)
  }
  before <- point$sums$count - point$fresh
  if (point$fresh >= max(point$quality$free, 30) && before >= 5 * point$quality$free) {
    expected <- point$quality$noise * point$quality$free * point$fresh / before
    take_step(point, new_context(fit))$decrement / expected
  }
}
