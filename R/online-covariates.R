# A design is a list with one element for each scalar covariate, named by it: its levels, or no
# strings for a number.

#' Scalar covariates as a list of columns, which has no names if they came with none
#' @param covariates Any object.
#' @param count Whole number: how many observations there are.
#' @noRd
covariate_columns <- function(covariates, count) {
  columns <- if (is.matrix(covariates)) {
    places <- stats::setNames(seq_len(ncol(covariates)), colnames(covariates))
    lapply(places, function(place) covariates[, place])
  } else if (is.list(covariates) || is.null(covariates) || (count == 1 && is.numeric(covariates))) {
    as.list(covariates)
  } else {
    list(covariates)
  }
  for (column in columns) {
    if (length(column) != count || !is.atomic(column)) {
      abort_input(
        "{.arg covariates} must have one row for each of the {count} observation{?s}, but a",
        "column of it is {describe(column)}."
      )
    }
  }
  if (!is.null(names(columns))) names(columns) <- covariate_names(names(columns))
  columns
}

#' Names for covariates, where some are blank
#' @param names Character vector.
#' @noRd
covariate_names <- function(names) {
  names <- fill_names(names, paste0("z", seq_along(names)))
  if (anyDuplicated(names)) {
    abort_input("{.arg covariates} has two columns named {.val {names[duplicated(names)][1]}}.")
  }
  names
}

#' The design of a stream, from its first batch
#' @param covariates,count As for `covariate_columns()`.
#' @noRd
covariate_design <- function(covariates, count) {
  columns <- covariate_columns(covariates, count)
  if (is.null(names(columns))) names(columns) <- covariate_names(character(length(columns)))
  Map(covariate_levels, columns, names(columns))
}

#' The levels of a covariate; none for a number
#' @param column Atomic vector.
#' @param name String: its name.
#' @noRd
covariate_levels <- function(column, name) {
  if (!is.character(column)) {
    return(as.character(levels(column)))
  }
  levels <- sort(unique(enc2utf8(column)), method = "radix")
  numbers <- grepl("^\\s*[-+]?[0-9]*[.,]?[0-9]+\\s*$", levels)
  if (mean(numbers) > 0.5 && length(levels) > 0) {
    abort_input(
      "The covariate {.val {name}} holds numbers as text, such as {.val {levels[numbers][1]}}.",
      "Make it numeric, or a factor."
    )
  }
  plain <- tolower(trimws(levels))
  if (anyDuplicated(plain)) {
    abort_input(
      "The covariate {.val {name}} has values that differ only in case or spaces:",
      "{.val {levels[plain == plain[duplicated(plain)][1]]}}."
    )
  }
  levels
}

#' The levels that get an indicator, for each covariate
#'
#' The first level is the baseline, except in the first factor of a model with no intercept.
#' @param design A design.
#' @param intercept Flag: has the model one?
#' @noRd
indicated_levels <- function(design, intercept) {
  whole <- !intercept & cumsum(lengths(design) > 0) == 1
  Map(function(levels, whole) if (whole) levels else levels[-1], design, whole)
}

#' The names of the scalar coefficients
#' @param design,intercept As for `indicated_levels()`.
#' @noRd
design_names <- function(design, intercept) {
  names <- Map(function(name, levels, shown) {
    if (length(levels) == 0) name else paste0(name, shown, recycle0 = TRUE)
  }, names(design), design, indicated_levels(design, intercept))
  make.unique(as.character(c(if (intercept) "(Intercept)", unlist(names, use.names = FALSE))))
}

#' The values that multiply the scalar coefficients, with one column for each observation
#' @param covariates,count As for `covariate_columns()`.
#' @param fit A fit.
#' @noRd
scalar_matrix <- function(covariates, fit, count) {
  design <- fit$design
  if (is.null(covariates) && (length(design) == 0 || count == 0)) {
    return(matrix(1, length(fit$scalar_names), count))
  }
  named <- length(design) > 0 && all(names(design) %in% names(covariates))
  if (named && is.data.frame(covariates)) {
    covariates <- as.list(covariates)[names(covariates) %in% names(design)]
  }
  columns <- covariate_columns(covariates, count)
  if (length(columns) != length(design) || !all(names(columns) %in% names(design))) {
    abort_covariates(columns, design)
  }
  if (!is.null(names(columns))) columns <- columns[names(design)]
  shown <- indicated_levels(design, fit$intercept)
  rows <- Map(encode_covariate, columns, names(design), design, shown)
  scalars <- do.call(rbind, c(list(matrix(1, fit$intercept, count)), unname(rows)))
  if (nrow(scalars) != length(fit$scalar_names)) abort_damaged("design")
  scalars
}

#' Refuse covariates that are not those of the first call
#' @param columns List from `covariate_columns()`.
#' @param design A design.
#' @noRd
abort_covariates <- function(columns, design) {
  needed <- if (length(design) > 0) "hold {.val {names(design)}}," else "be NULL,"
  given <- if (length(columns) == 0) {
    "none were given."
  } else if (is.null(names(columns))) {
    "it has {length(columns)} column{?s}."
  } else {
    "it holds {.val {names(columns)}}."
  }
  abort_input("{.arg covariates} must", needed, "as in the first call, but", given)
}

#' One covariate as rows of the scalar matrix
#' @param column Atomic vector.
#' @param name String: its name.
#' @param levels,shown Character vectors: its levels, and those that get an indicator.
#' @noRd
encode_covariate <- function(column, name, levels, shown) {
  if (length(levels) > 0) {
    return(outer(match(shown, levels), level_codes(column, levels, name), "==") + 0)
  }
  if (!(is.numeric(column) || is.logical(column)) || inherits(column, "integer64")) {
    abort_input("The covariate {.val {name}} must be numeric, not {describe(column)}.")
  }
  matrix(as.double(column), 1)
}

#' The places of values among known levels
#' @param x Atomic vector.
#' @param levels Character vector.
#' @param name String: what `x` is called.
#' @noRd
level_codes <- function(x, levels, name) {
  codes <- match(as.character(x), levels)
  new <- which(is.na(codes) & !is.na(x))
  if (length(new) > 0) {
    abort_input(
      "{.val {name}} has the new level {.val {as.character(x[new[1]])}}; the fit knows",
      "{.val {levels}}. Declare every level of a factor in the first call."
    )
  }
  codes
}

#' Refuse scalar covariates that are not finite
#' @param scalars Matrix from `scalar_matrix()`.
#' @param names Character vector: the names of its rows.
#' @param allow_missing Flag: may it hold `NA`?
#' @noRd
check_covariate_values <- function(scalars, names, allow_missing) {
  at <- core_first_non_finite(scalars, allow_missing)
  if (at > 0) {
    place <- arrayInd(at, dim(scalars))
    abort_input(
      "{.arg covariates} must be finite, but {.val {names[place[1]]}} is {format(scalars[at])} in",
      "row {place[2]}."
    )
  }
}
