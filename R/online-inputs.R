#' Put any form of `x` in one of three: a plain array, entries, or a source of known shape
#' @param x Any object.
#' @noRd
open_observations <- function(x) {
  if (inherits(x, "tensor_source")) {
    open_source(x)
  } else if (inherits(x, "tensor_entries") || identical(x, list())) {
    x
  } else if (is.character(x) && is.null(dim(x))) {
    abort_input("{.arg x} is text. For arrays in files, give {.code tensor_source(files, read)}.")
  } else {
    as_plain_array(x)
  }
}

#' The `kind`, `dim` and `dimnames` of a stream, from its first batch
#' @param x Result of `open_observations()`.
#' @param count Whole number: how many responses came with it.
#' @noRd
first_layout <- function(x, count) {
  if (is.object(x)) {
    layout <- list(dim = x$dim, dimnames = x$dimnames)
  } else {
    modes <- seq_along(dim(x))
    if (count != 1 || isTRUE(dim(x)[length(modes)] == 1)) modes <- modes[-length(modes)]
    layout <- list(dim = unname(dim(x)[modes]), dimnames = dimnames(x)[modes])
  }
  if (length(layout$dim) < 2 || any(layout$dim == 0)) {
    needed <- "arrays of order 2 or more, with the observations along a further, last axis"
    abort_argument("x", needed, x)
  }
  if (all(lengths(layout$dimnames) == 0) && !any(nzchar(names(layout$dimnames)))) {
    layout$dimnames <- NULL
  }
  c(layout, kind = if (inherits(x, "tensor_entries")) "entries" else "dense")
}

#' Check observations against a fit, and give them as a block with no responses
#' @param fit A fit.
#' @param x,covariates As for `online_tucker()`.
#' @param count Whole number: how many there must be, or `NULL` for any.
#' @noRd
observation_block <- function(fit, x, covariates, count = NULL) {
  x <- open_observations(x)
  if (identical(x, list())) x <- array(0, c(fit$dim, 0))
  block <- if (inherits(x, "tensor_entries")) {
    entries_block(x, fit)
  } else if (inherits(x, "tensor_source")) {
    source_block(x, fit)
  } else {
    dense_block(x, fit)
  }
  if (!is.null(count)) {
    if ((block$kind == "entries") != (fit$kind == "entries")) {
      abort_input("A stream cannot mix whole arrays and {.fn tensor_entries} in {.arg x}.")
    }
    if (length(block$items) != count) {
      abort_input(
        "{.arg x} holds {length(block$items)} observation{?s} of shape {format_shape(fit$dim)},",
        "but {.arg y} has {count} value{?s}. Observations run along the last axis of an array."
      )
    }
  }
  block$scalars <- scalar_matrix(covariates, fit, length(block$items))
  block
}

#' Arrays as a block, in the order of a fit's labels
#' @param x Plain array of one observation or many.
#' @param layout List with the `dim` and `dimnames` of one.
#' @param arg String: what to call `x`.
#' @noRd
dense_block <- function(x, layout, arg = "x") {
  order <- length(layout$dim)
  if (length(dim(x)) >= order) x <- match_modes(x, names(layout$dimnames), arg)
  shape <- dim(x)
  if (length(shape) < order || length(shape) > order + 1 || any(shape[1:order] != layout$dim)) {
    one <- format_shape(layout$dim)
    abort_argument(arg, paste0("of shape ", one, ", or ", one, " x n for n observations"), x)
  }
  x <- match_slices(x, layout$dimnames, arg)
  if (!is.double(x)) {
    check_memory(8 * length(x), "A copy of `x` as real numbers")
    storage.mode(x) <- "double"
  }
  list(kind = "dense", x = x, items = seq_len(if (length(shape) > order) shape[order + 1] else 1))
}

#' Put named modes in a fit's order
#' @param x Array with dimnames.
#' @param modes Character vector or `NULL`: the names of the fit's modes.
#' @param arg String: what to call `x`.
#' @noRd
match_modes <- function(x, modes, arg) {
  given <- names(dimnames(x))
  if (is.null(given) || is.null(modes)) {
    return(x)
  }
  places <- match(modes, given, incomparables = "")
  if (anyDuplicated(places, NA) || all(places == seq_along(places), na.rm = TRUE)) {
    return(x)
  }
  if (anyNA(places)) {
    abort_input("The modes of {.arg {arg}} are {.val {given}}, but the fit's are {.val {modes}}.")
  }
  aperm(x, c(places, seq_along(given)[-places]))
}

#' Put the slices of each mode in the order of a fit's labels
#' @param x Array with dimnames, of the right shape.
#' @param dimnames List: the fit's.
#' @param arg String: what to call `x`.
#' @noRd
match_slices <- function(x, dimnames, arg) {
  places <- lapply(seq_along(dimnames), function(mode) {
    label_places(dimnames[[mode]], dimnames(x)[[mode]], mode, arg)
  })
  if (all(vapply(places, isTRUE, logical(1)))) {
    return(x)
  }
  do.call(`[`, c(list(x), places, rep(TRUE, length(dim(x)) - length(places)), drop = FALSE))
}

