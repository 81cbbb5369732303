# Tracks that run beside the main one. Under automatic rank a `guard` is one rank higher. A `rival`
# searches afresh for components that the highest track has missed: old sums hold a weak component
# in place, so a track cannot turn to one that emerges later. Neither disturbs the intervals.

#' Start a rival if the residual tensor hints at a missed component, and judge one that has settled
#' @param points List of tracks.
#' @param context,n As for `new_track()`.
#' @noRd
challenge_tracks <- function(points, context, n) {
  name <- if (is.null(points$guard)) "main" else "guard"
  track <- points[[name]]
  rival <- points$rival
  if (!is.null(track$search) || is_supported(track)) {
    points$rival <- NULL
  } else if (is.null(rival)) {
    missed <- missed_component(track, context)
    if (missed$evidence > track$alarm) points$rival <- new_search(missed$model, track, context, n)
  } else if (is.null(rival$search)) {
    better <- sum(rival$quality$supported) > sum(track$quality$supported)
    points[[name]] <- if (better) rival else settle_track(track, context, n)
    points$rival <- NULL
  }
  points
}

#' Promote what the guard has found, and keep it one rank higher
#' @param points,context,n As for `challenge_tracks()`.
#' @noRd
rerank_tracks <- function(points, context, n) {
  found <- shown_point(points$guard)
  rank <- dim(points$main$model$core)
  higher <- possible_rank(pmax(rank, found$quality$supported %||% 0L))
  # Intervals that stand are not given up for a search.
  if (any(higher > rank) && (is.null(points$guard$search) || !is.null(points$main$search))) {
    points$main <- points$guard
    if (any(higher < dim(found$model$core))) {
      lower <- resize_model(found, context, higher)$model
      points$main <- new_search(lower, found, context, n, list(shown = found))
    }
  }
  main <- shown_point(points$main)
  wanted <- higher_rank(points$main$model)
  current <- identical(dim(main$model$core), dim(points$main$model$core))
  if (current && !identical(wanted, dim(points$guard$model$core))) {
    room <- any(wanted > dim(main$model$core)) && context$kind == "dense"
    points$guard <- if (room) {
      new_search(resize_model(main, context, wanted)$model, main, context, n)
    }
    points$rival <- NULL
  }
  points
}
