# The layout of a completion fit: how it is made, checked and read.

#' Make a fit from a solver's result
#' @param result List from one of the `complete_by_*()` functions.
#' @param problem List from `new_problem()`.
#' @param observations Observations, in the user's layout.
#' @param method String.
#' @noRd
new_tubal_fit <- function(result, problem, observations, method) {
  model <- result$model
  holdout <- result$holdout
  new_fit(class = "tubal_fit", list(
    method = method, dim = observations$dim, dimnames = observations$dimnames, axes = problem$axes,
    n = length(observations$values), observations = observations,
    rows = problem$view$rows, cols = problem$view$cols,
    rank = as.integer(if (is.null(model)) result$rank else model_rank(model)),
    model = model[c("dim", "transform", "left", "right", "centre", "effects", "bridges")],
    dense = result$dense,
    settings = list(
      transform = (model$transform %||% plain_transform(problem))$name,
      penalty = model$penalty %||% 0, smoothness = model$smoothness %||% c(0, 0),
      tube = problem$axes[-(1:2)], offset = offset_name(model)
    ),
    exact = isTRUE(result$exact),
    converged = isTRUE(result$exact) || result$outcome %in% c("exact", "settled"),
    outcome = result$outcome,
    history = data.frame(iteration = seq_along(result$residuals), residual = result$residuals),
    tuning = result$tuning,
    holdout = if (!is.null(holdout)) {
      list(
        kind = holdout$kind, n = length(holdout$values),
        error = holdout_error(holdout, result$predictions), baseline = baseline_error(holdout)
      )
    },
    refinement = result$refinement,
    intervals = calibrate_intervals(result, problem),
    outliers = flag_observations(observations, problem),
    empty = sort_empty_slices(problem, method),
    control = problem$control
  ))
}

#' What a model adds to its product, in a word
#' @param model List from `new_model()`, or `NULL`.
#' @noRd
offset_name <- function(model) {
  if (!is.null(model$effects)) "additive" else if (isTRUE(model$centre != 0)) "constant" else "none"
}

#' Warn of whatever a fit has left undone
#' @param fit A fit.
#' @param problem List from `new_problem()`.
#' @noRd
warn_of_fit <- function(fit, problem) {
  iterations <- nrow(fit$history)
  if (fit$outcome == "diverged") {
    warn_user(
      "The fit diverged after {iterations} iteration{?s}. Lower {.arg steps}, or leave it NULL.",
      class = "lowtensor_not_converged"
    )
  } else if (!fit$converged) {
    warn_user(
      "The fit did not converge in {iterations} iteration{?s}. Raise {.arg iterations} in",
      "{.fn tubal_control}.",
      class = "lowtensor_not_converged"
    )
  }
  empty <- format_empty_slices(fit)
  if (length(empty) > 0) {
    warn_user("Some slices have no observation: {empty}.", class = "lowtensor_empty_slices")
  }
  thin <- count_thin_slices(problem$survey, fit$rank)
  if (fit$exact && thin > 0) {
    warn_user(
      "The fit matches every observation, but {thin} slice{?s} {?has/have} fewer observations than",
      "unknowns at rank {fit$rank}, so the gaps there are not determined."
    )
  }
}

