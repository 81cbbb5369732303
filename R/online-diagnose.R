#' Check a streaming regression
#'
#' @param x A fit from [online_tucker()].
#' @param ... Not used.
#' @return A list that prints as a short report. Measures that a fit cannot give are `NA`.
#'   * `status`: `"ready"`, `"warming up"` or `"searching"`; and the `reason` if it is not ready.
#'   * `store`: how the past is held, as `"rows"`, `"moments"`, `"linearised"` or (for SGD)
#'     `"average"`; and `held`, the number of raw observations in the fit.
#'   * `n`, the observations added, and `discarded`, those that do not count towards precision.
#'   * `error`: the root mean square of the recent one-step-ahead residuals, each from a fit that
#'     had not seen its observation; and `baseline`, the standard deviation of the same responses.
#'   * `strength`: the Wald statistic of the weakest component, over what fitting noise would give.
#'     Under 1.5 it cannot be told from noise.
#'   * `lack_of_fit`: the same ratio for the best component that the rank leaves out. Above 1.5 the
#'     rank is too low. With linearised sums it is a rough figure, which assumes that the covariance
#'     of the arrays is separable.
#'   * `autocorrelation` of the recent residuals at lag 1, with its `autocorrelation_p`. If it is
#'     marked, give `cluster`.
#'   * `drift`: how far the latest observations pulled the estimate, over what noise would do. It is
#'     about 1 for a steady stream; above 3, the coefficient or the level has probably changed.
#'   * `advice`: what these figures suggest, in sentences.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(6, 5, 4), rank = 2, n = 1000)
#' diagnose(online_tucker(data$x, data$y, rank = 1))
#' @export
diagnose.online_tucker <- function(x, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  state <- inference_state(x, variance = FALSE)
  report <- list(
    status = state$status, reason = state$reason, store = "average", held = 0, n = x$n,
    discarded = x$n - state$n, strength = NA_real_, lack_of_fit = NA_real_, drift = NA_real_
  )
  if (x$method == "newton") report <- utils::modifyList(report, diagnose_newton(x))
  report <- c(report, diagnose_residuals(recent_residuals(x), x$n))
  report$advice <- diagnosis_advice(report, x)
  structure(report, class = "tucker_diagnosis")
}

#' The part of a diagnosis that comes from the one-step-ahead residuals
#' @param recent Data frame from `recent_residuals()`.
#' @param n Number: the observations so far. The first half of them had poor fits to go by.
#' @noRd
diagnose_residuals <- function(recent, n) {
  recent <- recent[recent$observation > n / 2 & is.finite(recent$residual), ]
  residual <- if (nrow(recent) >= 10) recent$residual else NA_real_
  centred <- residual - mean(residual)
  products <- centred[-1] * centred[-length(centred)]
  list(
    error = sqrt(mean(residual^2)), baseline = stats::sd(recent$fitted + recent$residual),
    autocorrelation = sum(products) / sum(centred^2),
    autocorrelation_p = 2 * stats::pnorm(-abs(sum(products)) / sqrt(sum(products^2)))
  )
}

#' The part of a diagnosis that only the default method has
#' @param fit A fit.
#' @noRd
diagnose_newton <- function(fit) {
  state <- fit$state
  report <- list(
    store = store_of(state), held = if (is.null(state$rows)) state$waiting else state$seen
  )
  if (state$seen == 0) {
    return(report)
  }
  fit <- add_pending(fit)
  context <- new_context(fit)
  main <- measure_point(current_point(fit$state$points$main, context), context)
  drifts <- c(state$drift, measure_drift(fit))
  c(report, list(
    strength = min(unlist(main$quality$strengths)), lack_of_fit = lack_of_fit(fit, main),
    drift = if (length(drifts) > 0) max(drifts) else NA_real_
  ))
}

#' What a diagnosis suggests, in sentences
#' @param report List: the figures of a diagnosis.
#' @param fit The fit.
#' @noRd
diagnosis_advice <- function(report, fit) {
  correlated <- report$autocorrelation > 0.1 && report$autocorrelation_p < 0.001
  as.character(c(
    if (isTRUE(report$strength < 1.5) && !fit$automatic) {
      "The weakest component cannot yet be told from noise: the rank may be too high."
    },
    if (isTRUE(report$lack_of_fit > 1.5)) {
      "A higher rank fits better. Intervals are for the best coefficient of the present rank."
    },
    if (isTRUE(correlated) && is.null(fit$clusters)) {
      "Residuals are correlated in time, so intervals may be too narrow: give `cluster`."
    },
    if (isTRUE(report$drift > 3)) {
      "The latest observations disagree with the earlier ones; the fit is an average of both."
    }
  ))
}

#' @export
print.tucker_diagnosis <- function(x, ...) {
  figure <- function(value, ...) if (!is.na(value)) paste0(format(value, digits = 3), ...)
  print_fields("Diagnosis of an online Tucker regression", list(
    Status = paste(c(x$status, x$reason), collapse = ". "),
    Observations = paste0(
      format_count(x$n), if (x$discarded > 0) paste0(" (", format_count(x$discarded), " discarded)")
    ),
    `Past held as` = paste0(x$store, " (", format_count(x$held), " raw observations)"),
    `One-step-ahead error` = figure(x$error, " (the responses' SD is ", figure(x$baseline), ")"),
    `Weakest component` = figure(x$strength, " times the noise level"),
    `Next component` = figure(x$lack_of_fit, " times the noise level"),
    Autocorrelation = figure(
      x$autocorrelation, " at lag 1 (p ", if (isTRUE(x$autocorrelation_p >= 1e-4)) "= ",
      format.pval(x$autocorrelation_p, digits = 2, eps = 1e-4), ")"
    ),
    Drift = figure(x$drift, " (about 1 in a steady stream)"),
    Advice = if (length(x$advice) > 0) paste(x$advice, collapse = " ")
  ))
  invisible(x)
}
