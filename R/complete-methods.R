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
#'   holds positions or labels. In a data frame whose columns are named after the modes, numbers
#'   are labels too. `NULL` takes every gap, in the array's order.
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
#'   the observed entries are still close to the data, and in an exact fit they equal it. Summaries
#'   stay too, such as the mean and the spread.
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
  index <- entries_to_predict(index, object)
  estimate <- fit_values(object, index)
  if (interval == "none") {
    return(estimate)
  }
  limits <- prediction_limits(object, view_index(index, object$dim, object$axes), estimate, level)
  cbind(fit = estimate, within_bounds(limits, object$control$bounds))
}

#' Check the entries to predict, and give their positions
#' @param index Any object: the user's.
#' @param fit A checked fit.
#' @noRd
entries_to_predict <- function(index, fit) {
  if (is.null(index)) {
    check_dense(fit$dim, 2 + length(fit$dim))
    return(arrayInd(which(is.na(as.array(fit_observations(fit)))), fit$dim))
  }
  keys <- names(fit$dimnames)
  # In a table of keys, a number such as hour 8 is a label and not a position.
  if (is.data.frame(index) && length(keys) > 0 && all(keys %in% names(index))) {
    index <- match_keys(index, fit)
  }
  check_entry_index(index, fit$dim, fit$dimnames, "index")
}

#' @rdname tubal_fit
#' @export
nobs.tubal_fit <- function(object, ...) {
  check_tubal_fit(object)$n
}

#' @rdname tubal_fit
#' @export
drop_observations.tubal_fit <- function(fit, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  check_tubal_fit(fit)
  fit[c("observations", "outliers")] <- list(NULL)
  fit
}

#' The t-CUR decomposition of a fit's model, on the fit's cross
#' @param fit Any object of class `tubal_fit`.
#' @noRd
fit_cur <- function(fit) {
  model <- check_tubal_fit(fit, "x")$model
  if (fit$method != "itcurtc" || model$transform$kind != "fft") {
    abort_input("Only a fit by the method {.val itcurtc}, with the FFT, has a C, U and R.")
  }
  check_dense(c(sum(model$dim[1:2] * lengths(fit[c("cols", "rows")])), model$dim[3]), 2)
  block <- function(rows, cols) {
    values <- model_array(model, rows, cols, fit$control$threads)
    labels <- fit$dimnames[fit$axes]
    if (length(labels) == 3) {
      dimnames(values) <- replace(labels, 1:2, list(labels[[1]][rows], labels[[2]][cols]))
    }
    values
  }
  whole <- whole_cross(model$dim)
  parts <- list(
    C = block(whole$rows, fit$cols), U = block(fit$rows, fit$cols), R = block(fit$rows, whole$cols),
    rows = fit$rows, cols = fit$cols, rank = fit$rank + (model$centre != 0)
  )
  structure(parts, class = "tubal_cur")
}
