least_clusters <- 5

#' What `inference_state()` gives for the default method
#' @param fit A fit.
#' @param variance Flag: is the covariance wanted?
#' @noRd
state_newton <- function(fit, variance) {
  if (fit$state$seen == 0) {
    model <- null_model(fit, fit$rank)
    names(model$scalars) <- fit$scalar_names
    return(c(model, list(
      df = Inf, n = 0, sigma = NA_real_, status = "warming up",
      reason = "There are no observations."
    )))
  }
  fit$state$points[c("rival", if (!variance) "guard")] <- NULL
  points <- add_pending(fit, lasting = FALSE)$state$points
  context <- new_context(fit)
  main <- current_point(points$main, context)
  doubt <- interval_doubt(main, fit, searching = !is.null(points$main$search))
  backed <- variance && is.null(doubt)
  state <- describe_point(main, fit, context, backed, newton = TRUE)
  if (backed) state$covariance <- state$covariance * one_pass_allowance(fit, main)^2
  guard <- if (backed) current_point(points$guard, context)
  if (!is.null(guard) && guard$used >= 2 * count_parameters(guard$model)) {
    state$guard <- describe_point(guard, fit, context, backed, newton = FALSE)
  }
  residual_df <- main$sums$count - main$quality$effective
  c(state, list(
    df = if (context$clustered) max(count_clusters(main$sums) - 1, 1) else max(residual_df, 1),
    n = main$used, sigma = if (residual_df > 0) sqrt(main$sums$deviance / residual_df) else NA_real_
  ), if (is.null(doubt)) list(status = "ready") else doubt)
}

#' The factor by which standard errors grow, where one pass may have missed the best fit
#'
#' If the rank is only an approximation, the loss is nearly flat in some directions, and old sums
#' hold the estimate back along them. A spurious component is flat too, but leaves no lack of fit.
#' @param fit A fit.
#' @param main Its present point.
#' @noRd
one_pass_allowance <- function(fit, main) {
  flatness <- min((main$quality$misfit - low_misfit) / 0.5, 1)
  if (store_of(fit$state) != "linearised" || fit$kind != "dense" || flatness <= 0) {
    return(1)
  }
  1 + flatness * min(max(lack_of_fit(fit, main) - 1.5, 0), 1.5)
}

#' The point that stands for a track or a refit, after the step that its fresh observations ask for
#' @param track A track, a point or `NULL`.
#' @param context A context.
#' @noRd
current_point <- function(track, context) {
  point <- shown_point(track)
  if (!is.null(point) && point$fresh > 0) move_point(point, context) else point
}

#' The number of clusters in some sums
#' @param sums Sums.
#' @noRd
count_clusters <- function(sums) {
  length(unique(join_field(sums$pages, "ids"))) + sum(sums$clusters_closed)
}

#' The `status` and `reason` of a point that cannot back intervals, or `NULL`
#' @param point An appraised point.
#' @param fit A fit.
#' @param searching Flag: does the point stand for a search?
#' @noRd
interval_doubt <- function(point, fit, searching) {
  parameters <- count_parameters(point$model)
  needed <- max(parameters * if (is_supported(point)) 3 else 6, 20)
  reason <- if (isTRUE(point$outdated) || (searching && point$used < min(needed, fit$n))) {
    paste(
      "There is no room for the observations, so the fit is searching on fresh blocks of them.",
      "Intervals come once it settles; more `memory` brings them sooner."
    )
  } else if (point$used < needed) {
    paste0(
      "Intervals for ", format_count(parameters), " parameters need at least ",
      format_count(needed), " observations",
      if (!is_supported(point)) ", while a component cannot be told from noise", "."
    )
  } else if (fit$family != "gaussian" && point$sums$deviance < 0.01 * point$sums$count) {
    "The responses hardly vary, or the classes are separated, so the estimate has no bound."
  } else if (isTRUE(point$stalled)) {
    "The fit has not converged on the observations so far: add data, or lower the rank."
  } else if (point$quality$curvature > 5 * most_curvature) {
    "The factors are still too uncertain for intervals to hold: add data, or lower the rank."
  } else if (!is.null(fit$clusters) && count_clusters(point$sums) < least_clusters) {
    paste("Intervals need at least", least_clusters, "clusters.")
  }
  if (!is.null(reason)) list(status = if (searching) "searching" else "warming up", reason = reason)
}

#' A point's model in the data's units, perhaps with its covariance
#' @param point An appraised point.
#' @param fit A fit.
#' @param context Its context.
#' @param variance Flag: is the covariance wanted?
#' @param newton Flag: is the bread the full Hessian?
#' @noRd
describe_point <- function(point, fit, context, variance, newton) {
  raw <- raw_model(point$model, context$frame, fit$intercept)
  if (variance) {
    dispersion <- dispersion_of(point, context)
    sandwich <- fit$control$variance == "sandwich" || context$clustered
    point$sums <- close_clusters(point$sums)
    if (!sandwich) point$sums$meat <- dispersion * point$sums$gram
    parts <- call_core(
      core_covariance(point, context$frame, newton && sandwich, dispersion, context$threads)
    )
    convert <- function(directions) raw_directions(directions, raw, context$frame, fit$intercept)
    parts <- list(convert(t(convert(parts$covariance))), convert(parts$unidentified))
    if (!all(is.finite(diag(parts[[1]])))) abort_damaged("state")
    raw[c("covariance", "unidentified")] <- parts
  }
  names(raw$scalars) <- fit$scalar_names
  raw[names(raw) != "precision"]
}
