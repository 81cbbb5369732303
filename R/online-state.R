sealed_fields <- c("dim", "rank", "automatic", "intercept", "n", "skipped", "control", "state")
recent_size <- 1000

#' Record the layout of a fit's parts, so that damage to any of them shows
#' @param fit A fit, with or without its class.
#' @noRd
seal_fit <- function(fit) {
  fit <- unclass(fit)
  fit$seal <- core_seal(fit[sealed_fields])
  class(fit) <- "online_tucker"
  fit
}

#' Refuse what is not a whole streaming fit
#' @param fit Any object.
#' @param arg String: the argument's name.
#' @noRd
check_online_fit <- function(fit, arg = deparse(substitute(fit))) {
  check_fit(fit, "online_tucker", c(sealed_fields, "seal", "scalar_names", "design"), arg)
  fit <- unclass(fit)
  one_of <- function(x, choices) is.character(x) && length(x) == 1 && x %in% choices
  whole <- c(
    seal = is.double(fit$seal) && length(fit$seal) == length(sealed_fields),
    method = one_of(fit$method, c("newton", "sgd")), kind = one_of(fit$kind, c("dense", "entries")),
    family = one_of(fit$family, names(families)),
    na_action = one_of(fit$na_action, c("error", "skip")), batches = is.character(fit$batches),
    design = is.list(fit$design), scalar_names = is.character(fit$scalar_names),
    clusters = is.null(fit$clusters) || is.double(fit$clusters)
  )
  if (!all(whole)) abort_damaged(names(whole)[!whole][1])
  changed <- is.na(fit$seal) | fit$seal != core_seal(fit[sealed_fields])
  if (any(changed)) abort_damaged(sealed_fields[changed][1])
  labels <- lengths(fit$dimnames, use.names = FALSE)
  if (length(labels) > 0 && !identical(labels, fit$dim * (labels > 0))) abort_damaged("dimnames")
}

#' All that estimates and intervals are read from
#' @param fit Any object: a fit.
#' @param variance Flag: is the covariance wanted?
#' @return A list of the `core`, `factors` and named `scalars`; their `covariance` (in that order,
#'   or `NULL` with a `reason`) and the `unidentified` directions in it; the degrees of freedom
#'   `df`, the count `n` behind the covariance, `sigma` and `status`; and perhaps a `guard`, which
#'   holds the first five for a fit of higher rank.
#' @noRd
inference_state <- function(fit, variance = TRUE) {
  check_online_fit(fit, "fit")
  state <- method_of(fit)$state(fit, variance)
  if (!all(is.finite(c(state$core, unlist(state$factors), state$scalars)))) abort_damaged("state")
  state
}

#' @rdname drop_observations
#' @details A streaming fit keeps its estimates and intervals, and can still be updated. If it held
#'   rows and is not yet precise enough to do without them, later updates start a search that does
#'   not count the earlier observations.
#' @export
drop_observations.online_tucker <- function(fit, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  check_online_fit(fit)
  fit <- method_of(fit)$forget(fit)
  fit$state$recent <- NULL
  seal_fit(fit)
}

#' Add to the record of one-step-ahead predictions, of which the latest are kept
#' @param recent List of `fitted` and `residual`, or `NULL`.
#' @param fitted,residual Numeric vectors: the new ones.
#' @noRd
keep_recent <- function(recent, fitted, residual) {
  list(
    fitted = last_values(c(recent$fitted, last_values(fitted))),
    residual = last_values(c(recent$residual, last_values(residual)))
  )
}

#' As many of the last values of a vector as the record keeps
#' @param x Vector.
#' @noRd
last_values <- function(x) {
  if (length(x) > recent_size) x[(length(x) - recent_size + 1):length(x)] else x
}

#' The latest one-step-ahead predictions: a data frame of `observation`, `fitted` and `residual`
#' @param fit A fit.
#' @noRd
recent_residuals <- function(fit) {
  if (fit$method == "newton") fit <- add_pending(fit, lasting = FALSE)
  residual <- as.double(fit$state$recent$residual)
  data.frame(
    observation = fit$n - length(residual) + seq_along(residual),
    fitted = as.double(fit$state$recent$fitted), residual = residual
  )
}
