#' Estimates, intervals and p-values for every entry
#'
#' @param fit A fit from [online_tucker()].
#' @param level Number between 0 and 1: the confidence level.
#' @param adjust One of [stats::p.adjust.methods]: how to allow for testing every entry. The
#'   p-values are adjusted by that method, and the intervals widen with them. Under `"BH"`, `"fdr"`
#'   and `"BY"` they bound the share of significant entries whose interval misses; under the other
#'   methods they are Bonferroni's, and hold together. Entries with no interval are not counted.
#' @return A list of class `entry_map` that holds five arrays of the coefficient's shape:
#'   `estimate`, `std.error`, `conf.low`, `conf.high` and `p.value`, the last for the hypothesis
#'   that the entry is zero. Where intervals are `NA`, the attribute `reason` says why. `tidy()`
#'   gives one row for each entry, and [plot()][plot.online_tucker] draws slices.
#' @inheritSection linear_forms Automatic rank
#' @references Benjamini and Yekutieli, *False Discovery Rate-Adjusted Multiple Confidence
#'   Intervals for Selected Parameters*.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(6, 5, 4), rank = 2, n = 1000)
#' map <- entry_map(online_tucker(data$x, data$y, rank = 2), adjust = "BH")
#' map
#' head(tidy(map))
#' mean(map$conf.low <= data$coefficient & data$coefficient <= map$conf.high)
#' @export
entry_map <- function(fit, level = 0.95, adjust = "none") {
  level <- check_level(level)
  adjust <- check_choice(adjust, stats::p.adjust.methods)
  state <- inference_state(fit)
  map_entries(fit, state, level, adjust)
}

#' The map of a fit whose state is at hand
#' @param fit,level,adjust As for `entry_map()`, checked.
#' @param state List: the fit's `inference_state()`.
#' @noRd
map_entries <- function(fit, state, level, adjust) {
  check_memory(8 * 12 * prod(fit$dim), "The map of every entry")
  reading <- take_reading(state, expand_tucker, function(point, covariance) {
    call_core(core_entry_variances(point, covariance, resolve_threads()))
  })
  p <- p_values(reading)
  if (adjust != "none") p[] <- stats::p.adjust(p, adjust)
  map <- c(
    list(estimate = reading$estimate, std.error = standard_errors(reading)),
    interval_ends(reading, pointwise_multiplier(adjusted_level(level, adjust, p), reading$df)),
    list(p.value = p)
  )
  if (!is.null(fit$dimnames)) map <- lapply(map, `dimnames<-`, fit$dimnames)
  structure(map, level = level, adjust = adjust, reason = reading$reason, class = "entry_map")
}

#' The level of each interval in an adjusted map
#' @param level,adjust As for `entry_map()`.
#' @param p Array of adjusted p-values.
#' @noRd
adjusted_level <- function(level, adjust, p) {
  if (adjust == "none") {
    return(level)
  }
  tests <- max(sum(!is.na(p)), 1)
  found <- if (adjust %in% c("BH", "fdr", "BY")) max(sum(p <= 1 - level, na.rm = TRUE), 1) else 1
  dependence <- if (adjust == "BY") sum(1 / seq_len(tests)) else 1
  1 - (1 - level) * found / (tests * dependence)
}

#' Which entries of a map differ from zero at its level
#' @param map Result of `entry_map()`.
#' @noRd
significant_entries <- function(map) {
  !is.na(map$p.value) & map$p.value <= 1 - attr(map, "level")
}

#' @export
print.entry_map <- function(x, ...) {
  print_fields("Map of the coefficient's entries", describe_map(x))
  invisible(x)
}

#' A map in a few fields
#' @param map Result of `entry_map()`.
#' @noRd
describe_map <- function(map) {
  span <- function(values) paste(signif(range(values, na.rm = TRUE), 3), collapse = " to ")
  tests <- sum(!is.na(map$p.value))
  adjust <- attr(map, "adjust")
  list(
    Shape = format_shape(dim(map$estimate)),
    Estimates = span(map$estimate),
    `Std. errors` = if (tests > 0) span(map$std.error),
    Significant = if (tests > 0) {
      paste0(
        format_count(sum(significant_entries(map))), " of ", format_count(tests), " at the ",
        format(100 * (1 - attr(map, "level"))), "% level, ",
        if (adjust == "none") "unadjusted" else paste("adjusted by", adjust)
      )
    },
    Note = attr(map, "reason")
  )
}

#' @export
tidy.entry_map <- function(x, ...) {
  check_no_dots(...)
  dimnames <- dimnames(x$estimate)
  check_memory(200 * length(x$estimate), "The table of every entry")
  index <- arrayInd(seq_along(x$estimate), dim(x$estimate))
  values <- lapply(x, as.vector)
  values <- c(
    values[c("estimate", "std.error")], list(statistic = values$estimate / values$std.error),
    values[c("p.value", "conf.low", "conf.high")]
  )
  modes <- entry_labels(index, dimnames)
  wanted <- fill_names(names(dimnames), paste0("mode", seq_along(modes)))
  names(modes) <- utils::tail(make.unique(c("term", names(values), wanted)), length(modes))
  table <- list2DF(c(list(term = entry_names(index, dimnames)), modes, values))
  with_reason(table, attr(x, "reason"))
}
