# Checked forms are a list of their `names`, their `kind`, and `x`, which has one column a form:
# the weights of every entry (kind "dense"), or the position of one entry (kind "entries").

#' Check the forms that a user gave
#' @param forms Any object; see `linear_forms()`.
#' @param dim,dimnames Integer vector, and list or `NULL`: the coefficient's.
#' @param arg String: the argument's name.
#' @noRd
check_forms <- function(forms, dim, dimnames, arg = "forms") {
  if (length(forms) == 0 || NROW(forms) == 0) {
    abort_argument(arg, "a list of arrays or an index matrix, with at least one form", forms)
  }
  checked <- if (is_index(forms, dim)) {
    index <- check_entry_index(forms, dim, dimnames, arg)
    named <- if (!is.data.frame(forms) || .row_names_info(forms) > 0) rownames(forms)
    list(kind = "entries", x = t(index), names = fill_names(named, entry_names(index, dimnames)))
  } else if (is.list(forms) && !is.object(forms)) {
    check_form_list(forms, dim, dimnames, arg)
  } else {
    weights <- check_weights(forms, dim, dimnames, arg)
    list(kind = "dense", x = matrix(weights), names = "form1")
  }
  checked$names <- make.unique(checked$names)
  checked
}

#' Does an object list entries, rather than weigh them?
#' @param x Any object.
#' @param dim Integer vector: the coefficient's shape.
#' @noRd
is_index <- function(x, dim) {
  if (is.data.frame(x) || is.character(x)) {
    return(TRUE)
  }
  if (!is.numeric(x) || length(dim(x)) > 2) {
    return(FALSE)
  }
  if (identical(dim(x), dim)) {
    return(dim[2] == 2 && all(x[, 1] %in% seq_len(dim[1]), x[, 2] %in% 1:2))
  }
  (if (is.matrix(x)) ncol(x) else length(x)) == length(dim)
}

#' Check a list whose items are arrays of weights or single positions
#' @param forms List.
#' @param dim,dimnames,arg As for `check_forms()`.
#' @noRd
check_form_list <- function(forms, dim, dimnames, arg) {
  check_memory(8 * prod(dim) * length(forms), "The weights of these forms")
  weights <- matrix(0, prod(dim), length(forms))
  names <- paste0("form", seq_along(forms))
  for (i in seq_along(forms)) {
    item <- paste0(arg, "[[", i, "]]")
    if (is.null(dim(forms[[i]])) && is_index(forms[[i]], dim)) {
      index <- check_entry_index(forms[[i]], dim, dimnames, item)
      weights[, i] <- dense_weights(list(kind = "entries", x = t(index)), dim)
      names[i] <- entry_names(index, dimnames)
    } else {
      weights[, i] <- check_weights(forms[[i]], dim, dimnames, item)
    }
  }
  list(kind = "dense", x = weights, names = fill_names(names(forms), names))
}

#' Check one array of weights, and give them as a vector in the fit's order
#' @param weights Any object.
#' @param dim,dimnames,arg As for `check_forms()`.
#' @noRd
check_weights <- function(weights, dim, dimnames, arg) {
  weights <- match_modes(as_plain_array(weights, arg = arg), names(dimnames), arg)
  if (!identical(unname(dim(weights)), dim)) {
    abort_argument(arg, paste(
      "an array of shape", format_shape(dim), "or an index with", length(dim), "positions an entry"
    ), weights)
  }
  check_finite(weights, arg = arg)
  as.double(match_slices(weights, dimnames, arg))
}

#' Check positions or labels of entries, and give an integer matrix with one row for each
#' @param index Vector for one entry, or a matrix or data frame with one column for each mode.
#' @param dim,dimnames,arg As for `check_forms()`.
#' @noRd
check_entry_index <- function(index, dim, dimnames, arg) {
  if (length(dim(index)) < 2) index <- t(index)
  if (length(dim(index)) > 2 || ncol(index) != length(dim)) {
    abort_argument(arg, paste("an index with", length(dim), "columns, one for each mode"), index)
  }
  columns <- match(names(dimnames), colnames(index))
  named <- length(columns) > 0 && !anyNA(columns) && !anyDuplicated(columns)
  if (!named) columns <- seq_along(dim)
  positions <- vapply(seq_along(dim), function(mode) {
    given <- if (is.data.frame(index)) index[[columns[mode]]] else index[, columns[mode]]
    if (named && is.data.frame(index)) given <- numbers_as_labels(given, dimnames[[mode]])
    mode_positions(given, mode, dim, dimnames, arg)
  }, integer(nrow(index)))
  matrix(positions, ncol = length(dim))
}

