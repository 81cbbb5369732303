# A frame standardises observations. It holds the `shift` of the arrays and the `roots` of their
# separable covariance (src/tucker/chart.h), the `scalar_shift` and `scalar_scale` of the scalar
# covariates, the `offset` of the linear predictor, and the `variance` that is to be explained.
# A model is a `core`, `factors` that are orthonormal in the frame, and standardised `scalars`.

#' Estimate a frame from observations
#' @param blocks List of blocks.
#' @param fit A fit.
#' @noRd
new_frame <- function(blocks, fit) {
  scalars <- do.call(cbind, lapply(blocks, `[[`, "scalars"))
  shift <- if (fit$intercept) c(0, apply(scalars, 1, mean)[-1]) else numeric(nrow(scalars))
  scale <- sqrt(rowMeans((scalars - shift)^2))
  y <- join_field(blocks, "y")
  offset <- fit$intercept * families[[fit$family]]$offset(y)
  variance <- if (fit$family == "gaussian") mean((y - offset)^2) else 1
  c(array_frame(blocks, fit), list(
    scalar_shift = shift, scalar_scale = scale + (scale == 0), offset = offset,
    variance = max(variance, 1e-24 * offset^2, 1e-100)
  ))
}

#' The part of a frame that concerns the arrays, from an evenly spread sample of them
#' @param blocks,fit As for `new_frame()`.
#' @noRd
array_frame <- function(blocks, fit) {
  if (fit$kind == "entries") {
    return(list(roots = lapply(fit$dim, function(length) diag(1 / sqrt(length), length))))
  }
  count <- sum(block_sizes(blocks))
  whitened <- min(max(2^19 %/% prod(fit$dim), 4), 1000)
  rows <- unique(round(seq(1, count, length.out = min(max(whitened, 16), count))))
  sample <- unlist(recursive = FALSE, lapply(subset_blocks(blocks, rows), function(block) {
    fold_chunks(block, list(), append_chunk)
  }))
  threads <- resolve_threads(fit$control$threads)
  call_core(core_frame(sample, fit$dim, fit$intercept, whitened, threads))
}

#' A model of no effect
#' @param fit A fit.
#' @param rank Integer vector.
#' @noRd
null_model <- function(fit, rank = rep(1L, length(fit$dim))) {
  list(
    core = array(0, rank), factors = Map(diag, 1, fit$dim, rank),
    scalars = numeric(length(fit$scalar_names))
  )
}

#' The linear predictor, in raw units, of an observation at a frame's centre, less the intercept
#' @param model List of a `core`, `factors` and raw `scalars`.
#' @param frame A frame of a fit with an intercept.
#' @param read `linear_predictor()`, or `block_gradients()` for its gradient.
#' @noRd
read_centre <- function(model, frame, read = linear_predictor) {
  scalars <- matrix(frame$scalar_shift)
  x <- frame[["shift"]]
  if (!is.null(x)) {
    return(drop(read(list(kind = "dense", x = x, items = 1L, scalars = scalars), model)))
  }
  model$core[] <- 0
  model$factors <- lapply(model$factors, `*`, 0)
  corner <- matrix(1L, length(model$factors))
  drop(read(list(kind = "entries", x = corner, items = 1L, scalars = scalars), model))
}

#' A model with its scalars in the data's units
#' @param model A model.
#' @param frame Its frame.
#' @param intercept Flag: is the first scalar an intercept?
#' @noRd
raw_model <- function(model, frame, intercept) {
  model$scalars <- model$scalars / frame$scalar_scale
  if (intercept) model$scalars[1] <- model$scalars[1] + frame$offset - read_centre(model, frame)
  model
}

#' The inverse of `raw_model()`, for factors of any scale
#' @param model List of a `core`, `factors` and raw `scalars`.
#' @param frame,intercept As for `raw_model()`.
#' @noRd
framed_model <- function(model, frame, intercept) {
  if (intercept) model$scalars[1] <- model$scalars[1] - frame$offset + read_centre(model, frame)
  model$scalars <- model$scalars * frame$scalar_scale
  plain <- Map(function(root, factor) svd(crossprod(root, factor)), frame$roots, model$factors)
  model$core <- project_core(model$core, lapply(plain, function(parts) t(parts$d * t(parts$v))))
  model$factors <- Map(function(root, parts) {
    forwardsolve(root, parts$u, transpose = TRUE)
  }, frame$roots, plain)
  model
}

#' Carry directions among a model's parameters over to those of its `raw_model()`
#' @param directions Matrix whose rows run over the core, the factors and the scalars.
#' @param raw List from `raw_model()`.
#' @param frame,intercept As for `raw_model()`.
#' @noRd
raw_directions <- function(directions, raw, frame, intercept) {
  rows <- nrow(directions) - length(raw$scalars) + seq_along(raw$scalars)
  directions[rows, ] <- directions[rows, ] / frame$scalar_scale
  if (intercept) {
    centre <- read_centre(raw, frame, block_gradients)
    directions[rows[1], ] <- directions[rows[1], ] - drop(centre %*% directions)
  }
  directions
}
