#' Coefficients of a streaming regression
#'
#' @param object A fit from [online_tucker()].
#' @param component `"entries"` for the coefficient array, or `"covariates"` for the intercept and
#'   the coefficients of the scalar covariates.
#' @param ... Not used.
#' @return
#'   * `coef()`: an array of the shape of one covariate array, with its dimnames; or a named vector.
#'   * `vcov()`: the covariance matrix of those values. For a large array, choose some entries with
#'     [linear_forms()].
#'   * `nobs()`: the number of observations taken in.
#'   * `sigma()`: the standard deviation of the noise, for the gaussian family.
#'   * `fitted()` and `residuals()`: the one-step-ahead predictions and errors of up to the last
#'     1,000 observations, named by their place in the stream. For others, use `predict()`.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(6, 5, 4), rank = 2, n = 1000, intercept = 3)
#' fit <- online_tucker(data$x, data$y, rank = 2)
#' coef(fit)[, , 1]
#' coef(fit, "covariates")
#' c(nobs(fit), sigma(fit))
#' @importFrom stats coef confint df.residual fitted nobs predict residuals sigma vcov
#' @export
coef.online_tucker <- function(object, component = c("entries", "covariates"), ...) {
  check_no_dots(...)
  component <- check_choice(component)
  state <- inference_state(object, variance = FALSE)
  if (component == "entries") expand_tucker(state, object$dimnames) else state$scalars
}

#' @rdname coef.online_tucker
#' @export
vcov.online_tucker <- function(object, component = c("entries", "covariates"), ...) {
  check_no_dots(...)
  check_online_fit(object)
  if (check_choice(component) == "covariates") {
    return(vcov(scalar_forms(object, inference_state(object))))
  }
  check_memory(32 * prod(object$dim)^2, "The covariance of every entry")
  vcov(linear_forms(object, as.data.frame(arrayInd(seq_len(prod(object$dim)), object$dim))))
}

#' @rdname coef.online_tucker
#' @export
nobs.online_tucker <- function(object, ...) {
  check_online_fit(object)
  object$n
}

#' @rdname coef.online_tucker
#' @export
sigma.online_tucker <- function(object, ...) {
  check_no_dots(...)
  inference_state(object, variance = FALSE)$sigma
}

#' @rdname coef.online_tucker
#' @export
fitted.online_tucker <- function(object, ...) {
  recent_column(object, "fitted", ...)
}

#' @rdname coef.online_tucker
#' @export
residuals.online_tucker <- function(object, ...) {
  recent_column(object, "residual", ...)
}

#' A column of `recent_residuals()`, named by observation
#' @param object A fit.
#' @param column String: the column's name.
#' @param ... The caller's dots.
#' @noRd
recent_column <- function(object, column, ...) {
  check_no_dots(...)
  check_online_fit(object)
  recent <- recent_residuals(object)
  stats::setNames(recent[[column]], sprintf("%.0f", recent$observation))
}
