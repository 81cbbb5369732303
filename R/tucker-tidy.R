#' A streaming regression as data frames
#'
#' @param x A fit from [online_tucker()].
#' @param component Which coefficients to list: the intercept and scalar `"covariates"`, the
#'   `"entries"` of the array, or `"all"`, in that order.
#' @param conf.int Flag: include the intervals?
#' @param conf.level Number between 0 and 1: the confidence level.
#' @param newdata Covariate arrays, as `x` of [predict.online_tucker()]. A fit keeps no fitted
#'   values, so without `newdata` the result is the residuals of its most recent observations.
#' @param y Their `n` responses, or `NULL`.
#' @param covariates,interval As for [predict.online_tucker()].
#' @param ... Not used.
#' @return A data frame.
#'   * `tidy()`: one row for each coefficient, with `term`, a column for each mode (for entries),
#'     `estimate`, `std.error`, `statistic`, `p.value`, `conf.low` and `conf.high`.
#'   * `glance()`: one row, with `nobs`, `method`, `family`, `rank` (as text), `df` (the number of
#'     free parameters), `sigma` and `status`.
#'   * `augment()`: one row for each observation, with `.fitted`; `.lower` and `.upper` if an
#'     interval is asked for; and `y` and `.resid` if there are responses.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(6, 5, 4), rank = 2, n = 1000)
#' fit <- online_tucker(data$x, data$y, rank = 2)
#' head(tidy(fit))
#' glance(fit)
#' augment(fit, data$x[, , , 1:3], data$y[1:3], interval = "confidence")
#' @export
tidy.online_tucker <- function(x, component = c("all", "covariates", "entries"),
                               conf.int = TRUE, conf.level = 0.95, # nolint: object_name_linter.
                               ...) {
  check_no_dots(...)
  component <- check_choice(component)
  level <- check_level(conf.level)
  state <- inference_state(x)
  scalars <- tidy(scalar_forms(x, state), conf.level = level)
  table <- if (component == "covariates") scalars else tidy(map_entries(x, state, level, "none"))
  if (component == "all" && nrow(scalars) > 0) {
    reason <- c(attr(table, "reason"), attr(scalars, "reason"))[1]
    scalars[setdiff(names(table), names(scalars))] <- NA
    table <- with_reason(list2DF(Map(c, scalars[names(table)], table)), reason)
  }
  keep_intervals(table, conf.int)
}

#' @rdname tidy.online_tucker
#' @export
glance.online_tucker <- function(x, ...) {
  check_no_dots(...)
  state <- inference_state(x, variance = FALSE)
  rank <- dim(state$core)
  data.frame(
    nobs = x$n, method = x$method, family = x$family, rank = format_shape(rank),
    df = tucker_parameters(x$dim, rank) + length(state$scalars), sigma = state$sigma,
    status = state$status
  )
}

#' @rdname tidy.online_tucker
#' @export
augment.online_tucker <- function(x, newdata = NULL, y = NULL, covariates = NULL,
                                  interval = c("none", "confidence", "prediction"),
                                  conf.level = 0.95, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  interval <- check_choice(interval)
  check_online_fit(x)
  if (is.null(newdata)) {
    if (!is.null(y) || !is.null(covariates) || interval != "none") {
      abort_input("{.arg y}, {.arg covariates} and {.arg interval} need {.arg newdata}.")
    }
    return(stats::setNames(recent_residuals(x), c("observation", ".fitted", ".resid")))
  }
  values <- predict(x, newdata, covariates, interval, level = conf.level)
  table <- as.data.frame(values)
  names(table) <- c(".fitted", ".lower", ".upper")[seq_along(table)]
  if (!is.null(y)) {
    y <- as.double(as_plain_array(y))
    if (length(y) != nrow(table)) abort_argument("y", paste(nrow(table), "responses"), y)
    table <- data.frame(y = y, table, .resid = y - table$.fitted)
  }
  with_reason(table, attr(values, "reason"))
}
