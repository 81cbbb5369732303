# Fits to all of the `past`: a list of `rows` or `moments`, their `count`, the `context`, and
# whether a pass is so `costly` that only one start can be tried.

#' A model with the sums of the past, and the `size` of its penalty
#' @param past The past.
#' @param model A model.
#' @noRd
evaluate <- function(past, model) {
  point <- list(model = model, sums = sum_past(past, model))
  point$size <- penalty_of(model, past$context)$size
  point$ridge <- ridge_of(point, past$context)
  point
}

#' The penalised deviance of a point
#' @param point A point.
#' @param ridge Number: the penalty.
#' @noRd
penalised_deviance <- function(point, ridge) {
  point$sums$deviance + ridge * point$size
}

#' The smallest change in deviance that moments can tell from rounding
#' @param count Number: the observations in it.
#' @param context A context.
#' @noRd
deviance_rounding <- function(count, context) {
  1e-13 * count * context$frame$variance
}

#' Levenberg-Marquardt iterations
#' @param past The past.
#' @param model A model: the start.
#' @param tolerance Number: the expected fall in deviance at which to stop, in noise variances.
#' @param passes Whole number: the most to make.
#' @return A point. If it converged it holds the model after one `last` step; if it is still far
#'   from a minimum it is `stalled`.
#' @noRd
descend <- function(past, model, tolerance = 0.02, passes = 50) {
  context <- past$context
  if (past$count < 1.5 * count_parameters(model)) passes <- if (past$costly) 1 else 5
  if (past$costly) {
    passes <- min(passes, 12)
    tolerance <- max(tolerance, count_parameters(model) / 50)
  }
  rounding <- deviance_rounding(past$count, context)
  point <- evaluate(past, model)
  newton <- FALSE
  damping <- 0
  for (pass in seq_len(passes)) {
    step <- take_step(point, context, newton, damping)
    noise <- dispersion_of(point, context)
    if (step$decrement < max(tolerance * noise, rounding)) {
      return(c(point, list(last = step$model)))
    }
    trial <- evaluate(past, step$model)
    fall <- penalised_deviance(point, point$ridge) - penalised_deviance(trial, point$ridge)
    if (isTRUE(fall > 0)) {
      # The full Hessian helps only near a minimum.
      newton <- fall < noise * count_parameters(model) * 3 && fall < 0.1 * point$sums$deviance
      damping <- if (damping > 1e-4) damping / 5 else 0
      point <- trial
    } else {
      if (!newton || damping > 0) damping <- max(8 * damping, 0.005)
      newton <- FALSE
    }
  }
  c(point, list(stalled = step$decrement > noise * max(count_parameters(model) / 20, 1)))
}

#' What enlarges the residuals of a fitted point to those of a fit that had not seen them
#' @param past The past, as rows.
#' @param point A point that was fitted to it.
#' @noRd
leverage_of <- function(past, point) {
  context <- past$context
  inverse <- call_core(core_inverse_gram(point, context$frame, context$threads))
  if (!context$clustered) {
    typical <- count_parameters(point$model) / past$count
    return(list(inverse = inverse, dispersion = dispersion_of(point, context), typical = typical))
  }
  sums <- c(list(count = 0, deviance = 0, squares = 0), empty_meat(context))
  list(moves = inverse %*% merge_pages(sum_past(past, point$model, sums)$pages)$scores)
}

#' Finish a point from `descend()`, with its meat and its quality
#' @param past The past.
#' @param point A point.
#' @noRd
appraise <- function(past, point) {
  leverage <- if (is.null(past$moments)) leverage_of(past, point) else list()
  if (!is.null(point$last) && past$count > 3 * count_parameters(point$model)) {
    point$model <- point$last
    point$size <- penalty_of(point$model, past$context)$size
  }
  point$sums <- sum_past(past, point$model, empty_sums(past$context), leverage)
  point[c("last", "used", "fresh")] <- list(NULL, past$count, 0)
  measure_point(point, past$context)
}

