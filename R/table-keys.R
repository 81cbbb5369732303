# How a key column of a long table becomes a mode. See `as_tensor()` for the rules.

#' Number the keys of a column
#' @param keys Vector: factor, text, numbers, dates or times.
#' @param name String: the column's name.
#' @return A list of `codes` (integer, `NA` for a missing key) and their `labels`.
#' @noRd
encode_key <- function(keys, name) {
  if (inherits(keys, "POSIXlt")) keys <- as.POSIXct(keys)
  if (is.factor(keys) || is.character(keys)) {
    distinct <- if (is.factor(keys)) levels(keys) else unique(keys)
    codes <- if (is.factor(keys)) as.integer(keys) else match(keys, distinct)
    labels <- clean_text_keys(distinct, name)
    kept <- which(!is.na(labels))
    if (is.character(keys) && length(kept) > 0) kept <- kept[text_order(labels[kept], name)]
    return(list(codes = match(codes, kept), labels = labels[kept]))
  }
  distinct <- sort(keys[!duplicated(keys)])
  labels <- label_values(distinct)
  # Numbers that differ only by rounding, such as 0.1 + 0.2 and 0.3, share a label and a slice.
  slices <- match(labels, unique(labels))
  list(codes = slices[match(unclass(keys), unclass(distinct))], labels = unique(labels))
}

#' Labels for numbers, dates and times
#' @param values Sorted vector with no repeats.
#' @noRd
label_values <- function(values) {
  if (inherits(values, "POSIXct")) {
    labels <- format(values, digits = 6)
    # When the clocks go back, an hour comes twice.
    if (anyDuplicated(labels)) paste(labels, format(values, "%z")) else labels
  } else if (is.double(values) && !is.object(values)) {
    formatC(values, digits = 15, format = "fg", width = 1, decimal.mark = ".")
  } else {
    as.character(values)
  }
}

#' Is text missing, or only white space?
#' @param text Character vector.
#' @noRd
is_blank <- function(text) {
  !grepl("[^\\h\\v]", text, perl = TRUE)
}

#' Trim distinct text keys, with `NA` for blanks, and refuse those that look like one key
#' @param text Character vector with no repeats.
#' @param name String: the column's name.
#' @noRd
clean_text_keys <- function(text, name) {
  if (!all(validEnc(text))) {
    abort_input(
      "The column {.val {name}} holds {describe(text[!validEnc(text)][1])}, which is not valid",
      "text. Read the file with its encoding, such as {.code fileEncoding = \"windows-1252\"}."
    )
  }
  text <- replace(enc2utf8(text), is_blank(text), NA)
  folded <- utf8::utf8_normalize(text, map_case = TRUE, map_compat = TRUE, remove_ignorable = TRUE)
  folded <- gsub("[\\h\\v]|[.]$", "", folded, perl = TRUE)
  refuse_twins(text, folded, name, "differ only in case or spaces, a full stop or Unicode form")
  trimws(text, whitespace = "[\\h\\v]")
}

#' Refuse keys that are spelt differently but mean the same
#' @param text Character vector with no repeats.
#' @param meaning Vector: what each stands for.
#' @param name String: the column's name.
#' @param cause String that ends the sentence "... which".
#' @noRd
refuse_twins <- function(text, meaning, name, cause) {
  twin <- anyDuplicated(meaning, incomparables = NA)
  if (twin > 0) {
    twins <- encodeString(text[c(match(meaning[twin], meaning), twin)], quote = "\"")
    abort_input("The column {.val {name}} holds {twins}, which {cause}. Spell each key one way.")
  }
}

