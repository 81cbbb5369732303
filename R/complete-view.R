# The solvers see every array as one of order 3, its view. Modes `axes[1:2]` of the array are the
# view's rows and columns, and the others, merged in column-major order, are its tubes.

#' The order of modes that puts the tubes last
#' @param tube Integer vector of modes, or `NULL` for all after the second.
#' @param dim Integer vector: the array's shape.
#' @noRd
tube_axes <- function(tube, dim) {
  modes <- seq_along(dim)
  if (is.null(tube)) {
    return(modes)
  }
  if (length(tube) != length(dim) - 2 || anyDuplicated(tube) || any(tube > length(dim))) {
    needed <- paste("all but two of the modes of a", format_shape(dim), "array")
    abort_argument("tube", needed, tube)
  }
  c(setdiff(modes, tube), sort(tube))
}

#' The shape of a view
#' @param dim,axes Integer vectors: the array's shape, and its modes in the view's order.
#' @noRd
view_dim <- function(dim, axes) {
  length <- prod(dim[axes[-(1:2)]])
  if (length > 2^24) abort_input("Tubes can hold up to 2^24 entries, not {format_count(length)}.")
  as.integer(c(dim[axes[1:2]], length))
}

#' Positions in an array as positions in its view
#' @param index Integer matrix, entries x modes.
#' @param dim,axes As for `view_dim()`.
#' @noRd
view_index <- function(index, dim, axes) {
  if (identical(axes, 1:3)) {
    return(index)
  }
  depth <- rep(1L, nrow(index))
  for (mode in rev(axes[-(1:2)])) depth <- (depth - 1L) * dim[mode] + index[, mode]
  cbind(index[, axes[1:2], drop = FALSE], depth, deparse.level = 0)
}

#' The inverse of `view_index()`
#' @param index Integer matrix, entries x 3.
#' @param dim,axes As for `view_dim()`.
#' @noRd
array_index <- function(index, dim, axes) {
  tube <- if (length(dim) > 2) arrayInd(index[, 3], dim[axes[-(1:2)]])
  cbind(index[, 1:2, drop = FALSE], tube)[, order(axes), drop = FALSE]
}

#' A dense view as the user's array
#' @param x Numeric array of order 3.
#' @param fit A fit.
#' @noRd
from_view <- function(x, fit) {
  dim(x) <- fit$dim[fit$axes]
  if (is.unsorted(fit$axes)) x <- aperm(x, order(fit$axes))
  dimnames(x) <- fit$dimnames
  x
}

#' The view of some observations
#' @param observations Observations.
#' @param axes Integer vector from `tube_axes()`.
#' @param rows,cols Sorted integer vectors: the view's cross. What is `NULL` is found.
#' @noRd
as_view <- function(observations, axes, rows = NULL, cols = NULL) {
  dim <- view_dim(observations$dim, axes)
  view <- new_observations(
    view_index(observations$index, observations$dim, axes), observations$values, dim,
    sorted = !is.unsorted(axes)
  )
  # Given one side, the other is the least that leaves no entry outside the cross.
  other_side <- function(slices, mode) {
    sort(unique(view$index[!view$index[, mode] %in% slices, 3 - mode]))
  }
  view[c("rows", "cols")] <- if (is.null(rows) && is.null(cols)) {
    find_cross(view)
  } else {
    list(rows %||% other_side(cols, 2), cols %||% other_side(rows, 1))
  }
  if (length(view$rows) == 0 || length(view$cols) == 0) view[c("rows", "cols")] <- whole_cross(dim)
  view
}

#' The cross that holds every slice
#' @param dim Integer vector.
#' @noRd
whole_cross <- function(dim) {
  list(rows = seq_len(dim[1]), cols = seq_len(dim[2]))
}

#' Find a cross from the pattern of the gaps
#' @param view Observations of order 3.
#' @return A list of `rows` and `cols`.
#' @noRd
find_cross <- function(view) {
  counts <- slice_counts(view)[1:2]
  for (mode in 1:2) {
    cross <- call_core(core_tightest_cross(view, mode))
    if (is_planned_cross(cross, counts)) {
      return(cross)
    }
  }
  whole_cross(view$dim)
}

