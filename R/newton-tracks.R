# With no rows or moments, each model is a track: a point that observations pass once, and that
# moves when the stream reaches the count `until`. A track that has not passed the gates also has a
# `search`, and its sums are then those of the present block alone. The search holds:
#   shown     the point that stands for the track meanwhile
#   pool      the residual tensor of the blocks since the supported rank last changed
#   cautious  a model to go back to if the last step did harm, and the mean `deviance` before it
#   supported the rank that the last block supported
#   probing   whether the weak components were just replaced

#' Carry on from an appraised point with no rows: linearised if it passes the gates
#' @param point An appraised point.
#' @param context A context.
#' @param n Number: the observations so far.
#' @noRd
new_track <- function(point, context, n) {
  if (context$kind == "entries") point$sums[c("residual", "index")] <- NULL
  if (passes_gates(point)) {
    return(settle_track(point, context, n))
  }
  model <- point$model
  if (point$used < 3 * count_parameters(model)) point$quality$supported[] <- 0L
  if (!is_supported(point) && context$kind == "dense") {
    model <- resize_model(point, context, dim(model$core), point$quality$supported)$model
  }
  size <- if (any(point$quality$supported > 0)) 4 * count_parameters(model) else 0
  search <- list(shown = point, supported = point$quality$supported)
  new_block(model, search, context, n, max(size, point$used))
}

#' A track at the start of a block of its search
#' @param model A model.
#' @param search A search.
#' @param context,n As for `new_track()`.
#' @param size Number: the observations in the block.
#' @noRd
new_block <- function(model, search, context, n, size) {
  model$precision <- NULL
  list(
    model = model, sums = empty_sums(context), ridge = 0, used = 0, fresh = 0,
    until = n + ceiling(size), search = search
  )
}

#' A search that starts from another track
#' @param model,search As for `new_block()`.
#' @param from An appraised point: where it came from.
#' @param context,n As for `new_track()`.
#' @noRd
new_search <- function(model, from, context, n, search = list()) {
  search$supported <- pmin(from$quality$supported, dim(model$core))
  new_block(model, search, context, n, max(4 * count_parameters(model), from$used / 4))
}

#' A linearised track from a point that has passed the gates
#' @param point,context,n As for `new_track()`.
#' @noRd
settle_track <- function(point, context, n) {
  point$search <- NULL
  point$alarm <- max(1.5, 2 * missed_component(point, context)$evidence)
  schedule_move(point, n)
}

#' Set the count of a linearised track's next move: sooner unless it is calm
#' @param track A track.
#' @param n Number: the observations so far.
#' @noRd
schedule_move <- function(track, n) {
  track$until <- n + ceiling(track$used * if (is_calm(track)) 0.4 else 0.12)
  track
}

#' The best replacement for a point's unsupported components, as from `resize_model()`
#' @param point,context As for `new_track()`.
#' @noRd
missed_component <- function(point, context) {
  if (is_supported(point) || context$kind == "entries") {
    return(list(model = point$model, evidence = 0))
  }
  resize_model(point, context, dim(point$model$core), point$quality$supported)
}

#' Move a linearised track, or send it back to a search if its sums no longer describe the data
#' @param track A linearised track.
#' @param context,n As for `new_track()`.
#' @noRd
move_track <- function(track, context, n) {
  before <- track
  track <- move_point(track, context)
  fall <- before$sums$deviance - track$sums$deviance
  # Measuring costs twice as much as moving, and a calm track changes slowly.
  expected <- track$quality$noise * track$quality$free * before$fresh / (track$used - before$fresh)
  if (is_calm(track) && fall < 2 * expected && track$used < 4 * track$quality$used) {
    return(schedule_move(track, n))
  }
  track <- measure_point(track, context)
  cells <- seq_along(track$model$core)
  signal <- sum(c(track$model$core) * (track$sums$gram[cells, cells] %*% c(track$model$core)))
  if (fall > max(0.05 * signal, 10 * track$quality$noise * track$quality$free)) {
    return(new_search(track$model, track, context, n, list(shown = c(track, outdated = TRUE))))
  }
  weight <- (1 - before$fresh / track$used)^ageing_of(track)
  if (weight < 1) {
    track$sums <- discount_sums(track$sums, weight)
    track$ridge <- track$ridge * weight
  }
  schedule_move(track, n)
}

