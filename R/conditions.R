#' Signal a `lowtensor_error`
#'
#' Values from users must be interpolated, as in `"{.val {x}}"`, and never pasted into the
#' template, where their braces would be run as code.
#' @param ... Strings: cli templates, joined by spaces.
#' @param class Character: classes to put before `lowtensor_error`.
#' @param env Environment in which the templates are filled.
#' @noRd
abort_input <- function(..., class = NULL, env = parent.frame()) {
  message <- fill_template(c(...), env)
  stop(errorCondition(message, class = c(class, "lowtensor_error"), call = user_call()))
}

#' Signal a `lowtensor_warning`
#' @param ...,class,env As for `abort_input()`.
#' @noRd
warn_user <- function(..., class = NULL, env = parent.frame()) {
  message <- fill_template(c(...), env)
  warning(warningCondition(message, class = c(class, "lowtensor_warning"), call = user_call()))
}

#' Fill cli templates, as plain text
#' @param template Character vector.
#' @param env Environment in which the templates are filled.
#' @noRd
fill_template <- function(template, env) {
  old <- options(cli.num_colors = 1, cli.hyperlink = FALSE)
  on.exit(options(old))
  cli::format_inline(paste(template, collapse = " "), .envir = env)
}

#' The function through which the user entered the package, without its arguments
#' @noRd
user_call <- function() {
  package <- topenv()
  inside <- vapply(sys.frames(), function(frame) identical(topenv(frame), package), logical(1))
  entry <- sys.call(which(inside)[1])[1]
  if (is.language(entry[[1]])) entry
}

#' Call the compiled core, turning its exceptions into `lowtensor_error`s
#' @param expr Expression that calls a binding.
#' @noRd
call_core <- function(expr) {
  withCallingHandlers(expr, `C++Error` = function(error) {
    if (inherits(error, "std::bad_alloc")) abort_input("The machine ran out of memory.")
    abort_input("{conditionMessage(error)}")
  })
}

#' A shape as text, such as "3 x 4 x 5"
#' @param dim Numeric vector.
#' @noRd
format_shape <- function(dim) {
  paste(format(dim, scientific = FALSE, trim = TRUE), collapse = " x ")
}

#' A count as text, such as "12,000"
#' @param count Numeric vector.
#' @noRd
format_count <- function(count) {
  formatC(count, format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
}

#' A size as text, such as "1.2 GB"
#' @param bytes Number.
#' @noRd
format_bytes <- function(bytes) {
  format(structure(min(bytes, 1e26), class = "object_size"), units = "auto", standard = "SI")
}

#' What an argument held, for a message
#' @param x Any object.
#' @noRd
describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.object(x) || !(is.atomic(x) || is.list(x))) {
    paste0("an object of class <", class(x)[1], ">")
  } else if (length(dim(x)) > 1) {
    paste("a", format_shape(dim(x)), mode(x), if (is.matrix(x)) "matrix" else "array")
  } else if (is.list(x) || !length(x) %in% 1:6) {
    paste("a", mode(x), if (is.atomic(x)) "vector", "of length", length(x))
  } else {
    shown <- if (is.character(x)) encodeString(x, quote = "\"") else as.character(x)
    if (length(x) == 1) paste(shown) else paste0("(", toString(shown), ")")
  }
}