#' Does the empty block outside a cross look planned? Any sparse table has some empty block.
#' @param cross List of `rows` and `cols`.
#' @param counts List of the entries in each horizontal and each lateral slice.
#' @noRd
is_planned_cross <- function(cross, counts) {
  outside <- lapply(Map(replace, counts, cross, 0), function(count) count[count > 0])
  n <- sum(counts[[1]])
  # The entries that the block would hold, were rows and columns independent.
  expected <- sum(outside[[1]]) * sum(outside[[2]]) / n
  by_chance <- lengths(counts) * exp(-expected / lengths(outside))
  even <- vapply(outside, function(count) stats::median(count) >= 0.7 * mean(count), logical(1))
  many <- lengths(outside) > pmax(2 * by_chance + 1, 0.1 * lengths(counts))
  expected > max(8, 0.005 * n) && all(even, many)
}

#' The number of observed entries in each slice of each mode
#' @param observations Observations.
#' @noRd
slice_counts <- function(observations) {
  call_core(core_slice_counts(observations$index, observations$dim))
}

#' Which positions lie outside a view's cross?
#' @param view Observations of order 3, or a fit: a list with `rows` and `cols`.
#' @param index Integer matrix, entries x 3.
#' @noRd
outside_cross <- function(view, index) {
  beyond <- function(at, inside) replace(rep(TRUE, max(at, inside)), inside, FALSE)[at]
  beyond(index[, 1], view$rows) & beyond(index[, 2], view$cols)
}

#' Look up positions among the observed entries
#' @param view Observations of order 3.
#' @param index Integer matrix, entries x 3.
#' @return For each row of `index`, its place in `view$values`, or 0.
#' @noRd
find_entries <- function(view, index) {
  call_core(core_find_entries(view$index, index))
}

#' How alike neighbours are along each mode, from a fixed sample of the entries
#' @param view Observations of order 3.
#' @param counts List from `slice_counts()`. Empty slices are passed over.
#' @return A list of two vectors with a number for each mode. `roughness` is the mean difference
#'   between neighbours, over that between any two entries of a fibre; it is 1 if it cannot be told.
#'   `clumping` is the correlation between neighbours of being observed.
#' @noRd
neighbour_summary <- function(view, counts = slice_counts(view)) {
  n <- length(view$values)
  density <- n / prod(vapply(counts, function(count) sum(count > 0), 0))
  # Multiples of an irrational number spread evenly, and keep step with no mode.
  spread <- function(step) (seq_len(min(n, max(2000, 400 / density), 5e4)) * step) %% 1
  chosen <- sort(ceiling(spread(sqrt(2)) * n))
  summaries <- vapply(1:3, function(mode) {
    slices <- which(counts[[mode]] > 0)
    index <- view$index[chosen, , drop = FALSE]
    place <- match(index[, mode], slices)
    differences <- function(lag) {
      index[, mode] <- slices[(place + lag - 1) %% length(slices) + 1]
      found <- find_entries(view, index)
      abs(view$values[chosen] - view$values[replace(found, found == 0, NA)])
    }
    near <- differences(1)[place < length(slices)]
    far <- differences(ceiling(spread(sqrt(3)) * (length(slices) - 1)))
    told <- length(slices) > 4 && min(sum(!is.na(near)), sum(!is.na(far))) >= 15
    c(
      if (told) mean(near, na.rm = TRUE) / mean(far, na.rm = TRUE) else 1,
      (mean(!is.na(near)) - density) / (1 - density)
    )
  }, numeric(2))
  known <- ifelse(is.finite(summaries), summaries, c(1, 0))
  list(roughness = known[1, ], clumping = known[2, ])
}

#' What the solvers need to know of a view
#' @param view Observations of order 3.
#' @return A list: `counts` and the `sizes` without empty slices; `roughness`, `clumping` and the
#'   flags `ordered`; the values' `centre` and `spread`.
#' @noRd
survey_view <- function(view) {
  counts <- slice_counts(view)
  moments <- core_mean_and_spread(view$values)
  neighbours <- neighbour_summary(view, counts)
  c(neighbours, list(
    counts = counts, sizes = vapply(counts, function(count) sum(count > 0), 0),
    ordered = neighbours$roughness < 0.8, centre = moments[1], spread = moments[2]
  ))
}
