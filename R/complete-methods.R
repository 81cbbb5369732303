#' Read a completed array
#'
#' Methods for the result of [tubal_complete()].
#'
#' A fit is a plain list. These parts are meant to be read:
#' * `rank`: the tubal rank of the factors. A refined array need not have it.
#' * `rows`, `cols`: the cross.
#' * `settings`: the `transform`, `penalty`, `smoothness`, `tube` modes and `offset` that were used.
#' * `exact`: whether the fit matches every observation with fewer unknowns than those.
#' * `converged`, and `history`: the residual after each iteration of the last fit.
#' * `tuning`: a data frame of the settings that were tried, with their hold-out errors.
#' * `holdout`: its `kind` and size `n`, the fit's root mean square `error` on it, and that of a
#'   `baseline` that adds a mean for each slice of each mode.
#' * `outliers`: in a robust fit, a flag for each entry of `observations`.
#'
#' @param x,object,fit A fit from [tubal_complete()].
#' @param outliers String: whether the outliers of a robust fit are kept, or replaced by the model's
#'   values.
#' @param index The entries to predict: a matrix or data frame with a column for each mode, which
#'   holds positions or labels. `NULL` takes every gap, in the array's order.
#' @param interval String: `"prediction"` adds an interval for each entry's true value.
#' @param level Number between 0 and 1: the intervals' coverage.
#' @param ... Not used.
#' @return
#' * `as.array()`: the array, with its observed entries untouched and its gaps filled.
#' * `fitted()`: the array of the model's values, at observed entries too.
#' * `residuals()`: the array of observed minus fitted values, with `NA` in the gaps.
#' * `predict()`: a vector of the model's values, or a matrix with the columns `fit`, `lwr` and
#'   `upr`. It never forms the whole array, so it suits tables of any size.
#' * `nobs()`: the number of observed entries.
#' * `drop_observations()`: the fit, for `fitted()` and `predict()` alone. The model's values at
#'   the observed entries are still close to the data, and in an exact fit they equal it.
#' @examples
#' fit <- tubal_complete(tccs_sample(volcano, slices = 0.4, prob = 0.6), rank = 5)
#' summary(fit)
#' image(as.array(fit))
#' predict(fit, rbind(c(20, 30), c(40, 10)))
#' @name tubal_fit
NULL

#' @rdname tubal_fit
#' @export
as.array.tubal_fit <- function(x, outliers = c("keep", "replace"), ...) {
  check_no_dots(...)
  outliers <- check_choice(outliers)
  observations <- fit_observations(check_tubal_fit(x))
  if (outliers == "replace" && !is.null(x$outliers)) {
    observations <- subset_observations(observations, !x$outliers)
  }
  completed <- fitted(x)
  completed[observations$index] <- observations$values
  completed
}

#' @rdname tubal_fit
#' @importFrom stats fitted
#' @export
fitted.tubal_fit <- function(object, ...) {
  check_no_dots(...)
  check_tubal_fit(object)
  check_dense(object$dim, 2)
  values <- object$dense %||% model_array(object$model, threads = object$control$threads)
  unfilled <- object$empty$unfilled
  if (any(lengths(unfilled) > 0)) {
    values[unfilled[[1]], , ] <- values[, unfilled[[2]], ] <- values[, , unfilled[[3]]] <- NA
  }
  from_view(within_bounds(values, object$control$bounds), object)
}

#' @rdname tubal_fit
#' @importFrom stats residuals
#' @export
residuals.tubal_fit <- function(object, ...) {
  check_no_dots(...)
  observations <- fit_observations(check_tubal_fit(object))
  check_dense(object$dim)
  observations$values <- observations$values - fit_values(object, observations$index)
  as.array(observations)
}

#' @rdname tubal_fit
#' @importFrom stats predict
#' @export
predict.tubal_fit <- function(object, index = NULL, interval = c("none", "prediction"),
                              level = 0.95, ...) {
  check_no_dots(...)
  check_tubal_fit(object)
  interval <- check_choice(interval)
  level <- check_level(level)
  index <- if (is.null(index)) {
    check_dense(object$dim, 2 + length(object$dim))
    unname(which(is.na(as.array(fit_observations(object))), arr.ind = TRUE, useNames = TRUE))
  } else {
    check_entry_index(index, object$dim, object$dimnames, "index")
  }
  estimate <- fit_values(object, index)
  if (interval == "none") {
    return(estimate)
  }
  limits <- prediction_limits(object, view_index(index, object$dim, object$axes), estimate, level)
  cbind(fit = estimate, within_bounds(limits, object$control$bounds))
}

#' @rdname tubal_fit
#' @export
nobs.tubal_fit <- function(object, ...) {
  check_tubal_fit(object)$n
}

#' @rdname tubal_fit
#' @export
drop_observations.tubal_fit <- function(fit, ...) {
  check_no_dots(...)
  check_tubal_fit(fit)
  fit[c("observations", "outliers")] <- list(NULL)
  fit
}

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
  tube <- vapply(settings$tube, mode_label, "", dimnames = fit$dimnames)
  state <- if (fit$exact) "exact" else if (fit$converged) "converged" else "not converged"
  list(
    Observed = format_share(fit$n, fit$dim),
    Cross = format_cross(fit$rows, fit$cols, view_dim(fit$dim, fit$axes)),
    Rank = paste0(fit$rank, if (isTRUE(fit$refinement$used)) ", then refined as a dense array"),
    Transform = if (length(tube) > 0) paste(settings$transform, "along", paste(tube, collapse = " x ")),
    Penalty = if (settings$penalty > 0) {
      paste0(number(settings$penalty), ", smoothness ", paste(number(settings$smoothness), collapse = " and "))
    },
    Solver = paste(state, "after", nrow(fit$history), "iterations"),
    `Hold-out` = if (!is.null(fit$holdout)) {
      paste0(
        "error ", number(fit$holdout$error), " on ", format_count(fit$holdout$n), " entries; ",
        number(fit$holdout$baseline), " from slice means alone"
      )
    },
    Outliers = if (!is.null(fit$outliers)) paste(format_count(sum(fit$outliers)), "left out"),
    `Empty slices` = format_empty_slices(fit)
  )
}