#' Where a fit's labels stand among those given, or `TRUE` if in the same order
#' @param labels,given Character vectors of one length, or `NULL`.
#' @param mode Whole number: their mode.
#' @param arg String: the argument that `given` came with.
#' @noRd
label_places <- function(labels, given, mode, arg) {
  if (is.null(labels) || is.null(given) || identical(unname(labels), unname(given))) {
    return(TRUE)
  }
  places <- match(labels, given)
  if (anyNA(places) || anyDuplicated(places)) {
    odd <- c(setdiff(given, labels), labels[is.na(places) | duplicated(places)])[1]
    abort_input(
      "The dimnames of mode {mode} of {.arg {arg}} cannot be matched to the fit's, because of",
      "the label {.val {odd}}."
    )
  }
  places
}

#' Refuse values whose labels are those of the observations, but in another order
#' @param x Any object: the observations.
#' @param labels Named list: the labels that came with other arguments, or `NULL`.
#' @noRd
check_same_order <- function(x, labels) {
  own <- if (is.list(x) && !is.object(x)) names(x) else dimnames(x)[[length(dim(x))]]
  for (arg in if (length(own) > 1) names(labels)) {
    if (setequal(own, labels[[arg]]) && !identical(unname(own), labels[[arg]])) {
      abort_input("{.arg {arg}} has the labels of the observations in {.arg x}, in another order.")
    }
  }
}

#' Check responses, and give them as numbers that may be missing
#' @param y Any object.
#' @param family String: the family's name.
#' @param outcomes Character vector or `NULL`: the levels of the first call's factor.
#' @noRd
check_response <- function(y, family, outcomes) {
  if (family == "binomial" && !is.null(outcomes) && (is.factor(y) || is.character(y))) {
    if (length(outcomes) != 2) {
      abort_input("A factor {.arg y} must have two levels, not {length(outcomes)}.")
    }
    return(level_codes(y, outcomes, "y") - 1)
  }
  if (!(is.numeric(y) || is.logical(y)) || inherits(y, "integer64") || sum(dim(y) > 1) > 1) {
    abort_argument("y", "a numeric vector", y)
  }
  y <- as.double(y)
  odd <- !families[[family]]$valid(y)
  if (any(odd, na.rm = TRUE)) {
    needed <- families[[family]]$needed
    at <- which(odd)[1]
    abort_input("For the {family} family {.arg y} must be {needed}, but y[{at}] is {y[at]}.")
  }
  y
}

#' Check cluster labels, and give them as text
#' @param cluster Any object.
#' @param count Whole number: how many there must be.
#' @param clustered Flag: has the fit clusters?
#' @noRd
check_cluster <- function(cluster, count, clustered) {
  if (is.null(cluster) == clustered && count > 0) {
    abort_input(
      "{.arg cluster} must be given in every call or in none, and this fit was started",
      "{if (clustered) 'with' else 'without'} it."
    )
  }
  if (is.null(cluster)) {
    return(NULL)
  }
  if (!is.atomic(cluster) || length(cluster) != count) {
    abort_argument("cluster", paste("a vector of", count, "labels"), cluster)
  }
  as_labels(cluster)
}

#' Values as text, with a number spelt the same whether it is stored as integer or double
#' @param x Atomic vector.
#' @noRd
as_labels <- function(x) {
  if (is.numeric(x) && !is.object(x)) ifelse(is.na(x), NA, sprintf("%.17g", x)) else as.character(x)
}

#' Refuse values that are not finite, or leave out the observations that hold `NA`
#' @param block A block.
#' @param fit A fit.
#' @param na_action String: "error" or "skip".
#' @noRd
usable_rows <- function(block, fit, na_action) {
  skip <- na_action == "skip"
  if (!is.null(block$y)) check_finite(block$y, skip, "y")
  if (!all(is.finite(block$scalars))) check_covariate_values(block$scalars, fit$scalar_names, skip)
  if (!skip && anyNA(block$cluster)) {
    abort_input("{.arg cluster} is missing for observation {which(is.na(block$cluster))[1]}.")
  }
  if (block$kind == "source") {
    return(usable_source_rows(block, skip))
  }
  complete <- TRUE
  if (block$kind == "dense" && is.null(block$unchecked)) {
    complete <- core_finite_rows(list(block), prod(fit$dim), resolve_threads(fit$control$threads))
    if (!all(complete)) check_finite(block$x, skip, "x")
  }
  if (skip) subset_block(block, which(complete & has_scalar_values(block))) else block
}

#' Which observations of a block have a response, covariates and a cluster?
#' @param block A block.
#' @noRd
has_scalar_values <- function(block) {
  known <- !is.na(block$y + colSums(block$scalars))
  if (is.null(block$cluster)) known else known & !is.na(block$cluster)
}

#' Call a function on each block of some new observations, and list the results
#' @param fit A fit.
#' @param x,covariates As for `online_tucker()`.
#' @param visit Function of a block that is in memory.
#' @return A list of those `parts`, and each observation's place among the visited: `places`, which
#'   is `NA` for one that the fit's `na_action` skips, and is named by the last axis of arrays.
#' @noRd
walk_observations <- function(fit, x, covariates, visit) {
  block <- observation_block(fit, x, covariates)
  block$y <- numeric(length(block$items))
  usable <- usable_rows(block, fit, fit$na_action)
  labels <- if (length(dim(block$x)) > length(fit$dim)) dimnames(block$x)[[length(fit$dim) + 1]]
  list(
    parts = fold_chunks(usable, list(), function(parts, chunk) c(parts, list(visit(chunk)))),
    places = stats::setNames(match(block$items, usable$items), labels)
  )
}
