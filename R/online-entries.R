#' Observations that are single entries
#'
#' Stands for `x` in [online_tucker()], `update()` and `predict()` when each response is one noisy
#' entry of the coefficient array. That is online completion, with intervals. The work for an
#' observation depends on the rank alone, and the full array is formed only if `coef()` asks for it.
#' A refit takes time in the cube of the number of free parameters, which suits up to a few
#' thousand of them.
#'
#' The model has an intercept by default, which `predict()` includes and `coef()` does not. Give
#' `intercept = FALSE` if the array itself is the mean of the responses.
#'
#' @param index Matrix or data frame of positions or labels, with a row for each observation and a
#'   column for each mode; or a vector, for one observation. An entry may come many times.
#' @param dim Whole numbers: the shape of the array, of order 2 or more.
#' @param dimnames List of labels for each mode, or `NULL`.
#' @return An object of class `tensor_entries`.
#' @examples
#' set.seed(1)
#' truth <- outer(outer(1:8, sin(1:7)), cos(1:6))
#' index <- arrayInd(sample(length(truth), 1000, replace = TRUE), dim(truth))
#' y <- truth[index] + rnorm(1000, sd = 0.1)
#' fit <- online_tucker(tensor_entries(index, dim(truth)), y, rank = 1, intercept = FALSE)
#' max(abs(coef(fit) - truth))
#' @export
tensor_entries <- function(index, dim, dimnames = NULL) {
  dim <- check_count(if (!missing(dim)) dim, size = NULL, arg = "dim")
  if (length(dim) < 2) abort_argument("dim", "two or more whole numbers", dim)
  if (!is.null(dimnames)) {
    sizes <- unname(lengths(dimnames))
    if (!is.list(dimnames) || length(sizes) != length(dim) || any(sizes != dim & sizes > 0)) {
      abort_argument("dimnames", paste("a list of labels for shape", format_shape(dim)), dimnames)
    }
    dimnames <- lapply(dimnames, function(labels) if (length(labels) > 0) as.character(labels))
  }
  index <- t(check_entry_index(index, dim, dimnames, "index"))
  structure(list(index = index, dim = dim, dimnames = dimnames), class = "tensor_entries")
}

#' @export
print.tensor_entries <- function(x, ...) {
  print_fields("Single entries of an array", list(
    Shape = format_shape(x$dim), Observations = format_count(ncol(x$index))
  ))
  invisible(x)
}

#' Entries as a block, in the order of a fit's labels
#' @param x Entries.
#' @param fit A fit.
#' @noRd
entries_block <- function(x, fit) {
  if (!identical(x$dim, fit$dim)) {
    abort_input(
      "{.arg x} holds entries of a {format_shape(x$dim)} array, but the fit's is",
      "{format_shape(fit$dim)}."
    )
  }
  index <- x$index
  for (mode in seq_along(x$dimnames)) {
    places <- label_places(fit$dimnames[[mode]], x$dimnames[[mode]], mode, "x")
    if (!isTRUE(places)) index[mode, ] <- order(places)[index[mode, ]]
  }
  list(kind = "entries", x = index, items = seq_len(ncol(index)))
}
