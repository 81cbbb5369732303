# The coordinates in which the refinement works: its own order of modes, and standardised values.

#' Choose the refinement's coordinates
#'
#' The shortest mode takes the place of a long tube, whose transform could not be learnt. Slices
#' along an unordered mode, such as stations or variables, are each brought to one level and scale.
#' @param view Observations of order 3.
#' @param start Numeric array: a first estimate.
#' @return A list: `axes`, `ordered` (three flags), `centre` and `scale` (numbers, or arrays in the
#'   frame's order of modes), and `limits` on the values.
#' @noRd
refinement_frame <- function(view, start) {
  dim <- view$dim
  tube <- if (dim[3] > 64 && dim[3]^2 > prod(dim[1:2]) / 2) which.min(dim) else 3
  axes <- c(setdiff(1:3, tube), tube)
  data <- permute_modes(unname(as.array(view)), axes)
  ordered <- vapply(1:3, function(mode) mode_roughness(data, mode) < 0.6, logical(1))
  centre <- mean(view$values)
  scale <- max(stats::sd(view$values), .Machine$double.xmin)
  filled <- permute_modes(replace(start, view$index, view$values), axes)
  for (mode in which(!ordered & dim(data) > 1 & OPT$std > 0)) {
    slices <- matrix(aperm((filled - centre) / scale, c(mode, setdiff(1:3, mode))), dim(data)[mode])
    level <- rowMeans(slices)
    spread <- sqrt(rowMeans((slices - level)^2))
    spread <- pmax(spread, 1e-4 * max(spread), 1e-8)^OPT$std
    slice <- slice.index(data, mode)
    centre <- centre + scale * level[slice]
    scale <- scale * spread[slice]
  }
  list(axes = axes, ordered = ordered, centre = centre, scale = scale, limits = piled_limits(view))
}

#' How much neighbours along a mode differ, beside entries a third of the mode apart
#' @param data Numeric array of order 3, with `NA`.
#' @param mode Whole number.
#' @return A ratio of mean squares, near 1 for an unordered mode; 1 if it cannot be told.
#' @noRd
mode_roughness <- function(data, mode) {
  size <- dim(data)[mode]
  if (size <= 4) {
    return(1)
  }
  fibres <- matrix(permute_modes(data, c(setdiff(1:3, mode), mode)), ncol = size)
  variogram <- function(lag) {
    mean((fibres[, -seq_len(lag)] - fibres[, seq_len(size - lag)])^2, na.rm = TRUE)
  }
  ratio <- variogram(1) / variogram(ceiling(size / 3))
  if (is.finite(ratio)) ratio else 1
}

#' The smallest and largest value, where observations pile up at them as zeros do in counts
#' @param view Observations.
#' @return Two numbers, infinite at an end with no pile.
#' @noRd
piled_limits <- function(view) {
  ends <- range(view$values)
  ties <- c(sum(view$values == ends[1]), sum(view$values == ends[2]))
  ifelse(ties >= max(10, 0.01 * length(view$values)), ends, c(-Inf, Inf))
}

#' Take an array into the frame
#' @param x Numeric array, shaped as the view.
#' @param frame List from `refinement_frame()`.
#' @noRd
to_frame <- function(x, frame) {
  (permute_modes(unname(x), frame$axes) - frame$centre) / frame$scale
}

#' Take an array back from the frame
#' @param x Numeric array in the frame.
#' @param frame List from `refinement_frame()`.
#' @noRd
from_frame <- function(x, frame) {
  x <- pmin(pmax(x * frame$scale + frame$centre, frame$limits[1]), frame$limits[2])
  permute_modes(x, order(frame$axes))
}

#' Observations in the frame
#' @param view Observations of order 3.
#' @param frame List from `refinement_frame()`.
#' @return A list: the `observed` mask, its positions `at` and their `values`, `seen_tubes`, and
#'   `part`, which is 1 inside the cross and 2 outside, and is recycled along the array.
#' @noRd
refinement_problem <- function(view, frame) {
  data <- to_frame(as.array(view), frame)
  observed <- !is.na(data)
  part <- matrix(2L, view$dim[1], view$dim[2])
  part[view$rows, ] <- 1L
  part[, view$cols] <- 1L
  if (is.unsorted(frame$axes)) part <- aperm(array(part, view$dim), frame$axes)
  list(
    observed = observed, at = which(observed), values = data[observed],
    seen_tubes = rowSums(observed, dims = 2) > 0, part = as.vector(part)
  )
}

#' Held-out entries in the frame
#' @param holdout List from `draw_holdout()`.
#' @param frame List from `refinement_frame()`.
#' @return A list: positions `at`, `values`, `outside`, and `weights` that give errors in the
#'   data's units.
#' @noRd
frame_holdout <- function(holdout, frame) {
  dim <- holdout$train$dim[frame$axes]
  at <- drop((holdout$index[, frame$axes, drop = FALSE] - 1) %*% cumprod(c(1, dim[1:2]))) + 1
  pick <- function(x) if (length(x) == 1) x else x[at]
  list(
    at = at, values = (holdout$values - pick(frame$centre)) / pick(frame$scale),
    outside = holdout$outside, weights = holdout$weights * pick(frame$scale)^2
  )
}
