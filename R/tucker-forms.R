#' Estimates and intervals for linear forms of the coefficient
#'
#' A linear form is a weighted sum `sum(M * T)` of the entries of the coefficient array `T`: one
#' entry, a contrast, or the mean of a region. Forms may be chosen at any time in a stream.
#'
#' @section Types of interval:
#' * `"pointwise"`: each interval holds by itself, at a time chosen without looking at the results.
#' * `"simultaneous"`: all the intervals in `parm` hold together, at such a time. Their correlation
#'   is used, up to 1,000 forms and a level of 0.995; past either, Sidak's bound is.
#' * `"sequence"`: each interval holds at all times together, so you may look as often as you like
#'   and stop when you like. At the default `horizon` and level, it is under twice as wide as a
#'   pointwise one from `3 * sum(dim)` to `40000 * sum(dim)` observations.
#'
#' An interval that the fit cannot back is `NA`, and the result's attribute `reason` says why.
#'
#' @section Automatic rank:
#' A component too weak to detect still biases the estimate. So intervals also span those of a
#' guard fit one rank higher, which are widened where the guard too could miss one. They are not
#' symmetric, and p-values agree with them. Standard errors and `vcov()` add the squared gap between
#' the two fits to the guard's variance, so that other packages' tests stay valid. If you know the
#' rank, give it: intervals are then narrower.
#'
#' @param fit A fit from [online_tucker()].
#' @param forms One of:
#'   * A named list of arrays `M`, each of the coefficient's shape. An item may also be a vector
#'     that gives the position or labels of one entry.
#'   * An index matrix or data frame, with one row for each entry and one column for each mode,
#'     holding positions or labels from the dimnames. Numbers are positions, except in a data frame
#'     whose columns are named after the modes, for a mode whose labels are numbers.
#'   * `NULL`, for the forms that the fit tracks.
#' @param object,x The result of `linear_forms()`.
#' @param parm Names or positions of the forms wanted; by default all.
#' @param level,conf.level Number between 0 and 1: the confidence level.
#' @param type The kind of interval; see below.
#' @param horizon Number: the count of observations at which a sequence is tightest. It must be
#'   the same at every look. The default is 30 times the sum of the coefficient's dimensions.
#' @param conf.int Flag: include the intervals?
#' @param complete Ignored; other packages pass it.
#' @param ... Not used.
#' @return An object of class `linear_forms`. For `m` forms, `coef()` gives a named vector, `vcov()`
#'   an `m` x `m` matrix, `confint()` an `m` x 2 matrix, and `tidy()` a data frame of `term`,
#'   `estimate`, `std.error`, `statistic`, `p.value`, `conf.low` and `conf.high`.
#'   `lmtest::coeftest()` and `multcomp::glht()` work on it.
#' @references Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas, *Time-uniform central limit theory
#'   and asymptotic confidence sequences*.
#' @seealso [entry_map()] for every entry, and [fit_history()] for intervals over time.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(6, 5, 4), rank = 2, n = 1000)
#' fit <- online_tucker(data$x, data$y, rank = 2)
#' forms <- linear_forms(fit, list(corner = c(1, 1, 1), mean = array(1 / 120, c(6, 5, 4))))
#' forms
#' confint(forms, type = "sequence")
#' confint(linear_forms(fit, cbind(1:3, 2, 2)), type = "simultaneous")
#' @export
linear_forms <- function(fit, forms = NULL) {
  state <- inference_state(fit)
  tracked <- is.null(forms) && !is.null(fit$track)
  forms <- if (tracked) check_tracked(fit)$forms else check_forms(forms, fit$dim, fit$dimnames)
  new_forms(forms$names, read_forms(state, forms), fit$dim, state, function(point) {
    block_gradients(forms_block(forms, state), point)
  })
}

#' The intercept and the coefficients of the scalar covariates, as forms
#' @param fit A fit.
#' @param state List: its `inference_state()`.
#' @noRd
scalar_forms <- function(fit, state) {
  new_forms(as.character(fit$scalar_names), read_scalars(state), fit$dim, state, function(point) {
    count <- length(point$scalars)
    rbind(matrix(0, nrow(point$covariance) - count, count), diag(count))
  })
}

#' Make a `linear_forms` object
#' @param names Character vector: one for each form.
#' @param reading A reading of the forms.
#' @param dim Integer vector: the coefficient's shape.
#' @param state List from `inference_state()`.
#' @param differentiate Function of the state or its guard that gives the forms' gradients.
#' @noRd
new_forms <- function(names, reading, dim, state, differentiate) {
  widest <- if (is_guarded(state)) state$guard else state
  check_memory(16 * NROW(widest$covariance) * length(names), "The forms' gradients")
  structure(
    list(
      names = names, reading = reading, dim = dim, covariance = widest$covariance,
      gradients = if (!is.null(widest$covariance)) differentiate(widest)
    ),
    class = "linear_forms"
  )
}

#' Read checked forms off a state
#' @param state List from `inference_state()`.
#' @param forms List from `check_forms()`.
#' @noRd
read_forms <- function(state, forms) {
  reading <- read_block(state, forms_block(forms, state))
  if (!is.null(state$paper)) {
    reading$variance <- paper_variances(state$paper, forms, reading$variance)
  }
  reading
}

#' @rdname linear_forms
#' @export
coef.linear_forms <- function(object, complete = TRUE, ...) {
  check_no_dots(...)
  stats::setNames(object$reading$estimate, object$names)
}

#' @rdname linear_forms
#' @export
vcov.linear_forms <- function(object, complete = TRUE, ...) {
  check_no_dots(...)
  forms_covariance(object, seq_along(object$names))
}