#' Read numbers as labels where the labels are numbers, as in `year = 2020` or `lag = 1`
#' @param given Vector: a column of a table.
#' @param labels Character vector or `NULL`: those of the mode that the column is named after.
#' @noRd
numbers_as_labels <- function(given, labels) {
  values <- suppressWarnings(as.double(labels))
  if (!is.numeric(given) || length(values) == 0 || anyNA(values)) {
    return(given)
  }
  at <- match(given, values)
  replace(labels[at], is.na(at), given[is.na(at)])
}

#' Turn numbers or labels into positions along a mode
#' @param given Vector of positions, or of labels from the mode's dimnames.
#' @param mode Whole number.
#' @param dim,dimnames,arg As for `check_forms()`.
#' @noRd
mode_positions <- function(given, mode, dim, dimnames, arg) {
  if (!is.numeric(given)) given <- as.character(given)
  positions <- match(given, if (is.numeric(given)) seq_len(dim[mode]) else dimnames[[mode]])
  if (anyNA(positions)) {
    abort_input(
      "{.arg {arg}} asks for {describe(unname(given[is.na(positions)][1]))} along",
      "{mode_label(dimnames, mode)}, which has",
      if (is.numeric(given)) "positions 1 to {dim[mode]}." else "no such label."
    )
  }
  positions
}

#' Names of entries, such as "[2, PM10, 1]"
#' @param index Integer matrix with one row for each entry.
#' @param dimnames List or `NULL`: the coefficient's.
#' @noRd
entry_names <- function(index, dimnames) {
  last <- ncol(index)
  # Each mode's few labels are dressed first, so that the many names take one paste.
  pieces <- lapply(seq_len(last), function(mode) {
    labels <- dimnames[[mode]] %||% seq_len(max(index[, mode], 0))
    paste0(if (mode == 1) "[" else ", ", labels, if (mode == last) "]")[index[, mode]]
  })
  do.call(paste0, pieces)
}

#' The label, or else the position, of entries along each mode
#' @param index,dimnames As for `entry_names()`.
#' @noRd
entry_labels <- function(index, dimnames) {
  lapply(seq_len(ncol(index)), function(mode) {
    if (is.null(dimnames[[mode]])) index[, mode] else unname(dimnames[[mode]])[index[, mode]]
  })
}

#' The user's names where there are any, and the defaults elsewhere
#' @param given Character vector or `NULL`.
#' @param defaults Character vector.
#' @noRd
fill_names <- function(given, defaults) {
  if (is.null(given)) defaults else ifelse(is.na(given) | !nzchar(given), defaults, given)
}

#' The weights of every entry in checked forms, with one column for each form
#' @param forms List from `check_forms()`.
#' @param dim Integer vector: the coefficient's shape.
#' @noRd
dense_weights <- function(forms, dim) {
  if (forms$kind == "dense") {
    return(forms$x)
  }
  count <- ncol(forms$x)
  check_memory(8 * prod(dim) * count, "The weights of these forms")
  weights <- array(0, c(dim, count))
  weights[cbind(t(forms$x), seq_len(count))] <- 1
  matrix(weights, ncol = count)
}

#' Checked forms as a block of observations whose linear predictors are the forms' values
#' @param forms List from `check_forms()`.
#' @param state List from `inference_state()`.
#' @noRd
forms_block <- function(forms, state) {
  count <- length(forms$names)
  list(
    kind = forms$kind, x = forms$x, items = seq_len(count),
    scalars = matrix(0, length(state$scalars), count)
  )
}
