# Automatic rank, while rows or moments are held. The main fit aims at prediction: its ridge is
# tuned, and it keeps each component that explains more than noise could. The guard fit, one rank
# higher and hardly penalised, aims at having no bias.

least_gain <- 1.15

#' Fit the past at the rank that it supports
#' @param past The past.
#' @param main An appraised point: the best fit at the rank that was chosen last.
#' @return A list of the points `main` and `guard`.
#' @noRd
choose_rank <- function(past, main) {
  main <- prune_rank(past, tune_ridge(past, main))
  repeat {
    higher <- descend_higher(past, main)
    if (is.null(higher)) break
    higher <- appraise(past, replace(higher, "last", list(NULL)))
    if (gain_over_noise(higher, main, past$context) < least_gain) break
    candidate <- prune_rank(past, higher)
    if (length(candidate$model$core) <= length(main$model$core)) break
    main <- tune_ridge(past, appraise(past, descend(past, candidate$model)))
  }
  guard <- higher %||% main
  if (guard$quality$effective > 0.97 * guard$quality$free) {
    return(list(main = main, guard = higher))
  }
  guard$model$precision <- NULL
  list(main = main, guard = appraise(past, descend(past, guard$model, tolerance = 1, passes = 8)))
}

#' Set the precision of the prior to that under which the data is most likely (MacKay's rule)
#'
#' The count of parameters is doubled, since components are also chosen to fit the noise.
#' @param past The past.
#' @param point An appraised point.
#' @noRd
tune_ridge <- function(past, point) {
  for (round in 1:4) {
    tuned <- point
    most <- past$count / past$context$frame$variance
    size <- penalty_of(point$model, past$context)$size
    tuned$model$precision <- min(2 * point$quality$effective / size, 10 * most)
    # A link has least information along the coefficient, so a prior would shrink a clear one much.
    if (past$context$family != "gaussian" && is_sound(point)) tuned$model$precision <- NULL
    change <- ridge_of(tuned, past$context) / point$ridge
    lost <- max(change, 1) * (1 - point$quality$effective / point$quality$free)
    if (abs(log(change)) < 0.4 || lost < 0.005) break
    point <- appraise(past, descend(past, tuned$model, tolerance = 0.2))
  }
  point
}

#' The fall in deviance that a higher rank gives by fitting noise of unit variance, at most
#'
#' The largest singular value of a noise tensor is about the sum of the roots of its lengths.
#' @param rank,higher Integer vectors: the two ranks.
#' @param dim Integer vector: the coefficient's shape.
#' @noRd
noise_gain <- function(rank, higher, dim) {
  raised <- higher > rank
  (sum(sqrt(dim - rank)[raised]) + sqrt(prod(rank[!raised]) - 1))^2 + prod(higher) - prod(rank) + 9
}

#' What a fit of higher rank gains, over `noise_gain()` for what the ridge leaves free
#' @param higher,lower Appraised points.
#' @param context A context.
#' @noRd
gain_over_noise <- function(higher, lower, context) {
  level <- noise_gain(dim(lower$model$core), dim(higher$model$core), context$dim)
  added <- function(field) higher$quality[[field]] - lower$quality[[field]]
  share <- min(max(added("effective") / max(added("free"), 1), 0.05), 1)
  gain <- penalised_deviance(lower, lower$ridge) - penalised_deviance(higher, lower$ridge)
  by_noise <- level * share * ranking_noise(higher, context)
  max(gain, 0) / (by_noise + 10 * deviance_rounding(higher$used, context))
}

#' The noise that a gain in deviance is set against
#'
#' Where a few wild residuals make the meat far exceed the mean deviance, going by the meat misses
#' components that predict well. So the geometric mean of the two is used, except with clusters.
#' @param point An appraised point.
#' @param context A context.
#' @noRd
ranking_noise <- function(point, context) {
  noise <- point$quality$noise
  even <- max(dispersion_of(point, context), point$sums$deviance / point$used)
  if (context$clustered) noise else sqrt(noise * min(even, noise))
}

#' Drop the components of a point that gain no more than noise would
#' @param past The past.
#' @param point An appraised point.
#' @noRd
prune_rank <- function(past, point) {
  rank <- dim(point$model$core)
  weakest <- vapply(point$quality$strengths, function(x) x[length(x)], numeric(1))
  weak <- point$quality$supported < rank & rank > 1
  first <- weak & weakest == min(weakest[weak], Inf)
  candidates <- unique(lapply(list(weak, first), function(drop) possible_rank(rank - drop)))
  for (candidate in if (any(weak)) candidates) {
    start <- resize_model(point, past$context, candidate)$model
    lower <- appraise(past, descend(past, start, tolerance = 0.2))
    if (gain_over_noise(point, lower, past$context) < least_gain) {
      return(prune_rank(past, lower))
    }
  }
  point
}

#' The strength of the best component that a fit's rank leaves out
#' @param fit A fit with none pending.
#' @param main Its present point.
#' @noRd
lack_of_fit <- function(fit, main) {
  context <- new_context(fit)
  rank <- higher_rank(main$model)
  if (all(rank == dim(main$model$core))) {
    return(0)
  }
  if (store_of(fit$state) == "linearised") {
    return(if (fit$kind == "dense") resize_model(main, context, rank)$evidence else NA_real_)
  }
  past <- past_of(fit)
  lower <- appraise(past, descend(past, main$model))
  higher <- descend_higher(past, lower)
  if (is.null(higher)) NA_real_ else gain_over_noise(appraise(past, higher), lower, context)
}
