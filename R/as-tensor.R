#' Make observations from a long table
#'
#' Turns a data frame with one row for each measurement into the sparse observations that
#' [tubal_complete()] takes. The order of the rows does not matter.
#'
#' Each key column becomes a mode, with a slice for each distinct key:
#' * A factor keeps its levels and their order, used or not. So to include a day on which nothing
#'   was measured, make the days a factor that lists it.
#' * Numbers, dates and times sort by value. So does text that holds plain numbers or year-first
#'   dates and times, such as `"2013-03-01 09:00"`. Other dates in text are refused, as
#'   `"01/03/2013"` has two readings: convert them with [as.Date()] or [as.POSIXct()].
#' * English names of months and weekdays take the calendar's order. Labels that differ only in
#'   their numbers, such as `"slot 2"` and `"slot 10"`, sort by those. Other text sorts by character
#'   code, so that every locale gives the same array.
#'
#' A value of `NA` is a gap, and rows that are empty are skipped. A missing key, a repeated
#' combination of keys, keys that differ only in case or spaces, and values that were read as text
#' are errors that name the offender.
#'
#' @section Reading files:
#' The package has no file parsers. Every function that takes an array also takes integer and
#' logical arrays, lists of equal arrays, rTensor tensors, and what these calls return:
#'
#' | File | Call |
#' |---|---|
#' | CSV | `as_tensor(read.csv(path), value, by)` |
#' | CSV with semicolons and decimal commas | `as_tensor(read.csv2(path), value, by)` |
#' | NIfTI | `RNifti::readNifti(path)` |
#' | MATLAB | `R.matlab::readMat(path)$name` |
#' | PNG | `png::readPNG(path)` |
#' | JPEG | `jpeg::readJPEG(path)` |
#'
#' @param data Data frame, tibble or data.table. An array, with `NA` for gaps, is taken as it is.
#' @param value String: the name of the numeric column.
#' @param by Character: the names of two or more key columns, in the order of the modes. `NULL`
#'   takes all the other columns.
#' @return [Observations][tccs_observations], with the keys as dimnames. `as.array()` of them is the
#'   dense array, with `NA` in the gaps.
#' @examples
#' observed <- as_tensor(airquality, "Ozone", by = c("Day", "Month"))
#' observed
#' head(as.array(observed))
#' @export
as_tensor <- function(data, value = NULL, by = NULL) {
  if (!is.data.frame(data)) {
    if (!is.null(value) || !is.null(by)) abort_argument("data", "a data frame", data)
    return(as_observations(data))
  }
  by <- check_columns(data, value, by)
  values <- check_value_column(data[[value]], value)
  keys <- lapply(by, function(name) encode_key(data[[name]], name))
  index <- do.call(cbind, lapply(keys, `[[`, "codes"))
  labels <- stats::setNames(lapply(keys, `[[`, "labels"), by)

  rows <- keyed_rows(index, values, by)
  rows <- rows[array_order(index[rows, , drop = FALSE])]
  index <- index[rows, , drop = FALSE]
  check_unique_keys(index, rows, labels)
  new_observations(index, values[rows], lengths(labels), labels, sorted = TRUE)
}

#' Check the names of the columns
#' @param data,value,by As for `as_tensor()`.
#' @return The key columns' names.
#' @noRd
check_columns <- function(data, value, by) {
  columns <- names(data)
  if (length(columns) == 1) {
    abort_input(
      "{.arg data} has only the column {.val {columns}}. Was the file read with the wrong",
      "separator, or with a title above its header? For semicolons, use {.fn read.csv2}."
    )
  }
  if (!is.character(value) || length(value) != 1) abort_argument("value", "a column's name", value)
  if (is.null(by)) by <- columns[columns != value]
  if (!is.character(by) || length(by) < 2 || anyDuplicated(c(value, by))) {
    abort_argument("by", "the names of two or more distinct columns, other than the value's", by)
  }
  for (name in c(value, by)) check_column(data, name)
  by
}

#' Check that a name belongs to just one column, which is a plain vector
#' @param data Data frame.
#' @param name String.
#' @noRd
check_column <- function(data, name) {
  count <- sum(names(data) %in% name)
  if (count != 1) {
    abort_input(
      "{.arg data} must have one column named {.val {name}}, not {count}. Its columns are",
      "{.val {names(data)}}."
    )
  }
  column <- data[[name]]
  if (!is.null(dim(column)) || !(is.atomic(column) || inherits(column, "POSIXlt"))) {
    abort_input("The column {.val {name}} must be a plain vector, not {describe(column)}.")
  }
}

#' Check the column of values, and return it as doubles
#' @param values Atomic vector.
#' @param name String: the column's name.
#' @noRd
check_value_column <- function(values, name) {
  if (is.character(values) || is.factor(values)) abort_text_values(as.character(values), name)
  if (!is.numeric(values) && !is.logical(values)) {
    abort_input("The column {.val {name}} must hold real numbers, not {describe(values)}.")
  }
  check_finite(as.double(values), allow_missing = TRUE, arg = name)
}

#' Refuse values that were read as text, with the likely cause
#' @param text Character vector.
#' @param name String: the column's name.
#' @noRd
abort_text_values <- function(text, name) {
  text[!validEnc(text)] <- "?"
  row <- which(is.na(suppressWarnings(as.numeric(text))) & !is_blank(text) & text != "NA")[1]
  advice <- if (is.na(row)) {
    "Convert it with {.code as.numeric(as.character(.))}."
  } else if (grepl("[0-9],[0-9]", text[row])) {
    c(
      "Row {row} holds {.val {text[row]}}. For decimal commas, read the file with",
      "{.fn read.csv2} or {.code dec = \",\"}; remove any thousands separators."
    )
  } else {
    "Row {row} holds {.val {text[row]}}. If that marks a gap, list it in {.arg na.strings}."
  }
  abort_input("The column {.val {name}} was read as text, not numbers.", advice)
}

#' The rows that are not empty, all of which must have every key
#' @param index Integer matrix, rows x keys, with `NA` for a missing key.
#' @param values Double vector.
#' @param by Character: the key columns' names.
#' @noRd
keyed_rows <- function(index, values, by) {
  absent <- if (anyNA(index)) rowSums(is.na(index)) else numeric(length(values))
  row <- which(absent > 0 & (absent < length(by) | !is.na(values)))[1]
  if (!is.na(row)) {
    abort_input("Row {row} has no {.val {by[is.na(index[row, ])]}}. Give it every key, or drop it.")
  }
  if (all(absent > 0)) abort_input("{.arg data} has no rows that are not empty.")
  which(absent == 0)
}

#' Refuse a combination of keys that comes twice
#' @param index Integer matrix, sorted by its rows.
#' @param rows Integer vector: the table's row behind each row of `index`.
#' @param labels Named list: the keys of each mode.
#' @noRd
check_unique_keys <- function(index, rows, labels) {
  repeated <- seq_len(nrow(index) - 1)
  for (mode in seq_along(labels)) {
    repeated <- repeated[index[repeated, mode] == index[repeated + 1L, mode]]
  }
  if (length(repeated) > 0) {
    keys <- encodeString(mapply(`[`, labels, index[repeated[1], ]), quote = "\"")
    abort_input(
      "Rows {rows[repeated[1] + 0:1]} have duplicate keys: {toString(paste(names(labels), keys))}.",
      "In all, {length(repeated)} row{?s} repeat{?s/} another's keys. Add a key to {.arg by},",
      "or combine such rows first."
    )
  }
}
