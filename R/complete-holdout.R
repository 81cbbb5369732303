# Entries are held out in the pattern of the gaps, so that their errors stand for those of the gaps.

#' Split observations into a training part and a hold-out
#' @param view Observations of order 3.
#' @param survey List from `survey_view()`.
#' @param share Number, or `NULL` for the usual share of the entries.
#' @return A list: the `kind` of pattern, the view to `train` on, and the held entries' `index`,
#'   `values`, `outside` flags and `weights`, which sum to 1. `NULL` if there are too few entries.
#' @noRd
draw_holdout <- function(view, survey, share = NULL) {
  n <- length(view$values)
  if (n < 30 || identical(share, 0)) {
    return(NULL)
  }
  demoted <- share %||% if (n > 1e6) 0.1 else 0.2
  share <- share %||% min(if (n < 1000) 0.2 else 0.1, 1e5 / n)
  beyond <- share_of_gaps_outside(view, survey)
  kind <- pattern_kind(view, survey)
  train <- view
  outside <- logical(n)
  if (kind == "cross") {
    demote <- function(slices) slices[-sample.int(length(slices), max(demoted * length(slices), 1))]
    train[c("rows", "cols")] <- lapply(view[c("rows", "cols")], demote)
    outside <- outside_cross(train, view$index) & !outside_cross(view, view$index)
  }
  held <- if (kind == "runs") borrow_gaps(view, survey, share) else outside
  wanted <- share * if (kind == "cross") 0.6 * (beyond < 1) else 1
  if (kind != "runs" || mean(held) < share / 4) held[sample.int(n, wanted * n)] <- TRUE
  held <- spare_thin_slices(held, view, survey$counts)
  if (sum(held) < 5) {
    return(NULL)
  }
  outside <- outside[held]
  weights <- ifelse(outside, beyond / sum(outside), max(1 - beyond, 1e-6) / sum(!outside))
  list(
    kind = kind, train = subset_observations(train, !held),
    index = view$index[held, , drop = FALSE], values = view$values[held], outside = outside,
    weights = weights / sum(weights)
  )
}

#' The kind of a view's gaps: "cross", "runs" or "scattered"
#' @param view,survey As for `draw_holdout()`.
#' @noRd
pattern_kind <- function(view, survey) {
  if (share_of_gaps_outside(view, survey) > 0) {
    return("cross")
  }
  if (any(survey$clumping > 0.15)) "runs" else "scattered"
}

#' The share of the gaps that lie outside the cross
#' @param view,survey As for `draw_holdout()`.
#' @return A number; zero if the cross leaves out only a small hole, or has no slice to spare.
#' @noRd
share_of_gaps_outside <- function(view, survey) {
  inside <- c(sum(survey$counts[[1]][view$rows] > 0), sum(survey$counts[[2]][view$cols] > 0))
  block <- prod(survey$sizes - c(inside, 0))
  if (min(inside) < 3 || block < 0.1 * prod(survey$sizes)) {
    return(0)
  }
  min(block / max(prod(survey$sizes) - length(view$values), 1), 1)
}

#' Hold out the entries that a shifted copy of the gaps covers, within random blocks
#'
#' The blocks are longer than the runs, so that runs, missing tubes and holes keep their shapes.
#' @param view,survey As for `draw_holdout()`.
#' @param share Number: the share of the entries to aim at.
#' @return A logical vector, by entry.
#' @noRd
borrow_gaps <- function(view, survey, share) {
  slices <- lapply(survey$counts, function(count) which(count > 0))
  places <- lapply(1:3, function(mode) match(view$index[, mode], slices[[mode]]) - 1L)
  sides <- ifelse(survey$clumping > 0.15, ceiling(2 / pmax(1 - survey$clumping, 1e-3)), 1)
  missing <- 1 - length(view$values) / prod(survey$sizes)
  held <- logical(length(view$values))
  for (round in 1:12) {
    shifts <- vapply(survey$sizes, sample.int, 0L, size = 1)
    moved <- Map(function(place, shift, size) (place + shift) %% size, places, shifts, survey$sizes)
    blocks <- Map(`%/%`, moved, sides)
    block <- blocks[[1]] + survey$sizes[1] * (blocks[[2]] + survey$sizes[2] * blocks[[3]])
    numbers <- unique(block)
    open <- which(block %in% numbers[stats::runif(length(numbers)) < share / 3 / missing])
    index <- do.call(cbind, Map(function(slice, place) slice[place[open] + 1], slices, moved))
    covered <- replace(held, open[find_entries(view, index) == 0], TRUE)
    if (mean(covered) < 2 * share) held <- covered
    if (mean(held) > 0.85 * share) break
  }
  held
}

#' Give back the held entries of any slice that would be left with none
#' @param held Logical vector, by entry.
#' @param view Observations of order 3.
#' @param counts List from `slice_counts()`.
#' @noRd
spare_thin_slices <- function(held, view, counts) {
  for (mode in 1:3) {
    slice <- view$index[held, mode]
    emptied <- tabulate(slice, view$dim[mode]) == counts[[mode]]
    if (any(emptied[slice])) held[held] <- !emptied[slice]
  }
  held
}

#' The root mean square error on a hold-out, weighted to stand for all the gaps
#' @param holdout List from `draw_holdout()`.
#' @param predictions Numeric vector, at its entries.
#' @noRd
holdout_error <- function(holdout, predictions) {
  errors <- holdout$values - predictions
  unit <- max(abs(errors), .Machine$double.xmin)
  unit * sqrt(sum(holdout$weights * (errors / unit)^2))
}

#' A model with its `predictions` and `error` on a hold-out
#' @param model List from `new_model()`.
#' @param holdout List from `draw_holdout()`. If it is marked `robust`, the error ignores outliers,
#'   and sets the scale of the model's Cauchy loss.
#' @param bounds Two numbers.
#' @param threads Whole number.
#' @noRd
judge_model <- function(model, holdout, bounds, threads) {
  predictions <- within_bounds(model_values(model, holdout$index, threads), bounds)
  error <- holdout_error(holdout, predictions)
  if (isTRUE(holdout$robust)) {
    error <- typical_size(holdout$values - predictions)
    model$robust_scale <- min(model$robust_scale, max(4 * error, model$robust_scale / 20))
  }
  list(model = model, predictions = predictions, error = error)
}

#' The hold-out error of the simple baseline: a mean for each slice of each mode, added up
#' @param holdout List from `draw_holdout()`.
#' @noRd
baseline_error <- function(holdout) {
  centre <- mean(holdout$train$values)
  effects <- additive_effects(holdout$train, centre)
  holdout_error(holdout, centre + effects_at(effects, holdout$index))
}

#' Carry a hold-out from an array's plain view to another, in which it has no cross
#' @param holdout List from `draw_holdout()`.
#' @param dim,axes As for `view_dim()`.
#' @noRd
turn_holdout <- function(holdout, dim, axes) {
  turn <- function(index) view_index(array_index(index, dim, seq_along(dim)), dim, axes)
  shape <- view_dim(dim, axes)
  cross <- whole_cross(shape)
  holdout$train <- new_observations(
    turn(holdout$train$index), holdout$train$values, shape, NULL, cross$rows, cross$cols
  )
  holdout$index <- turn(holdout$index)
  holdout$outside[] <- FALSE
  holdout
}