#' The covariance of some of the forms
#' @param forms Result of `linear_forms()`.
#' @param chosen Integer vector: their positions.
#' @noRd
forms_covariance <- function(forms, chosen) {
  check_memory(32 * length(chosen)^2, "The covariance of these forms")
  reading <- forms$reading
  errors <- standard_errors(reading)[chosen]
  covariance <- tcrossprod(errors)
  if (!is.null(forms$covariance)) {
    gradients <- forms$gradients[, chosen, drop = FALSE]
    joint <- crossprod(gradients, forms$covariance %*% gradients)
    if (!is.null(reading$guard)) {
      joint <- joint + tcrossprod((reading$guard$estimate - reading$estimate)[chosen])
    }
    scale <- ifelse(diag(joint) > 0, errors / sqrt(abs(diag(joint))), 0 * errors)
    covariance <- (joint + t(joint)) / 2 * tcrossprod(scale)
  }
  dimnames(covariance) <- rep(list(forms$names[chosen]), 2)
  covariance
}

#' @export
df.residual.linear_forms <- function(object, ...) {
  object$reading$df
}

#' @export
nobs.linear_forms <- function(object, ...) {
  object$reading$n
}

#' @rdname linear_forms
#' @export
confint.linear_forms <- function(object, parm, level = 0.95,
                                 type = c("pointwise", "simultaneous", "sequence"),
                                 horizon = NULL, ...) {
  check_no_dots(...)
  chosen <- check_parm(if (!missing(parm)) parm, object$names)
  level <- check_level(level)
  type <- check_choice(type)
  multiplier <- forms_multiplier(object, chosen, level, type, horizon)
  ends <- do.call(cbind, interval_ends(object$reading, multiplier))[chosen, , drop = FALSE]
  tails <- format(50 * (1 + c(-level, level)), trim = TRUE, scientific = FALSE, digits = 3)
  dimnames(ends) <- list(object$names[chosen], paste(tails, "%"))
  with_reason(ends, if (anyNA(ends)) object$reading$reason)
}

#' The half-width of the forms' intervals, in standard errors
#' @param forms Result of `linear_forms()`.
#' @param chosen Integer vector: the positions of the forms wanted.
#' @param level,type,horizon As for `confint.linear_forms()`.
#' @noRd
forms_multiplier <- function(forms, chosen, level, type, horizon) {
  reading <- forms$reading
  if (type == "pointwise") {
    return(pointwise_multiplier(level, reading$df))
  }
  if (type == "sequence") {
    return(sequence_multiplier(level, reading$df, reading$n, horizon, forms$dim))
  }
  uncertain <- chosen[which(standard_errors(reading)[chosen] > 0)]
  if (length(uncertain) > most_correlated_forms) {
    return(sidak_multiplier(level, reading$df, length(uncertain)))
  }
  # The guard's own intervals must hold together, and they know nothing of its gap to the fit.
  if (!is.null(reading$guard)) forms$reading$estimate <- reading$guard$estimate
  simultaneous_multiplier(level, reading$df, forms_covariance(forms, uncertain))
}

#' The positions of the terms that a user chose
#' @param parm Names, positions, a logical vector, or `NULL` for all.
#' @param terms Character vector: all the names.
#' @noRd
check_parm <- function(parm, terms) {
  all <- stats::setNames(seq_along(terms), terms)
  if (is.null(parm)) {
    return(unname(all))
  }
  if (is.factor(parm)) parm <- as.character(parm)
  usable <- is.character(parm) || is.logical(parm) ||
    (is.numeric(parm) && isTRUE(all(parm > 0) || all(parm < 0)))
  if (!usable || anyNA(all[parm])) {
    abort_argument("parm", paste("positions or names among", describe(terms)), parm)
  }
  unname(all[parm])
}

# nolint start: object_name_linter. The dotted arguments are broom's.
#' @rdname linear_forms
#' @export
tidy.linear_forms <- function(x, conf.int = TRUE, conf.level = 0.95,
                              type = c("pointwise", "simultaneous", "sequence"),
                              horizon = NULL, ...) {
  # nolint end
  check_no_dots(...)
  level <- check_level(conf.level)
  type <- check_choice(type)
  multiplier <- forms_multiplier(x, seq_along(x$names), level, type, horizon)
  keep_intervals(reading_table(x$reading, x$names, multiplier), conf.int)
}

#' A table of estimates, with or without its intervals
#' @param table Data frame from `reading_table()`.
#' @param wanted Any object: the user's `conf.int`.
#' @noRd
keep_intervals <- function(table, wanted) {
  if (!check_flag(wanted, "conf.int")) table[c("conf.low", "conf.high")] <- NULL
  table
}

#' @export
print.linear_forms <- function(x, ...) {
  cat("Linear forms after", format_count(x$reading$n), "observations, with 95% intervals\n")
  print_estimates(tidy(x))
  invisible(x)
}

#' Print a table of estimates, and the reason for any NA in it
#' @param table Data frame from `reading_table()`.
#' @param most Whole number: the most rows to show.
#' @noRd
print_estimates <- function(table, most = 20) {
  shown <- utils::head(table, most)
  cells <- format(as.matrix(shown[c("estimate", "std.error", "conf.low", "conf.high")]), digits = 3)
  cells <- cbind(cells, p.value = format.pval(shown$p.value, digits = 2, eps = 1e-4))
  rownames(cells) <- paste0("  ", shown$term)
  print(cells, quote = FALSE, right = TRUE)
  if (nrow(table) > most) cat("  and", format_count(nrow(table) - most), "more; see tidy()\n")
  writeLines(strwrap(attr(table, "reason"), indent = 2, exdent = 2))
}
