#' Turn what users hold into a plain array
#'
#' Takes arrays of any class (NIfTI images, tables), rTensor tensors, and
#' lists of equal arrays, which are stacked along a new last axis. The type is kept, and a plain
#' array is not copied.
#' @param x Any object.
#' @param allow_complex Flag: may the values be complex?
#' @param arg String: the argument's name.
#' @noRd
as_plain_array <- function(x, allow_complex = FALSE, arg = deparse(substitute(x))) {
  force(arg)
  if (isS4(x) && inherits(x, "Tensor")) {
    x <- x@data
  } else if (inherits(x, "internalImage")) {
    x <- as.array(x)
  } else if (is.list(x) && !is.object(x) && length(x) > 0) {
    x <- stack_arrays(x, allow_complex, arg)
  }
  if (is.complex(x) && !allow_complex) {
    abort_input("{.arg {arg}} must be real: complex values are not supported here.")
  }
  if (!any(is.numeric(x), is.logical(x), is.complex(x)) || inherits(x, "integer64")) {
    abort_argument(arg, "a numeric array", x)
  }
  if (is.object(x)) attributes(x) <- list(dim = dim(x), dimnames = dimnames(x))
  x
}

#' Stack a list of equal arrays along a new last axis
#' @param arrays List of arrays; its names label the new axis.
#' @param allow_complex,arg As for `as_plain_array()`.
#' @noRd
stack_arrays <- function(arrays, allow_complex, arg) {
  item <- function(i) paste0(arg, "[[", i, "]]")
  labels <- names(arrays)
  arrays <- lapply(seq_along(arrays), function(i) {
    as.array(as_plain_array(arrays[[i]], allow_complex, item(i)))
  })
  shape <- dim(arrays[[1]])
  modes <- vector("list", length(shape))
  for (i in seq_along(arrays)) {
    if (!identical(dim(arrays[[i]]), shape)) {
      abort_argument(item(i), paste(format_shape(shape), "like", item(1)), arrays[[i]])
    }
    if (!is.null(dimnames(arrays[[i]]))) modes <- merge_dimnames(modes, arrays[[i]], item(i))
  }
  stacked <- unlist(arrays, use.names = FALSE)
  dim(stacked) <- c(shape, length(arrays))
  modes <- c(modes, list(labels))
  if (any(lengths(modes) > 0)) dimnames(stacked) <- modes
  stacked
}

#' Add an array's dimnames to those seen so far, which they must not contradict
#' @param modes List of labels or `NULL`, one for each mode.
#' @param x Array with dimnames.
#' @param arg String: its name.
#' @noRd
merge_dimnames <- function(modes, x, arg) {
  for (mode in which(lengths(dimnames(x)) > 0)) {
    labels <- dimnames(x)[[mode]]
    if (!is.null(modes[[mode]]) && !identical(unname(modes[[mode]]), unname(labels))) {
      abort_input(
        "The dimnames of mode {mode} of {.arg {arg}} differ from those of the arrays before it.",
        "Give every array the same labels, in the same order."
      )
    }
    modes[[mode]] <- labels
  }
  if (is.null(names(modes))) names(modes) <- names(dimnames(x))
  modes
}