#' The spectral start: the leading components of the whitened sum of residuals times arrays
#' @param past The past.
#' @param null A model of no effect, in the frame.
#' @param rank Integer vector.
#' @noRd
spectral_model <- function(past, null, rank) {
  point <- evaluate(past, null)
  if (length(null$scalars) > past$context$intercept && past$context$family == "gaussian") {
    point <- evaluate(past, move_scalars(point)$model)
  }
  resize_model(point, past$context, rank, keep = 0L * rank)$model
}

#' The better of a point and the end of a descent from another start
#' @param past The past.
#' @param best An appraised point.
#' @param start A model of the same rank.
#' @noRd
try_start <- function(past, best, start) {
  start$precision <- best$model$precision
  other <- descend(past, start, tolerance = 0.3, passes = 25)
  gain <- penalised_deviance(best, best$ridge) - penalised_deviance(other, best$ridge)
  better <- isTRUE(gain > 0.1 * dispersion_of(best, past$context))
  if (better) appraise(past, descend(past, other$model)) else best
}

#' A rough fit one rank above a point, or `NULL` if there is no room for one
#' @param past The past.
#' @param point A point.
#' @noRd
descend_higher <- function(past, point) {
  rank <- higher_rank(point$model)
  parameters <- tucker_parameters(past$context$dim, rank)
  if (any(rank > dim(point$model$core)) && past$count > 1.5 * parameters) {
    descend(past, resize_model(point, past$context, rank)$model, tolerance = 1, passes = 12)
  }
}

#' The fit of one rank, from a warm start and perhaps a spectral one
#' @param past The past.
#' @param warm A model of that rank from fewer observations, or `NULL`.
#' @param null,rank As for `spectral_model()`.
#' @param thorough Flag: may a second start be tried?
#' @noRd
fit_rank <- function(past, warm, null, rank, thorough) {
  best <- appraise(past, descend(past, warm %||% spectral_model(past, null, rank)))
  if (thorough && !is.null(warm) && !is_sound(best)) {
    best <- try_start(past, best, spectral_model(past, null, rank))
  }
  best
}

#' Try starts that are cut from a fit one rank higher, which a poor local minimum seldom survives
#' @param past The past.
#' @param best An appraised point.
#' @noRd
take_detour <- function(past, best) {
  higher <- if (!is_sound(best)) descend_higher(past, best)
  if (is.null(higher)) {
    return(best)
  }
  rank <- dim(best$model$core)
  gain <- penalised_deviance(best, best$ridge) - penalised_deviance(higher, best$ridge)
  # If the extra component is real, it may be a better choice than any of the others.
  level <- noise_gain(rank, dim(higher$model$core), past$context$dim)
  real <- gain > level * ranking_noise(best, past$context)
  for (place in if (real) utils::head((max(rank) + 1):1, 3) else max(rank) + 1) {
    best <- try_start(past, best, drop_component(higher$model, rank, place))
  }
  best
}

#' A model without one component in each mode that is above a given rank
#' @param model A model.
#' @param rank Integer vector: at most one below the model's in each mode.
#' @param place Whole number: which component, counted from the strongest, or else the last.
#' @noRd
drop_component <- function(model, rank, place) {
  axes <- lapply(seq_along(rank), function(mode) {
    all <- svd(core_unfold(model$core, mode), nv = 0)$u
    if (ncol(all) > rank[mode]) all[, -min(place, ncol(all)), drop = FALSE] else all
  })
  model$factors <- Map(`%*%`, model$factors, axes)
  model$core <- project_core(model$core, axes)
  model
}

#' A core times the transposes of matrices, one for each mode
#' @param core Array.
#' @param axes List of matrices.
#' @noRd
project_core <- function(core, axes) {
  for (basis in axes) core <- crossprod(matrix(core, nrow(basis)), basis)
  array(core, vapply(axes, ncol, integer(1)))
}