#' The power of the count as which the weights of observations grow
#'
#' Old sums mislead where the rank is only an approximation, and more so where a weak component has
#' turned since they were taken.
#' @param track A linearised track.
#' @noRd
ageing_of <- function(track) {
  weak <- min(unlist(track$quality$strengths)) < 3
  misfit <- track$quality$misfit
  (weak || misfit > low_misfit) + (!is_supported(track) || misfit > 2 * low_misfit)
}

#' End a block of a search: take a step, and keep the block's sums only if the gates pass
#' @param track A searching track.
#' @param context,n As for `new_track()`.
#' @noRd
end_block <- function(track, context, n) {
  search <- track$search
  track$search <- NULL
  size <- track$used
  least <- 4 * count_parameters(track$model)
  deviance <- track$sums$deviance / size
  if (!is.null(search$cautious) && !isTRUE(deviance < 3 * search$deviance)) {
    return(new_block(search$cautious, search[c("shown", "pool", "supported")], context, n, size))
  }
  pooled <- track$sums[intersect(c("residual", "count", "squares"), names(track$sums))]
  search$pool <- if (is.null(search$pool)) pooled else merge_totals(search$pool, pooled)
  if (size < least) {
    return(probe(move_scalars(track), search, context, n, min(2 * size, least), 0L))
  }
  track$ridge <- ridge_of(track, context) / 4
  moved <- move_point(track, context, newton = FALSE)
  fall <- track$sums$deviance - moved$sums$deviance
  # The residuals came from before the step, so they held what it has now explained.
  left <- moved$sums$deviance / (size - least / 4) / max(deviance, 1e-300)
  moved$sums <- scale_meat(moved$sums, sqrt(min(max(left, 0.1), 1)))
  moved <- measure_point(moved, context)
  quality <- moved$quality
  steady <- identical(quality$supported, search$supported)
  settled <- steady && fall < most_surprise * quality$noise * quality$free
  if (settled && passes_gates(moved)) {
    return(settle_track(moved, context, n))
  }
  search[c("cautious", "deviance")] <- list(take_step(track, context, damping = 1)$model, deviance)
  search$supported <- quality$supported
  if (!still_stands(search$shown, size)) search$shown <- c(moved, outdated = TRUE)
  size <- size * if (!steady) 1 else if (settled && any(quality$supported > 0)) 1.5 else 1.2
  following <- probe(moved, search, context, n, size, quality$supported)
  if (!steady) following$search$pool <- NULL
  following
}

#' Is a point from before a search a better guide than one block of the search?
#' @param point An appraised point, or `NULL`.
#' @param size Number: the observations in the block.
#' @noRd
still_stands <- function(point, size) {
  !is.null(point) && !isTRUE(point$outdated) && point$used > size / 4 &&
    (is_supported(point) || passes_gates(point))
}

#' Start the next block. In every other one, weak components give way to the leading directions of
#' the pooled residual tensor; in between, they get a chance to grow.
#' @param point A point at the end of a block.
#' @param search,context,n,size As for `new_block()`.
#' @param supported Integer vector: the components to keep.
#' @noRd
probe <- function(point, search, context, n, size, supported) {
  model <- point$model
  rank <- dim(model$core)
  short <- point$used < 4 * count_parameters(model)
  due <- if (short) size >= 4 * count_parameters(model) else !isTRUE(search$probing)
  search$probing <- due && any(supported < rank) && context$kind == "dense"
  if (search$probing) {
    pooled <- list(model = model, sums = search$pool, ridge = 0)
    model <- resize_model(pooled, context, rank, rep_len(supported, length(rank)))$model
  }
  new_block(model, search, context, n, size)
}

#' The point that stands for a track, or `NULL` if it has none yet
#' @param track A track, a point or `NULL`.
#' @noRd
shown_point <- function(track) {
  if (is.null(track$search)) track else track$search$shown
}
