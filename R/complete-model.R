# A factored model of a view: centre + additive effects + the t-product of `left` and `right`,
# whose tubes hold transform coefficients. It also carries the settings under which it is fitted.

#' A model with no components
#' @param dim Three whole numbers.
#' @param transform List from `new_transform()`.
#' @param ... Named fields to set: `centre`, `effects` (a vector for each mode), `smoothness`,
#'   `penalty` and `max_rank`.
#' @noRd
new_model <- function(dim, transform, ...) {
  model <- list(
    dim = dim, transform = transform, left = array(0, c(dim[1], 0, dim[3])),
    right = array(0, c(dim[2], 0, dim[3])), centre = 0, effects = NULL, bridges = NULL,
    smoothness = c(0, 0), penalty = 0, robust_scale = 0, max_rank = min(dim[1:2])
  )
  replace(model, ...names(), list(...))
}

#' The tubal rank of a model's product
#' @param model List from `new_model()`.
#' @noRd
model_rank <- function(model) {
  dim(model$left)[2]
}

#' Keep only the leading components of each transformed slice
#' @param model List from `new_model()`.
#' @param rank Whole number.
#' @noRd
truncate_model <- function(model, rank) {
  kept <- seq_len(min(rank, model_rank(model)))
  model$left <- model$left[, kept, , drop = FALSE]
  model$right <- model$right[, kept, , drop = FALSE]
  model
}

#' The size of each component in each transformed slice
#' @param model List from `new_model()`.
#' @return A matrix, rank x columns of coefficients. Both columns of a complex slice get its size.
#' @noRd
component_sizes <- function(model) {
  column <- seq_len(model$dim[3])
  slice <- if (model$transform$kind == "fft") column %/% 2 + 1 else column
  norms <- function(factor) sqrt(t(rowsum(t(colSums(factor^2)), slice)))
  unname(norms(model$left) * norms(model$right))[, slice, drop = FALSE]
}

#' The sum of additive effects at some positions
#' @param effects List of three numeric vectors, or `NULL`.
#' @param index Integer matrix, entries x 3.
#' @noRd
effects_at <- function(effects, index) {
  if (is.null(effects)) {
    return(0)
  }
  effects[[1]][index[, 1]] + effects[[2]][index[, 2]] + effects[[3]][index[, 3]]
}

#' Shrunken means of the slices of each mode, around the overall one
#' @param view Observations of order 3.
#' @param centre Number.
#' @param shrinkage Number: how many zeros each mean also takes in.
#' @noRd
additive_effects <- function(view, centre, shrinkage = 4) {
  call_core(core_additive_effects(view, centre, shrinkage))
}

#' A model's values at some positions
#' @param model List from `new_model()`.
#' @param index Integer matrix, entries x 3.
#' @param threads Whole number or `NULL`.
#' @noRd
model_values <- function(model, index, threads = NULL) {
  at <- function(index) {
    call_core(core_factor_values(model, index, resolve_threads(threads))) +
      (model$centre + effects_at(model$effects, index))
  }
  values <- at(index)
  bridged <- if (!is.null(model$bridges)) which(index[, 3] %in% model$bridges$at)
  if (length(bridged) > 0) {
    tubes <- index[bridged, 1:2, drop = FALSE]
    bridges <- model$bridges[match(index[bridged, 3], model$bridges$at), ]
    values[bridged] <- (1 - bridges$share) * at(cbind(tubes, bridges$before)) +
      bridges$share * at(cbind(tubes, bridges$after))
  }
  values
}

#' A model's values on the block `[rows, cols, ]`
#' @param model List from `new_model()`.
#' @param rows,cols Integer vectors.
#' @param threads Whole number or `NULL`.
#' @noRd
model_array <- function(model, rows = seq_len(model$dim[1]), cols = seq_len(model$dim[2]),
                        threads = NULL) {
  effects <- model$effects
  offset <- model$centre
  if (!is.null(effects)) {
    offset <- outer(outer(offset + effects[[1]][rows], effects[[2]][cols], "+"), effects[[3]], "+")
  }
  x <- call_core(core_factor_block(model, rows, cols, resolve_threads(threads))) + offset
  for (i in seq_along(model$bridges$at)) {
    bridge <- model$bridges[i, ]
    x[, , bridge$at] <- (1 - bridge$share) * x[, , bridge$before] +
      bridge$share * x[, , bridge$after]
  }
  x
}

#' The unknowns of an array of some tubal rank
#' @param dim Three numbers.
#' @param rank Numeric vector.
#' @noRd
degrees_of_freedom <- function(dim, rank) {
  as.double(rank) * (dim[1] + dim[2] - rank) * dim[3]
}

#' The memory that a fit of some rank needs: about 24 vectors of the factors' size
#' @param dim Three numbers.
#' @param rank Whole number.
#' @noRd
factor_bytes <- function(dim, rank) {
  24 * 8 * rank * sum(as.double(dim[1:2])) * dim[3]
}

#' The highest rank whose factors take a fair share of the memory
#' @param dim Three whole numbers.
#' @noRd
affordable_rank <- function(dim) {
  max(floor(memory_limit() / 2 / factor_bytes(dim, 1)), 1)
}

#' The root of a sum of two squares, with no overflow
#' @param a,b Numbers.
#' @noRd
hypotenuse <- function(a, b) {
  Mod(complex(real = a, imaginary = b))
}

#' Run the factor solver from a model
#' @param model List from `new_model()`: the start and the settings. A `centre` of zero stays so.
#' @param view Observations of order 3.
#' @param scale Positive number: the unit of the penalty and of the residuals.
#' @param threads Whole number.
#' @param ... Named options of the core that differ from the usual ones.
#' @param progress Function from `new_progress()`, or `NULL`.
#' @return A run: a list of the new `model`, `tube_norms`, `residuals` and `outcome`.
#' @noRd
run_factor_solver <- function(model, view, scale, threads, ..., progress = NULL) {
  options <- list(
    scale = scale, rank = model$max_rank, level = model$penalty, growth = 1,
    robust_scale = model$robust_scale / scale,
    free_offset = model$centre != 0, iterations = 10, target = 0, tolerance = 1e-3,
    slice_weights = model$slice_weights %||% rep(1, view$dim[3])
  )
  options <- replace(options, ...names(), list(...))
  if (!is.null(model$effects)) view$values <- view$values - effects_at(model$effects, view$index)
  as_run(call_core(core_fit_factors(view, model, options, threads, progress)), model, scale)
}

#' Put a solver's result into its model
#' @param solution List from the core.
#' @param model List from `new_model()`.
#' @param scale Number: the unit of its residuals.
#' @noRd
as_run <- function(solution, model, scale) {
  model[c("left", "right", "centre")] <- solution[c("left", "right", "centre")]
  solution$residuals <- solution$residuals * scale
  c(list(model = model), solution[c("tube_norms", "residuals", "outcome")])
}
