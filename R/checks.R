# Each check returns the value in the form that the package uses, or signals an error.

#' Refuse an argument
#' @param arg String: its name.
#' @param needed String: what it must be.
#' @param x What it held.
#' @noRd
abort_argument <- function(arg, needed, x) {
  abort_input("{.arg {arg}} must be {needed}, not {describe(x)}.")
}

#' Check for TRUE or FALSE
#' @param x Any object.
#' @param arg String: the argument's name.
#' @noRd
check_flag <- function(x, arg = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) abort_argument(arg, "TRUE or FALSE", x)
  isTRUE(x)
}

#' Check for numbers in a range
#' @param x Any object.
#' @param min,max Numbers: the range.
#' @param open Logical, one value or one for each end: is that end left out?
#' @param size Integer vector of the lengths allowed, or `NULL` for any but zero.
#' @param whole Flag: must the numbers be whole?
#' @param infinite Flag: may they be infinite?
#' @param arg String: the argument's name.
#' @noRd
check_number <- function(x, min = -Inf, max = Inf, open = FALSE, size = 1, whole = FALSE,
                         infinite = FALSE, arg = deparse(substitute(x))) {
  open <- rep_len(open, 2)
  sized <- if (is.null(size)) length(x) > 0 else length(x) %in% size
  valid <- sized && is.numeric(x) && !anyNA(x) && all(
    if (open[1]) x > min else x >= min, if (open[2]) x < max else x <= max,
    infinite | is.finite(x), !whole | x == round(x)
  )
  if (!valid) abort_argument(arg, describe_range(min, max, open, size, whole), x)
  as.double(x)
}

#' The numbers that `check_number()` takes, in words
#' @param min,max,open,size,whole As for `check_number()`.
#' @noRd
describe_range <- function(min, max, open, size, whole) {
  noun <- if (whole) "whole number" else "number"
  count <- if (identical(as.double(size), 1)) {
    paste("a", noun)
  } else {
    trimws(paste0(paste(unique(size), collapse = " or "), " ", noun, "s"))
  }
  ends <- c(
    if (min > -Inf) paste(if (open[1]) "above" else "at least", min),
    if (max < Inf) paste(if (open[2]) "below" else "at most", max)
  )
  if (length(ends) == 0) count else paste0(count, " (", paste(ends, collapse = " and "), ")")
}

#' Check for whole numbers, and return them as integers
#' @param x,min,max,size,arg As for `check_number()`.
#' @noRd
check_count <- function(x, min = 1, max = Inf, size = 1, arg = deparse(substitute(x))) {
  value <- check_number(x, min, max, size = size, whole = TRUE, arg = arg)
  if (any(value > .Machine$integer.max)) abort_argument(arg, "below 2^31", x)
  as.integer(value)
}

#' Check a confidence level
#' @param level Any object.
#' @param arg String: the argument's name.
#' @noRd
check_level <- function(level, arg = deparse(substitute(level))) {
  check_number(level, 0, 1, open = TRUE, arg = arg)
}

#' Check for one of some strings, as `match.arg()` does
#' @param x Any object. If it is all of `choices`, the first is taken.
#' @param choices Character vector; by default that in the caller's signature.
#' @param arg String: the argument's name.
#' @noRd
check_choice <- function(x, choices = NULL, arg = deparse(substitute(x))) {
  if (is.null(choices)) choices <- eval(formals(sys.function(sys.parent()))[[arg]], parent.frame())
  if (identical(x, choices)) {
    return(choices[1])
  }
  chosen <- if (is.character(x) && length(x) == 1) pmatch(x, choices) else NA
  if (is.na(chosen)) {
    abort_argument(arg, paste("one of", toString(encodeString(choices, quote = "\""))), x)
  }
  choices[chosen]
}

#' Refuse arguments that would be lost in `...`
#' @param ... The caller's dots, which are not evaluated.
#' @noRd
check_no_dots <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  unknown <- setdiff(...names(), c("", NA))
  if (length(unknown) > 0) abort_input("Unknown argument{?s}: {.arg {unknown}}.")
  abort_input("There {?is/are} {...length()} more unnamed argument{?s} than this function takes.")
}

#' Refuse values that are not finite, naming the first
#' @param x Logical, integer, double or complex vector or array.
#' @param allow_missing Flag: may it hold `NA` and `NaN`?
#' @param arg String: the argument's name.
#' @noRd
check_finite <- function(x, allow_missing = FALSE, arg = deparse(substitute(x))) {
  at <- core_first_non_finite(x, allow_missing)
  if (at > 0) {
    place <- if (is.null(dim(x))) at else arrayInd(at, dim(x))
    place <- toString(format(place, scientific = FALSE, trim = TRUE))
    needed <- if (allow_missing) "finite or NA" else "finite"
    abort_input("{.arg {arg}} must be {needed}, but {arg}[{place}] is {format(x[at])}.")
  }
  invisible(x)
}
