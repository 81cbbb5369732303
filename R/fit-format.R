# The layout of saved fits. A change to it needs a new number, and a migration in `check_fit()`.
fit_format <- 1L

#' Make a fit
#' @param fields Named list of plain data: no environment, closure or pointer.
#' @param class Character: its S3 classes.
#' @noRd
new_fit <- function(fields, class) {
  structure(c(list(format = fit_format), fields), class = class)
}

#' Refuse what is not a whole fit of a known format
#' @param fit Any object.
#' @param class String: the class that it must have.
#' @param fields Character: the fields that it must hold.
#' @param arg String: the argument's name.
#' @noRd
check_fit <- function(fit, class, fields = character(), arg = deparse(substitute(fit))) {
  if (!inherits(fit, class)) abort_argument(arg, paste0("a fit of class <", class, ">"), fit)
  format <- if (is.list(fit)) fit[["format"]]
  if (!is.numeric(format) || length(format) != 1 || !isTRUE(format >= 1)) abort_damaged("format")
  if (format > fit_format) {
    abort_input(
      "This fit has format {format}, from a newer lowtensor; this version reads formats up to",
      "{fit_format}. Update the package."
    )
  }
  absent <- fields[!fields %in% names(fit)]
  if (length(absent) > 0) abort_damaged(absent[1])
  invisible(fit)
}

#' Refuse a damaged fit
#' @param field String: the part that is wrong.
#' @noRd
abort_damaged <- function(field) {
  abort_input(
    "This fit is damaged: its {.field {field}} is missing or malformed.",
    "Read it again from an intact file, or fit it again."
  )
}