#' Refuse a completion fit that is damaged, or from a newer format
#' @param fit Any object.
#' @param arg String: the argument's name.
#' @noRd
check_tubal_fit <- function(fit, arg = deparse(substitute(fit))) {
  check_fit(fit, "tubal_fit", arg = arg)
  require_part <- function(field, valid) {
    if (!isTRUE(tryCatch(valid, error = function(error) FALSE))) abort_damaged(field)
  }
  require_part("dim", is_shape(fit[["dim"]]))
  require_part("dimnames", is_dimnames(fit$dimnames, fit$dim))
  require_part("axes", identical(sort(fit$axes), seq_along(fit$dim)))
  dim <- view_dim(fit$dim, fit$axes)
  is_slices <- function(slices, size) is.integer(slices) && all(slices >= 1 & slices <= size)
  require_part("rows", is_slices(fit$rows, dim[1]))
  require_part("cols", is_slices(fit$cols, dim[2]))
  require_part("method", fit$method %in% c("factor", "itcurtc", "tnn"))
  for (field in c("n", "rank")) require_part(field, is.integer(fit[[field]]) && fit[[field]] >= 0)
  for (field in c("exact", "converged")) require_part(field, fit[[field]] %in% c(TRUE, FALSE))
  require_part("settings", is.character(fit$settings$transform) && fit$settings$penalty >= 0)
  require_part("holdout", is.null(fit$holdout) || fit$holdout$error + fit$holdout$baseline >= 0)
  require_part("history", is.data.frame(fit$history))
  are_slices <- function(lists) length(lists) == 3 && all(mapply(is_slices, lists, dim))
  require_part("empty", are_slices(fit$empty$filled) && are_slices(fit$empty$unfilled))
  require_part("control", length(fit$control$bounds) == 2 && diff(fit$control$bounds) > 0)
  refined <- fit$method == "tnn" || isTRUE(fit$refinement$used)
  require_part("dense", if (refined) is_real_array(fit$dense, dim) else is.null(fit$dense))
  require_part("model", refined || is_model(fit$model, dim))
  invisible(fit)
}

#' Is this an array of doubles of some shape?
#' @param x Any object.
#' @param dim Integer vector.
#' @noRd
is_real_array <- function(x, dim) {
  is.double(x) && identical(dim(x), dim)
}

#' Is this a whole model of a view?
#' @param model Any object.
#' @param dim Three whole numbers: the view's shape.
#' @noRd
is_model <- function(model, dim) {
  rank <- model_rank(model)
  transform <- model$transform
  all(
    identical(model$dim, dim), is.double(model$centre), length(model$centre) == 1,
    is_real_array(model$left, c(dim[1], rank, dim[3])),
    is_real_array(model$right, c(dim[2], rank, dim[3])),
    is.finite(c(model$centre, sum(model$left), sum(model$right), unlist(model$effects))),
    is.null(model$effects) || identical(lengths(model$effects), dim),
    transform$kind %in% c("fft", "dct") || is_real_array(transform$basis, dim[c(3, 3)]),
    length(transform$kind) == 1, unlist(model$bridges[1:3]) %in% seq_len(dim[3])
  )
}

#' A fit's observations, which must not have been dropped
#' @param fit A checked fit.
#' @noRd
fit_observations <- function(fit) {
  observations <- fit$observations
  if (is.null(observations)) {
    abort_input(
      "This fit no longer holds its observations. {.fn fitted} and {.fn predict} do without them."
    )
  }
  whole <- is_observations(observations) && identical(observations$dim, fit$dim) &&
    isTRUE(length(observations$values) == fit$n) && !anyNA(observations$values)
  if (!whole) abort_damaged("observations")
  if (!is.null(fit$outliers) && !(is.logical(fit$outliers) && length(fit$outliers) == fit$n)) {
    abort_damaged("outliers")
  }
  observations
}

#' A fit's values at some positions
#' @param fit A checked fit.
#' @param index Integer matrix, entries x modes, in the user's layout.
#' @noRd
fit_values <- function(fit, index) {
  at <- view_index(index, fit$dim, fit$axes)
  values <- view_reader(fit, 0)(at)
  for (mode in which(lengths(fit$empty$unfilled) > 0)) {
    values[at[, mode] %in% fit$empty$unfilled[[mode]]] <- NA
  }
  within_bounds(values, fit$control$bounds)
}

#' Move values into their bounds
#' @param values Numeric vector or array.
#' @param bounds Two numbers.
#' @noRd
within_bounds <- function(values, bounds) {
  if (bounds[1] > -Inf) values <- pmax(values, bounds[1])
  if (bounds[2] < Inf) values <- pmin(values, bounds[2])
  values
}
