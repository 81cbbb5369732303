#' A completed array as data frames
#'
#' @param x A fit from [tubal_complete()].
#' @param conf.int Flag: include prediction intervals?
#' @param conf.level Number between 0 and 1: their coverage.
#' @param newdata Data frame with a key column for each mode, such as the table that was given to
#'   [as_tensor()]. Keys are matched to the array's dimnames, and are positions where it has none.
#' @param entries String: which entries to list when there is no `newdata`.
#' @param interval String: `"prediction"` adds an interval for each gap.
#' @param ... Not used.
#' @return A data frame.
#'   * `tidy()`: a row for each gap, with its keys, `estimate`, `conf.low` and `conf.high`.
#'   * `glance()`: one row, with `nobs`, `missing`, `method`, `rank`, `transform`, `penalty`,
#'     `refined`, `exact`, `converged`, `iterations`, `holdout.error`, `baseline.error` and
#'     `outliers`.
#'   * `augment()`: `newdata`, or the keys and the observed `value` of the chosen entries, with
#'     `.fitted`, `.resid` and `.completed`, which is the observed value or else the fitted one.
#'     A robust fit adds `.outlier`. Intervals add `.lower` and `.upper`, `NA` at observed entries.
#' @examples
#' set.seed(1)
#' fit <- tubal_complete(as_tensor(airquality, "Ozone", by = c("Day", "Month")))
#' glance(fit)
#' head(tidy(fit, conf.level = 0.8))
#' head(augment(fit, airquality))
#' @export
tidy.tubal_fit <- function(x, conf.int = TRUE, conf.level = 0.95, ...) { # nolint: object_name.
  check_no_dots(...)
  check_tubal_fit(x)
  level <- check_level(conf.level)
  index <- list_entries(x, "missing")
  table <- entry_table(index, x$dimnames, estimate = fit_values(x, index))
  if (check_flag(conf.int)) {
    table[c("conf.low", "conf.high")] <- interval_columns(x, index, level, seq_len(nrow(index)))
  }
  table
}

#' @rdname tidy.tubal_fit
#' @export
glance.tubal_fit <- function(x, ...) {
  check_no_dots(...)
  check_tubal_fit(x)
  data.frame(
    nobs = x$n, missing = prod(x$dim) - x$n, method = x$method, rank = x$rank,
    transform = x$settings$transform, penalty = x$settings$penalty,
    refined = isTRUE(x$refinement$used), exact = x$exact, converged = x$converged,
    iterations = nrow(x$history), holdout.error = x$holdout$error %||% NA_real_,
    baseline.error = x$holdout$baseline %||% NA_real_,
    outliers = if (is.null(x$outliers)) NA_integer_ else sum(x$outliers)
  )
}

#' @rdname tidy.tubal_fit
#' @export
augment.tubal_fit <- function(x, newdata = NULL, entries = c("observed", "missing", "all"),
                              interval = c("none", "prediction"),
                              conf.level = 0.95, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  check_tubal_fit(x)
  if (!is.null(newdata) && !missing(entries)) {
    abort_input("Give {.arg newdata} or {.arg entries}, not both.")
  }
  entries <- check_choice(entries)
  interval <- check_choice(interval)
  level <- check_level(conf.level)
  index <- if (is.null(newdata)) list_entries(x, entries) else match_keys(newdata, x)
  keyed <- stats::complete.cases(index)
  index <- index[keyed, , drop = FALSE]
  found <- find_observed(x, index)
  observed <- as.double(x$observations$values)[found]
  fitted <- fit_values(x, index)
  gaps <- which(is.na(found))
  added <- list(
    .fitted = fitted, .resid = observed - fitted, .completed = replace(observed, gaps, fitted[gaps])
  )
  added$.outlier <- x$outliers[found]
  if (interval != "none") added[c(".lower", ".upper")] <- interval_columns(x, index, level, gaps)
  table <- newdata %||% entry_table(index, x$dimnames, value = observed)
  table[names(added)] <- lapply(added, `[`, replace(cumsum(keyed), !keyed, NA))
  table
}

#' The positions of a fit's observed entries, of its gaps, or of both
#' @param fit A checked fit.
#' @param entries String: "observed", "missing" or "all".
#' @return An integer matrix, entries x modes, in the array's order.
#' @noRd
list_entries <- function(fit, entries) {
  if (entries == "observed") {
    return(fit_observations(fit)$index)
  }
  check_memory(
    8 * (6 + 2 * length(fit$dim)) * prod(fit$dim),
    paste("A list of the entries of a", format_shape(fit$dim), "array")
  )
  listed <- entries == "all" | is.na(as.array(fit_observations(fit)))
  arrayInd(which(listed), fit$dim)
}

#' The positions that the rows of a long table stand for
#' @param data Any object: the user's `newdata`.
#' @param fit A checked fit.
#' @return An integer matrix, rows x modes, with `NA` where a key is blank.
#' @noRd
match_keys <- function(data, fit) {
  keys <- names(entry_table(matrix(1L, 0, length(fit$dim)), fit$dimnames))
  if (!is.data.frame(data)) abort_argument("newdata", "a data frame", data)
  absent <- setdiff(keys, names(data))
  if (length(absent) > 0) abort_input("{.arg newdata} lacks the key column{?s} {.val {absent}}.")
  do.call(cbind, lapply(seq_along(keys), function(mode) {
    given <- data[[keys[mode]]]
    if (!is.null(fit$dimnames[[mode]])) {
      key <- encode_key(given, keys[mode])
      given <- key$labels[key$codes]
    }
    known <- !is.na(given)
    positions <- mode_positions(given[known], mode, fit$dim, fit$dimnames, "newdata")
    replace(rep(NA_integer_, length(given)), known, positions)
  }))
}

#' Each entry's place among a fit's observations, or `NA` for a gap
#' @param fit A checked fit. Once its observations are dropped, every entry is a gap.
#' @param index Integer matrix, entries x modes.
#' @noRd
find_observed <- function(fit, index) {
  if (is.null(fit$observations)) {
    return(rep(NA_integer_, nrow(index)))
  }
  flatten <- function(index) view_index(index, fit$dim, seq_along(fit$dim))
  found <- find_entries(list(index = flatten(fit_observations(fit)$index)), flatten(index))
  replace(found, found == 0, NA)
}

#' The lower and the upper limits of prediction intervals, as a list of two columns
#' @param fit,index As for `find_observed()`.
#' @param level Number between 0 and 1.
#' @param wanted Whole numbers: the rows of `index` that get an interval. The others get `NA`.
#' @noRd
interval_columns <- function(fit, index, level, wanted) {
  limits <- matrix(NA_real_, nrow(index), 2)
  limits[wanted, ] <- predict(fit, index[wanted, , drop = FALSE], "prediction", level)[, -1]
  list(limits[, 1], limits[, 2])
}
