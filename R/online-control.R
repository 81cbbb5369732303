#' Settings of a streaming regression
#'
#' @param memory Number: the bytes that a fit may keep of the past, as rows or as their second
#'   moments. The sums that every fit needs come on top: about `8 * (2 * P + 2 * d^2)` bytes, for
#'   `P` entries and `d` free parameters. So do the first few observations, from which scales are
#'   learnt: 16 arrays or up to 1 MB of them, or 600 single entries for each slice.
#' @param threads Whole number, or `NULL` for the option `lowtensor.threads` at the time of each
#'   call (2 by default). Results do not depend on it.
#' @param variance `"sandwich"` allows for uneven noise and for a rank that is only an
#'   approximation. `"model"` takes the family and the rank at their word, as [glm()] does.
#'   `"paper"`, for `method = "sgd"`, runs Algorithms 2 and 3 of Wen, Sun and Zhang to the letter.
#' @param step_size,decay Numbers, for `method = "sgd"`: the first step size, and the power of the
#'   count at which steps shrink. A given `step_size` is in the units of `y`; the default suits any.
#' @param start,warmup Whole numbers, for `method = "sgd"`: the observations that go into the
#'   spectral start, and the steps after it during which there are no intervals.
#' @param ... Not used.
#' @return A list of class `tucker_control`, for [online_tucker()].
#' @examples
#' tucker_control(memory = 50e6, threads = 1)
#' @export
tucker_control <- function(memory = 2^28, threads = NULL,
                           variance = c("sandwich", "model", "paper"), ..., step_size = NULL,
                           decay = NULL, start = NULL, warmup = NULL) {
  check_no_dots(...)
  settings <- list(
    memory = check_number(memory, min = 0, infinite = TRUE),
    threads = if (!is.null(threads)) resolve_threads(threads),
    variance = check_choice(variance),
    step_size = if (!is.null(step_size)) check_number(step_size, min = 0, open = TRUE),
    decay = if (!is.null(decay)) check_number(decay, 0.5, 1, open = c(TRUE, FALSE)),
    start = if (!is.null(start)) check_number(start, min = 1, whole = TRUE),
    warmup = if (!is.null(warmup)) check_number(warmup, min = 0, whole = TRUE)
  )
  structure(settings, class = "tucker_control")
}

#' @export
print.tucker_control <- function(x, ...) {
  fields <- lapply(Filter(length, unclass(x)), format)
  if (is.finite(x$memory)) fields$memory <- format_bytes(x$memory)
  print_fields("Settings of a streaming regression", fields)
  invisible(x)
}

#' Check settings against the method, and give them as a plain list
#' @param control Any object.
#' @param method String: the method.
#' @noRd
check_tucker_control <- function(control, method) {
  if (!inherits(control, "tucker_control")) {
    abort_argument("control", "made by tucker_control()", control)
  }
  control <- unclass(do.call(tucker_control, unclass(control)))
  unused <- c(
    names(Filter(length, control[c("step_size", "decay", "start", "warmup")])),
    if (control$variance == "paper") "variance = \"paper\""
  )
  if (method != "sgd" && length(unused) > 0) {
    abort_input("The setting {.code {unused[1]}} needs {.code method = \"sgd\"}.")
  }
  control
}
