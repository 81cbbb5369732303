#' @rdname tubal_fit
#' @export
print.tubal_fit <- function(x, ...) {
  check_tubal_fit(x)
  print_fields(fit_title(x), fit_fields(x))
  invisible(x)
}

#' @rdname tubal_fit
#' @export
summary.tubal_fit <- function(object, ...) {
  check_no_dots(...)
  check_tubal_fit(object)
  residuals <- if (!is.null(object$observations)) {
    observations <- fit_observations(object)
    errors <- observations$values - fit_values(object, observations$index)
    stats::setNames(stats::quantile(errors, na.rm = TRUE), c("Min", "1Q", "Median", "3Q", "Max"))
  }
  summary <- c(
    list(title = fit_title(object), fields = fit_fields(object), residuals = residuals),
    object[c("method", "rank", "settings", "converged", "holdout", "tuning", "refinement")]
  )
  structure(summary, class = "summary.tubal_fit")
}

#' @export
print.summary.tubal_fit <- function(x, ...) {
  print_fields(x$title, x$fields)
  show <- function(heading, table, ...) {
    if (NROW(table) == 0) {
      return()
    }
    cat("\n", heading, ":\n", sep = "")
    print(table, digits = 3, ...)
  }
  show("Residuals", x$residuals)
  show("Settings tried, with their hold-out errors", x$tuning, row.names = FALSE)
  show("Refinement", if (isTRUE(x$refinement$used)) x$refinement$steps, row.names = FALSE)
  invisible(x)
}

#' The first line of a fit's printout
#' @param fit A checked fit.
#' @noRd
fit_title <- function(fit) {
  paste0("Tubal completion of a ", format_shape(fit$dim), " array (method \"", fit$method, "\")")
}

#' The other lines of a fit's printout
#' @param fit A checked fit.
#' @noRd
fit_fields <- function(fit) {
  settings <- fit$settings
  number <- function(x) format(signif(x, 3), trim = TRUE)
  tube <- merged_label(fit$dimnames, settings$tube)
  smoothness <- paste(vapply(settings$smoothness, number, ""), collapse = " and ")
  state <- if (fit$exact) "exact" else if (fit$converged) "converged" else "not converged"
  list(
    Observed = format_share(fit$n, fit$dim),
    Cross = format_cross(fit$rows, fit$cols, view_dim(fit$dim, fit$axes)),
    Rank = paste0(fit$rank, if (isTRUE(fit$refinement$used)) ", then refined as a dense array"),
    Transform = if (nzchar(tube)) paste(settings$transform, "along", tube),
    Penalty = if (settings$penalty > 0) {
      paste0(number(settings$penalty), ", smoothness ", smoothness)
    },
    Solver = paste(state, "after", nrow(fit$history), "iterations"),
    `Hold-out` = format_holdout(fit$holdout),
    Outliers = if (!is.null(fit$outliers)) paste(format_count(sum(fit$outliers)), "left out"),
    `Empty slices` = format_empty_slices(fit)
  )
}

#' The name of some modes taken as one
#' @param dimnames List or `NULL`.
#' @param modes Integer vector.
#' @noRd
merged_label <- function(dimnames, modes) {
  paste(vapply(modes, mode_label, "", dimnames = dimnames), collapse = " x ")
}

#' A fit's hold-out error beside the baseline's, as text
#' @param holdout List from a fit, or `NULL`.
#' @noRd
format_holdout <- function(holdout) {
  if (!is.null(holdout)) {
    paste0(
      "error ", format(holdout$error, digits = 3), " on ", format_count(holdout$n), " entries; ",
      format(holdout$baseline, digits = 3), " from slice means alone"
    )
  }
}
