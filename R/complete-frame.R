# The refinement works in single precision, on standardised values: its frame.

#' Choose the refinement's frame
#'
#' Slices along a mode that is not smooth, such as stations or variables, are brought to one level
#' and scale, so that they can lend each other their patterns. If the mode has some order, so has
#' its scale, and they are brought half way.
#' @param problem List from `new_problem()`.
#' @param start Numeric array: a first estimate.
#' @return A list: `centre` and `scale` (numbers or arrays), and `limits` on the values.
#' @noRd
refinement_frame <- function(problem, start) {
  view <- problem$view
  survey <- problem$survey
  centre <- survey$centre
  scale <- survey$spread
  filled <- replace(start, view$index, view$values)
  for (mode in which(!is_smooth(survey) & view$dim > 4)) {
    slices <- aperm((filled - centre) / scale, c(mode, setdiff(1:3, mode)))
    level <- rowMeans(slices)
    spread <- sqrt(rowMeans((slices - level)^2))
    spread <- pmax(spread, 1e-4 * max(spread), 1e-8)^if (survey$ordered[mode]) 0.5 else 1
    slice <- slice.index(filled, mode)
    centre <- centre + scale * level[slice]
    scale <- scale * spread[slice]
  }
  limits <- within_bounds(natural_limits(view), problem$control$bounds)
  list(centre = centre, scale = scale, limits = limits)
}

#' The limits that the observations suggest
#'
#' These are the smallest and the largest value where observations pile up at them, as zeros do in
#' counts, and zero where none is negative.
#' @param view Observations.
#' @return Two numbers, which may be infinite.
#' @noRd
natural_limits <- function(view) {
  ends <- range(view$values)
  ties <- c(sum(view$values == ends[1]), sum(view$values == ends[2]))
  ifelse(ties >= max(10, 0.01 * length(view$values)), ends, c(if (ends[1] >= 0) 0 else -Inf, Inf))
}

#' Take an array into the frame
#' @param x Numeric array, shaped as the view.
#' @param frame List from `refinement_frame()`.
#' @noRd
to_frame <- function(x, frame) {
  (x - frame$centre) / frame$scale
}

#' Take an array back from the frame
#' @param x Numeric array in the frame.
#' @param frame List from `refinement_frame()`.
#' @noRd
from_frame <- function(x, frame) {
  within_bounds(x * frame$scale + frame$centre, frame$limits)
}

#' Entries in the frame
#' @param entries List with the `index` and `values` of some entries of a view.
#' @param dim Three whole numbers: the view's shape.
#' @param frame List from `refinement_frame()`.
#' @return A list: positions `at` in the array, `values`, and the `scale` of each.
#' @noRd
frame_entries <- function(entries, dim, frame) {
  at <- drop((entries$index - 1) %*% cumprod(c(1, dim[1:2]))) + 1
  pick <- function(x) if (length(x) == 1) x else x[at]
  scale <- pick(frame$scale)
  list(at = at, values = (entries$values - pick(frame$centre)) / scale, scale = scale)
}

#' Observations in the frame
#' @param view Observations of order 3.
#' @param frame List from `refinement_frame()`.
#' @return As for `frame_entries()`, with the `observed` mask, `seen_tubes`, and each tube's `part`:
#'   1 inside the cross and 2 outside.
#' @noRd
frame_observations <- function(view, frame) {
  known <- frame_entries(view, view$dim, frame)
  observed <- replace(array(FALSE, view$dim), known$at, TRUE)
  part <- matrix(2L, view$dim[1], view$dim[2])
  part[view$rows, ] <- part[, view$cols] <- 1L
  c(known, list(observed = observed, seen_tubes = rowSums(observed, dims = 2) > 0, part = c(part)))
}

#' Held-out entries in the frame
#' @param holdout List from `draw_holdout()`.
#' @param frame List from `refinement_frame()`.
#' @param unit Number: that of the errors.
#' @return As for `frame_entries()`, with `outside` flags, and `weights` for squared errors.
#' @noRd
frame_holdout <- function(holdout, frame, unit) {
  held <- frame_entries(holdout, holdout$train$dim, frame)
  c(held, list(outside = holdout$outside, weights = holdout$weights * (held$scale / unit)^2))
}
