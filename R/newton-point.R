# A point is a `model` with its `sums` and its `ridge` penalty. One that has been appraised also has
# its `quality` (src/regression/information.h), the count of observations `used` in its sums, and
# how many of them are `fresh`: added since the model last moved.

# The gates. A model may be linearised for good when the remainder of its linearisation, and the
# step that a fresh block asks of it, are small beside the noise.
most_curvature <- 0.02
most_surprise <- 3.5
# Above this misfit, the rank is only an approximation, or a component is weak.
low_misfit <- 0.3

#' The number of free parameters of a model
#' @param model A model.
#' @noRd
count_parameters <- function(model) {
  open_width(model) - sum(dim(model$core)^2)
}

#' The variance of the noise, by the deviance
#' @param point A point.
#' @param context A context.
#' @noRd
dispersion_of <- function(point, context) {
  if (context$family != "gaussian") {
    return(1)
  }
  count <- point$sums$count
  parameters <- count_parameters(point$model)
  # With few observations for each parameter, a small deviance says little.
  least <- context$frame$variance * max(1 - count / (1.5 * parameters), 1e-20)
  max(point$sums$deviance / max(count - parameters, count / 3), least)
}

#' The weight of the ridge penalty
#'
#' It is that of a prior under which the model explains all the variance, and fades as observations
#' outnumber the parameters. A model whose prior has a tuned `precision` may have more.
#' @param point,context As for `dispersion_of()`.
#' @noRd
ridge_of <- function(point, context) {
  parameters <- count_parameters(point$model)
  dispersion <- dispersion_of(point, context)
  # On the scale of a link, the responses do not bound that variance, so the model's own is used.
  variance <- max(context$frame$variance, if (context$family != "gaussian") sum(point$model$core^2))
  prior <- parameters * min(dispersion / variance, 1)
  max(prior * min(3 * parameters / point$sums$count, 1), dispersion * point$model$precision)
}

#' The penalty of src/regression/penalty.h: its `size`, and its `score` in open coordinates
#' @param model A model.
#' @param context A context.
#' @noRd
penalty_of <- function(model, context) {
  score <- call_core(core_penalty_score(model, context$frame))
  list(score = score, size = sum(score[seq_along(model$core)] * model$core))
}

#' A Levenberg-Marquardt step: a list of the new `model` and the expected `decrement` in deviance
#' @param point,context As for `dispersion_of()`.
#' @param newton Flag: use the full Hessian, where the residual tensor is known?
#' @param damping Number: a share of the mean information.
#' @noRd
take_step <- function(point, context, newton = FALSE, damping = 0) {
  step <- call_core(core_step(point, context$frame, newton, damping, context$threads))
  step$model$precision <- point$model$precision
  step
}

#' A point moved to the minimum of its quadratic
#' @param point,context As for `dispersion_of()`.
#' @param newton Flag, as for `take_step()`.
#' @noRd
move_point <- function(point, context, newton = is_supported(point)) {
  step <- take_step(point, context, newton)
  point$model <- step$model
  # At the minimum, the score just balances the penalty.
  point$sums$score <- point$ridge * penalty_of(step$model, context)$score
  point$sums$deviance <- max(point$sums$deviance - step$decrement, 0)
  point$fresh <- 0
  point
}

#' A point whose scalars alone have taken a step
#' @param point A point.
#' @noRd
move_scalars <- function(point) {
  count <- length(point$model$scalars)
  rows <- open_width(point$model) - count + seq_len(count)
  if (count > 0) {
    gram <- point$sums$gram[rows, rows, drop = FALSE]
    floor <- diag(1e-8 * max(gram, 1), count)
    point$model$scalars <- point$model$scalars + solve(gram + floor, point$sums$score[rows])
  }
  point
}

#' Measure a point's quality
#' @param point A point with a meat.
#' @param context A context.
#' @noRd
measure_point <- function(point, context) {
  whole <- replace(point, "sums", list(close_clusters(point$sums)))
  least_noise <- 1e-12 * context$frame$variance
  # Separable classes leave no residual, though the fit is far from certain.
  if (context$family == "binomial") least_noise <- 0.8
  quality <- call_core(core_quality(whole, context$frame, least_noise, context$threads))
  quality$supported <- possible_rank(quality$supported)
  point$quality <- c(quality, used = point$used)
  point
}

#' Does the data support every component of a point?
#' @param point An appraised point.
#' @noRd
is_supported <- function(point) {
  all(point$quality$supported == dim(point$model$core))
}

#' Is a point so plainly the best of its rank that no other start need be tried?
#' @param point An appraised point.
#' @noRd
is_sound <- function(point) {
  is_supported(point) && point$quality$misfit < low_misfit && !isTRUE(point$stalled)
}

#' Is a point sound, and each of its directions known to within a few degrees?
#' @param point An appraised point.
#' @noRd
is_calm <- function(point) {
  is_sound(point) && point$quality$spread < 0.01
}

#' Is a point precise enough to be linearised? Weak components need many observations before it is
#' safe to take them for noise.
#' @param point An appraised point.
#' @noRd
passes_gates <- function(point) {
  needed <- count_parameters(point$model) * if (is_supported(point)) 3 else 10
  point$sums$count >= needed && point$quality$curvature < most_curvature && !isTRUE(point$stalled)
}

#' The largest Tucker rank that is possible, and no higher than a given one in any mode
#' @param rank Integer vector.
#' @noRd
possible_rank <- function(rank) {
  largest <- which.max(rank)
  rank[largest] <- min(rank[largest], prod(rank[-largest]))
  as.integer(rank * all(rank > 0))
}

#' The rank that is one higher in every mode that has room
#' @param model A model.
#' @noRd
higher_rank <- function(model) {
  possible_rank(pmin(dim(model$core) + 1L, vapply(model$factors, nrow, integer(1))))
}

#' Change the rank of a point's model, with faint new components along its residual tensor
#' @param point,context As for `dispersion_of()`.
#' @param rank Integer vector: the new rank.
#' @param keep Integer vector: how many of its strongest components each mode keeps.
#' @return A list of the `model`, and the `evidence` for the new components: about 1 for noise, if
#'   the frame's covariance is right.
#' @noRd
resize_model <- function(point, context, rank, keep = pmin(dim(point$model$core), rank)) {
  sums <- point$sums
  resized <- call_core(
    core_resize(point, context$frame, keep, rank, sums$count, context$threads)
  )
  resized$model$precision <- point$model$precision
  squares <- max(sums$squares, 1e-12 * sums$count * context$frame$variance)
  list(model = resized$model, evidence = resized$gain * sums$count^2 / squares)
}
