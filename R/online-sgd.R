# The method of Wen, Sun and Zhang. Its state holds the `settings` and `sums` that
# src/regression/sgd.h describes, and the `recent` residuals.

sgd_sweeps <- 50L

#' The state of an SGD fit that has seen nothing
#' @param fit A fit with no state.
#' @noRd
start_sgd <- function(fit) {
  if (fit$automatic) abort_sgd("needs a {.arg rank}")
  if (fit$family != "gaussian") abort_sgd("fits only the gaussian family")
  if (length(fit$scalar_names) > fit$intercept) abort_sgd("takes no scalar {.arg covariates}")
  check_memory(8 * 12 * prod(fit$dim), "The SGD method")
  zeros <- numeric(prod(fit$dim))
  isotropy <- list(
    count = 0, squares = zeros, neighbours = numeric(length(fit$dim)), previous = zeros,
    fourth_powers = 0, overlap_squares = 0, total_squares = 0
  )
  list(
    settings = sgd_settings(fit),
    sums = c(list(count = 0, x_mean = zeros, y_mean = 0, isotropy = isotropy), empty_average(fit))
  )
}

#' Refuse what SGD cannot do, and point to the default method
#' @param ... Strings: cli templates that say what the method needs or did.
#' @noRd
abort_sgd <- function(...) {
  abort_input(
    paste0("{.code method = \"sgd\"} ", paste(...), "."),
    "Use the default, {.code method = \"newton\"}.",
    env = parent.frame()
  )
}

#' The sums of the debiased average before any step
#' @param fit A fit.
#' @noRd
empty_average <- function(fit) {
  list(steps = 0, sum = array(0, fit$dim), residual_squares = 0, noise_squares = 0)
}

#' The schedule, with defaults for what the user left open
#' @param fit A fit.
#' @noRd
sgd_settings <- function(fit) {
  parameters <- prod(fit$rank) + sum(as.double(fit$dim) * fit$rank)
  # With x and y of unit variance, this bounds the mean squared norm of a gradient.
  curvature <- prod(fit$rank) + sum(fit$dim)
  defaults <- list(
    step_size = 0.15 * parameters / curvature, decay = 0.501, start = 15 * parameters,
    warmup = 3 * parameters
  )
  settings <- utils::modifyList(defaults, Filter(length, fit$control)[names(defaults)])
  c(settings, list(
    plateau = parameters^(1 / settings$decay), intercept = as.double(fit$intercept), x_scale = 1,
    y_scale = 1
  ))
}

#' Add a block of observations to an SGD fit
#' @param fit A fit.
#' @param block A block.
#' @noRd
advance_sgd <- function(fit, block) {
  if (block$kind != "dense") abort_sgd("takes whole arrays, not {.fn tensor_entries}")
  if (!is.null(block$cluster)) abort_sgd("takes no {.arg cluster}")
  state <- fit$state
  early <- state$sums$count + seq_along(block$y) <= state$settings$start
  if (any(early)) {
    fit <- take_sgd_steps(fit, subset_block(block, which(early)))
    if (fit$state$sums$count == state$settings$start) fit$state <- spectral_start(fit)
  }
  if (all(early)) fit else take_sgd_steps(fit, subset_block(block, which(!early)))
}

#' Run the core over a block that lies wholly before, or after, the spectral start
#' @param fit A fit.
#' @param block A block.
#' @noRd
take_sgd_steps <- function(fit, block) {
  state <- fit$state
  forms <- if (is.null(state$sums$paper)) matrix(0, 0, 0) else tracked_weights(fit)
  result <- call_core(
    core_sgd_advance(state$sums, state$settings, block$x, block$items, block$y, forms)
  )
  if (result$sums$isotropy$count > state$sums$isotropy$count) {
    check_isotropy(result$sums$isotropy, fit$dim, fit$dimnames, fit$intercept)
  }
  if (!is.null(result$sums$iterate)) {
    if (length(result$residuals) < length(block$y) || has_diverged(result$sums, state$settings)) {
      abort_sgd(
        "diverged by observation {format_count(result$sums$count)}: the step size is too large",
        "for these data, or their scale has changed"
      )
    }
    fit$state$recent <- keep_recent(state$recent, block$y - result$residuals, result$residuals)
  }
  fit$state$sums <- result$sums
  fit
}

#' Is the iterate far larger than any coefficient that the responses allow?
#' @param sums,settings Lists: parts of the state.
#' @noRd
has_diverged <- function(sums, settings) {
  sizes <- vapply(sums$iterate$factors, function(factor) mean(colSums(factor^2)), numeric(1))
  !isTRUE(all(sizes < 10) && sum(sums$iterate$core^2) <= 100 * settings$y_variance)
}

#' Fix the scales, and start from the HOOI of the mean of y X
#' @param fit A fit that has seen just the observations of its start.
#' @noRd
spectral_start <- function(fit) {
  state <- fit$state
  x_scale <- covariate_scale(state$sums)
  if (x_scale == 0) abort_sgd("needs isotropic covariates, but {.arg x} does not vary")
  variance <- residual_variance(state$sums)
  y_scale <- if (is.null(fit$control$step_size) && variance > 0) sqrt(variance) else 1
  iterate <- spectral_estimate(fit)
  iterate$core <- iterate$core * (x_scale / y_scale)
  state$settings[c("x_scale", "y_scale")] <- list(x_scale, y_scale)
  state$settings$y_variance <- if (variance > 0) variance / y_scale^2 else Inf
  state$sums <- utils::modifyList(state$sums, c(empty_average(fit), list(iterate = iterate)))
  if (fit$control$variance == "paper") {
    state$sums$paper <- list(
      bases = iterate$factors, form_squares = numeric(length(fit$track$forms$names)),
      residual_squares = 0, strengths = lapply(fit$rank, numeric)
    )
  }
  state
}

#' The HOOI of the mean of y X so far, in the data's units
#' @param fit A fit that has not passed its start.
#' @noRd
spectral_estimate <- function(fit) {
  sums <- fit$state$sums
  weight <- sums$steps * covariate_scale(sums)^2
  average <- sums$sum / if (weight > 0) weight else Inf
  parts <- call_core(core_tucker_decompose(average, fit$rank, sgd_sweeps, 1e-10, 1L))
  parts[c("core", "factors")]
}

#' The root mean square of the covariates' entries
#' @param sums List: part of the state.
#' @noRd
covariate_scale <- function(sums) {
  sqrt(mean(sums$isotropy$squares) / max(sums$isotropy$count, 1))
}

#' The mean squared one-step-ahead residual, with later steps counting for more
#' @param sums List: part of the state.
#' @noRd
residual_variance <- function(sums) {
  sums$residual_squares / max(choose(sums$steps + 1, 2)^2, 1)
}

#' An SGD fit without the one observation that its isotropy check holds
#' @param fit A fit.
#' @noRd
forget_sgd <- function(fit) {
  fit$state$sums$isotropy$previous[] <- 0
  fit
}
