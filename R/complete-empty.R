# Low rank says nothing of a slice with no observation. Only smoothness along its mode can fill it.

#' Along which modes does smoothness support an empty slice?
#' @param problem List from `new_problem()`.
#' @return Three flags.
#' @noRd
fillable_modes <- function(problem) {
  survey <- problem$survey
  # A short mode can look smooth by chance.
  fillable <- survey$ordered & survey$roughness < 1 - 1.5 / sqrt(survey$sizes)
  given <- problem$control$smoothness
  if (is.null(given)) fillable else c(given > 0, fillable[3])
}

#' Make a model interpolate the empty slices that smoothness supports
#' @param model List from `new_model()`.
#' @param problem List from `new_problem()`.
#' @noRd
bridge_empty_slices <- function(model, problem) {
  for (mode in which(fillable_modes(problem))) {
    bridges <- plan_bridges(problem$survey$counts[[mode]])
    if (is.null(bridges)) next
    if (mode == 3) {
      model$bridges <- bridges
      next
    }
    blend <- function(x) {
      x[bridges$at, ] <- (1 - bridges$share) * x[bridges$before, ] +
        bridges$share * x[bridges$after, ]
      x
    }
    side <- c("left", "right")[mode]
    model[[side]][] <- blend(matrix(model[[side]], model$dim[mode]))
    if (!is.null(model$effects)) model$effects[[mode]][] <- blend(cbind(model$effects[[mode]]))
  }
  model
}

#' How to interpolate the empty slices of one mode
#' @param counts Numeric vector: the observed entries in each slice.
#' @return A data frame with the slices `before` and `after` each empty one, and the latter's
#'   `share`; or `NULL` if none is empty.
#' @noRd
plan_bridges <- function(counts) {
  at <- which(counts == 0)
  if (length(at) == 0) {
    return(NULL)
  }
  seen <- which(counts > 0)
  place <- findInterval(at, seen)
  before <- seen[pmax(place, 1)]
  after <- seen[pmin(place + 1, length(seen))]
  data.frame(at, before, after, share = ifelse(after > before, (at - before) / (after - before), 0))
}

#' Sort a view's empty slices by whether a fit fills them
#' @param problem List from `new_problem()`.
#' @param method String.
#' @return A list of `filled` and `unfilled`, each with a vector of slices for each mode.
#' @noRd
sort_empty_slices <- function(problem, method) {
  filled <- method == "factor" & fillable_modes(problem)
  empty <- lapply(problem$survey$counts, function(count) which(count == 0))
  none <- list(integer())
  list(filled = replace(empty, !filled, none), unfilled = replace(empty, filled, none))
}

#' A fit's empty slices and what became of them, as text
#' @param fit A fit.
#' @return A string, or `NULL` if there are none.
#' @noRd
format_empty_slices <- function(fit) {
  fates <- c(filled = "filled from neighbours", unfilled = "left NA")
  modes <- list(fit$axes[1], fit$axes[2], fit$axes[-(1:2)])
  parts <- NULL
  for (fate in names(fates)) {
    for (side in which(lengths(fit$empty[[fate]]) > 0)) {
      slices <- fit$empty[[fate]][[side]]
      mode <- modes[[side]]
      if (length(mode) == 1) slices <- fit$dimnames[[mode]][slices] %||% slices
      shown <- toString(c(utils::head(slices, 5), if (length(slices) > 5) "..."))
      label <- merged_label(fit$dimnames, mode)
      parts <- c(parts, paste0(length(slices), " along ", label, " (", shown, "), ", fates[[fate]]))
    }
  }
  if (!is.null(parts)) paste(parts, collapse = "; ")
}