#' The order of text keys
#' @param text Character vector with no repeats or blanks.
#' @param name String: the column's name.
#' @noRd
text_order <- function(text, name) {
  values <- text_values(text)
  if (!is.null(values)) {
    refuse_twins(text, values, name, "are the same value")
    return(order(values))
  }
  refuse_unread_values(text, name)
  number <- "[0-9]+([.][0-9]+)?"
  if (length(text) == 1 || length(unique(gsub(number, "0", text))) > 1) {
    return(order(text, method = "radix"))
  }
  numbers <- as.numeric(unlist(regmatches(text, gregexpr(number, text))))
  place <- rep_len(seq_len(length(numbers) / length(text)), length(numbers))
  do.call(order, c(unname(split(numbers, place)), list(text), method = "radix"))
}

#' What text stands for, if it is all numbers, months, weekdays or year-first times; else `NULL`
#' @param text Character vector with no blanks.
#' @noRd
text_values <- function(text) {
  # Longer runs of digits are identifiers, which a double could not tell apart.
  if (all(grepl("^[-+]?[0-9]*[.]?[0-9]+$", text) & nchar(text) <= 15)) {
    return(as.numeric(text))
  }
  days <- c("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
  for (names in list(month.name, days)) {
    position <- match(tolower(text), tolower(c(names, substr(names, 1, 3))))
    if (!anyNA(position)) {
      return((position - 1) %% length(names))
    }
  }
  year_first_seconds(text)
}

#' The seconds since 1970 of year-first dates and times, or `NULL` if any text is not one
#' @param text Character vector.
#' @noRd
year_first_seconds <- function(text) {
  pattern <- paste0(
    "^([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})",
    "(?:[ T]+([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:[.][0-9]+)?))?)?",
    " ?(?:Z|UTC|GMT|([-+])([0-9]{2}):?([0-9]{2})?)?$"
  )
  if (!all(grepl(pattern, text, perl = TRUE))) {
    return(NULL)
  }
  part <- function(groups) sub(pattern, groups, text, perl = TRUE)
  count <- function(group) as.numeric(part(paste0("0\\", group)))
  offset <- ifelse(part("\\7") == "-", -1, 1) * (60 * count(8) + count(9))
  days <- as.numeric(as.Date(part("\\1-\\2-\\3"), "%Y-%m-%d"))
  if (!anyNA(days)) 60 * (1440 * days + 60 * count(4) + count(5) - offset) + count(6)
}

#' Refuse text that stands for dates, times or numbers whose order cannot be read safely
#' @param text Character vector with no blanks.
#' @param name String: the column's name.
#' @noRd
refuse_unread_values <- function(text, name) {
  month <- paste0("(", paste(c(month.name, month.abb, "Sept"), collapse = "|"), ")")
  dates <- c(
    "(^|\\s)[0-9]{1,4}([-/]|[.] ?)[0-9]{1,2}\\2[0-9]{2,4}($|[\\sT,])",
    "^[0-9]{1,2}[-/.][0-9]{4}$",
    paste0("[0-9](st|nd|rd|th)?[-/., ]*", month, "(?![a-z])"),
    paste0("\\b", month, "[-/., ]+[0-9]"),
    "^[0-9]{1,2}[.]? \\p{L}{3,}[.]? [0-9]{4}($|\\s)",
    "^[0-9]{1,2}([:.][0-9]{2})*\\s?[ap][.]?m[.]?$"
  )
  dated <- Reduce(`|`, lapply(dates, grepl, x = text, ignore.case = TRUE, perl = TRUE))
  if (mean(dated) > 0.5) {
    odd <- Find(function(key) is.null(year_first_seconds(key)), text)
    abort_input(
      "The column {.val {name}} holds dates or times as text, such as {.val {odd}}, whose order",
      "cannot be read safely. Convert it with {.fn as.Date} or {.fn as.POSIXct} and its format,",
      "or make it a factor with the levels in order."
    )
  }
  if (all(grepl("^[-+]?[0-9.,]+$", text)) && any(grepl(",", text, fixed = TRUE))) {
    abort_input(
      "The column {.val {name}} holds numbers as text, such as",
      "{.val {grep(',', text, value = TRUE)[1]}}. For decimal commas, use {.fn read.csv2}."
    )
  }
}
