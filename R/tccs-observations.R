#' Sparse observations of an array
#'
#' [tccs_sample()], [tccs_observe()] and [as_tensor()] return objects of class
#' `tccs_observations`, which list the observed entries of an array. The array itself is never
#' formed, so it may have far more cells than memory could hold.
#'
#' The object is a list of:
#' * `index`: an integer matrix with a row for each observed entry and a column for each mode, in
#'   the array's (column-major) order.
#' * `values`: the numbers observed there.
#' * `dim`, `dimnames`: those of the array.
#' * `rows`, `cols`: the horizontal and lateral slices of the cross, or `NULL` if not known.
#'
#' @param x,object Observations.
#' @param ... Not used.
#' @return `as.array()` gives the dense array, with `NA` in the gaps. `as.data.frame()` gives a row
#'   for each observed entry, and `nobs()` their number.
#' @examples
#' observed <- tccs_sample(array(rnorm(600), c(10, 12, 5)), slices = 0.3, prob = 0.5)
#' observed
#' head(as.data.frame(observed))
#' as.array(observed)[1:4, 1:6, 1]
#' @name tccs_observations
NULL

#' Make observations from entries in any order, leaving out those that are `NA`
#' @param index Integer matrix, entries x modes, within `dim` and with no repeated row.
#' @param values Numeric vector, one for each row of `index`.
#' @param dim Integer vector.
#' @param dimnames List or `NULL`.
#' @param rows,cols Sorted integer vectors, or `NULL`: the cross.
#' @param sorted Flag: are the entries known to be in the array's order?
#' @noRd
new_observations <- function(index, values, dim, dimnames = NULL, rows = NULL, cols = NULL,
                             sorted = FALSE) {
  if (!is.integer(index)) storage.mode(index) <- "integer"
  if (!is.null(dimnames(index))) dimnames(index) <- NULL
  observations <- structure(
    list(
      index = index, values = as.double(values), dim = as.integer(dim), dimnames = dimnames,
      rows = rows, cols = cols
    ),
    class = "tccs_observations"
  )
  if (!sorted) observations <- subset_observations(observations, array_order(index))
  if (anyNA(values)) observations <- subset_observations(observations, !is.na(observations$values))
  observations
}

#' The permutation that puts entries in the array's order
#' @param index Integer matrix, entries x modes.
#' @noRd
array_order <- function(index) {
  keys <- lapply(rev(seq_len(ncol(index))), function(mode) index[, mode])
  do.call(order, c(keys, method = "radix"))
}

#' Keep some of the observations
#' @param observations Observations.
#' @param keep Logical or integer subscript of the entries.
#' @noRd
subset_observations <- function(observations, keep) {
  observations$index <- observations$index[keep, , drop = FALSE]
  observations$values <- observations$values[keep]
  observations
}

#' Turn an array with gaps into observations, or check those that came
#' @param x Any object.
#' @param arg String: the argument's name.
#' @noRd
as_observations <- function(x, arg = deparse(substitute(x))) {
  force(arg)
  if (inherits(x, "tccs_observations")) {
    return(check_observations(x, arg))
  }
  if (inherits(x, "tccs_plan")) {
    abort_input("{.arg {arg}} is a plan with no values. Add them with {.fn tccs_observe}.")
  }
  if (is.data.frame(x)) {
    abort_input(
      "{.arg {arg}} must be an array, not a data frame. Use {.fn as_tensor} on a long table, or",
      "{.fn as.matrix} on a wide one."
    )
  }
  x <- check_gapped_array(x, arg)
  entries <- call_core(core_observed_entries(x, dim(x)))
  new_observations(entries$index, entries$values, dim(x), dimnames(x), sorted = TRUE)
}

#' Check for a real array of order 2 or more, which may hold `NA`
#' @param x Any object.
#' @param arg String: the argument's name.
#' @noRd
check_gapped_array <- function(x, arg) {
  x <- as_plain_array(x, arg = arg)
  if (length(dim(x)) < 2 || length(x) == 0) {
    abort_argument(arg, "a matrix or an array with at least one entry", x)
  }
  check_finite(x, allow_missing = TRUE, arg = arg)
}

#' Are the parts of some observations of the right types and sizes?
#' @param x Any object.
#' @noRd
is_observations <- function(x) {
  is.list(x) && is_shape(x$dim) && is.integer(x$index) && is.double(x$values) &&
    identical(dim(x$index), c(length(x$values), length(x$dim))) &&
    core_first_outside(x$index, x$dim) == 0
}

