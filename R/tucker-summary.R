#' Summaries of a streaming regression
#'
#' `summary()` gives intervals for the intercept and the scalar covariates, and counts the entries
#' of the coefficient array that differ from zero at a false discovery rate of `1 - level`.
#' `confint()` gives those intervals as a matrix, or those of any linear forms.
#'
#' @param object A fit from [online_tucker()].
#' @param level Number between 0 and 1: the confidence level.
#' @param parm Names or positions of scalar coefficients (by default all of them), or a list or
#'   index matrix of forms, as for [linear_forms()].
#' @param ... For `confint()`, the `type` and `horizon` of [confint.linear_forms()].
#' @return `summary()` gives a list that prints as a short report. Its `coefficients` is a data
#'   frame with one row for each scalar coefficient, in the columns of [tidy.online_tucker()].
#'   `confint()` gives a matrix with two columns.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(6, 5, 4), rank = 2, n = 1000)
#' age <- runif(1000, 20, 80)
#' fit <- online_tucker(data$x, data$y + 0.1 * age, rank = 2, covariates = data.frame(age))
#' summary(fit)
#' confint(fit, "age")
#' @export
summary.online_tucker <- function(object, level = 0.95, ...) {
  check_no_dots(...)
  level <- check_level(level)
  state <- inference_state(object)
  entries <- if (!is.null(state$covariance)) describe_map(map_entries(object, state, level, "BH"))
  structure(
    list(
      fields = describe_fit(object, state), entries = entries[names(entries) != "Shape"],
      coefficients = tidy(scalar_forms(object, state), conf.level = level), level = level
    ),
    class = "summary.online_tucker"
  )
}

#' @rdname summary.online_tucker
#' @export
confint.online_tucker <- function(object, parm, level = 0.95, ...) {
  if (missing(parm)) parm <- NULL
  if (is.list(parm) || is.array(parm)) {
    return(confint(linear_forms(object, parm), level = level, ...))
  }
  confint(scalar_forms(object, inference_state(object)), parm, level, ...)
}

#' A fit in a few fields
#' @param fit A fit.
#' @param state List: its `inference_state()`.
#' @noRd
describe_fit <- function(fit, state) {
  modes <- names(fit$dimnames)
  covariates <- setdiff(fit$scalar_names, "(Intercept)")
  list(
    Model = paste0(fit$family, " family, method \"", fit$method, "\""),
    Coefficient = paste0(
      format_shape(fit$dim),
      if (length(modes) > 0 && all(nzchar(modes))) paste0(" (", paste(modes, collapse = " x "), ")")
    ),
    Rank = paste0(
      format_shape(dim(state$core)), if (fit$automatic) ", chosen from the data", " (",
      format_count(tucker_parameters(fit$dim, dim(state$core))), " parameters)"
    ),
    Covariates = if (length(covariates) > 0) toString(covariates, width = 120),
    Observations = paste0(
      format_count(fit$n), if (fit$skipped > 0) paste0(" (", format_count(fit$skipped), " skipped)")
    ),
    `Residual SD` = if (fit$family == "gaussian") format(state$sigma, digits = 4),
    Tracking = if (!is.null(fit$track)) toString(check_tracked(fit)$forms$names, width = 120),
    Intervals = if (is.null(state$reason)) "available" else state$reason
  )
}

#' @export
print.online_tucker <- function(x, ...) {
  print_fields("Online Tucker regression", describe_fit(x, inference_state(x, variance = FALSE)))
  invisible(x)
}

#' @export
print.summary.online_tucker <- function(x, ...) {
  print_fields("Online Tucker regression", x$fields)
  if (nrow(x$coefficients) > 0) {
    cat("\nScalar coefficients, with ", format(100 * x$level), "% intervals\n", sep = "")
    repeated <- identical(attr(x$coefficients, "reason"), x$fields$Intervals)
    print_estimates(if (repeated) with_reason(x$coefficients, NULL) else x$coefficients, Inf)
  }
  if (length(x$entries) > 0) print_fields("\nEntries of the coefficient", x$entries)
  invisible(x)
}