#' Is this the shape of an array of order 2 or more?
#' @param dim Any object.
#' @noRd
is_shape <- function(dim) {
  is.integer(dim) && length(dim) >= 2 && isTRUE(all(dim >= 1))
}

#' Check observations, which a user may have edited
#' @param x Object of class `tccs_observations`.
#' @param arg String: the argument's name.
#' @noRd
check_observations <- function(x, arg) {
  if (!is_observations(x)) {
    abort_input(
      "{.arg {arg}} is damaged: it needs an integer {.field index} within its {.field dim}, and",
      "one number in {.field values} for each row of that index."
    )
  }
  check_finite(x$values, allow_missing = TRUE, arg = paste0(arg, "$values"))
  if (core_first_unsorted(x$index) > 0) {
    x <- subset_observations(x, array_order(x$index))
    repeated <- core_first_unsorted(x$index)
    if (repeated > 0) {
      abort_input("{.arg {arg}} lists the entry {describe(x$index[repeated, ])} more than once.")
    }
  }
  if (anyNA(x$values)) subset_observations(x, !is.na(x$values)) else x
}

#' @rdname tccs_observations
#' @export
as.array.tccs_observations <- function(x, ...) {
  check_no_dots(...)
  x <- check_observations(x, "x")
  check_dense(x$dim)
  dense <- array(NA_real_, x$dim, x$dimnames)
  dense[x$index] <- x$values
  dense
}

#' Refuse a dense array that cannot fit in memory
#' @param dim Numeric vector: its shape.
#' @param copies Number: how many such arrays are held at once.
#' @noRd
check_dense <- function(dim, copies = 1) {
  check_memory(8 * copies * prod(dim), paste("A dense", format_shape(dim), "array"))
}

#' @rdname tccs_observations
#' @param row.names,optional Not used.
#' @export
as.data.frame.tccs_observations <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  entry_table(x$index, x$dimnames, value = x$values)
}

#' A data frame with a key for each mode, taken from dimnames where there are some
#' @param index Integer matrix, entries x modes.
#' @param dimnames List or `NULL`.
#' @param ... Further named columns.
#' @noRd
entry_table <- function(index, dimnames, ...) {
  modes <- seq_len(ncol(index))
  keys <- lapply(modes, function(mode) {
    labels <- dimnames[[mode]]
    if (is.null(labels)) index[, mode] else factor(labels, unique(labels))[index[, mode]]
  })
  names(keys) <- sub("^mode ", "mode", vapply(modes, mode_label, "", dimnames = dimnames))
  data.frame(keys, ..., check.names = FALSE, row.names = NULL)
}

#' @rdname tccs_observations
#' @export
dim.tccs_observations <- function(x) {
  x$dim
}

#' @rdname tccs_observations
#' @export
dimnames.tccs_observations <- function(x) {
  x$dimnames
}

#' @rdname tccs_observations
#' @importFrom stats nobs
#' @export
nobs.tccs_observations <- function(object, ...) {
  length(object$values)
}

#' @rdname tccs_observations
#' @export
print.tccs_observations <- function(x, ...) {
  print_fields(paste("Observations of a", format_shape(x$dim), "array"), list(
    Modes = if (any(nzchar(names(x$dimnames)))) paste(names(x$dimnames), collapse = " x "),
    Observed = format_share(length(x$values), x$dim),
    Cross = format_cross(x$rows, x$cols, x$dim),
    Values = if (length(x$values) > 0) paste(signif(range(x$values), 4), collapse = " to ")
  ))
  invisible(x)
}

#' A count of entries and its share of an array, as text
#' @param count Number.
#' @param dim Numeric vector: the array's shape.
#' @noRd
format_share <- function(count, dim) {
  paste0(format_count(count), " entries (", signif(100 * count / prod(dim), 3), "%)")
}

#' A cross as text, or `NULL` if it is not known
#' @param rows,cols Integer vectors or `NULL`.
#' @param dim Numeric vector: the array's shape.
#' @noRd
format_cross <- function(rows, cols, dim) {
  if (is.null(rows)) {
    return(NULL)
  }
  if (length(rows) == dim[1] || length(cols) == dim[2]) {
    return("every slice (scattered entries)")
  }
  paste(length(rows), "of", dim[1], "horizontal and", length(cols), "of", dim[2], "lateral slices")
}
