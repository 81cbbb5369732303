#' What `inference_state()` gives for an SGD fit
#' @param fit A fit.
#' @param variance Flag: is the covariance wanted?
#' @noRd
state_sgd <- function(fit, variance) {
  settings <- fit$state$settings
  sums <- fit$state$sums
  started <- !is.null(sums$iterate) && sums$steps > 0
  ready <- started && sums$steps > settings$warmup
  point <- if (started) debiased_estimate(sums, settings) else current_iterate(fit)
  state <- c(point, list(
    scalars = numeric(), df = Inf, n = if (started) sums$steps else 0,
    sigma = if (started) sqrt(residual_variance(sums)) * settings$y_scale else NA_real_,
    status = if (ready) "ready" else "warming up",
    reason = if (!ready) {
      paste(
        "Intervals need more than", format_count(settings$start + settings$warmup),
        "observations, for the start and warm-up of SGD."
      )
    }
  ))
  if (ready && !is.null(sums$paper)) {
    state$sigma <- sqrt(sums$paper$residual_squares / sums$steps) * settings$y_scale
    state$paper <- paper_inference(fit)
  }
  if (ready && variance) {
    entry_variance <- sums$noise_squares * (settings$y_scale / settings$x_scale / sums$steps)^2
    state$covariance <- tangent_covariance(point, entry_variance)
  }
  if (fit$intercept) add_sgd_intercept(state, sums) else state
}

#' The iterate of Algorithm 1, or the spectral estimate before there is one, in the data's units
#' @param fit A fit.
#' @noRd
current_iterate <- function(fit) {
  point <- fit$state$sums$iterate
  if (is.null(point)) {
    return(spectral_estimate(fit))
  }
  point$core <- point$core * (fit$state$settings$y_scale / fit$state$settings$x_scale)
  point
}

#' The projected average of Eq. 12, in the data's units
#' @param sums,settings Lists: parts of the state.
#' @noRd
debiased_estimate <- function(sums, settings) {
  point <- call_core(if (is.null(sums$paper)) {
    core_tucker_refine(sums$sum, core_orthonormalise(sums$iterate), sgd_sweeps, resolve_threads())
  } else {
    start <- list(core = sums$iterate$core, factors = sums$paper$bases)
    core_tucker_refine(sums$sum, start, 0L, resolve_threads())
  })
  point$core <- point$core * (settings$y_scale / settings$x_scale / sums$steps)
  point
}

#' The covariance of a core and factors whose tensor has white noise on its tangent space
#' @param point List of a `core` and orthonormal `factors`.
#' @param entry_variance Number: the noise's variance in each direction.
#' @noRd
tangent_covariance <- function(point, entry_variance) {
  count <- length(point$core) + sum(lengths(point$factors))
  check_memory(24 * count^2, "The covariance of the fit")
  covariance <- diag(entry_variance, count)
  for (mode in seq_along(point$factors)) {
    basis <- point$factors[[mode]]
    parts <- svd(core_unfold(point$core, mode), nv = 0)
    spread <- ifelse(parts$d > 1e-12 * parts$d[1], sqrt(entry_variance) / parts$d, 0)
    rows <- factor_places(point, mode)
    covariance[rows, rows] <- kronecker(
      crossprod(spread * t(parts$u)), diag(nrow(basis)) - tcrossprod(basis)
    )
  }
  covariance
}

#' Add the intercept, which is the mean response less the fitted value at the mean covariate
#' @param state List: an inference state with no scalars.
#' @param sums List: part of the fit's state.
#' @noRd
add_sgd_intercept <- function(state, sums) {
  centre <- forms_block(list(kind = "dense", x = matrix(sums$x_mean), names = "mean"), state)
  intercept <- sums$y_mean - linear_predictor(centre, state)
  if (!is.null(state$covariance)) {
    gradient <- block_gradients(centre, state)
    shared <- -drop(state$covariance %*% gradient)
    own <- state$sigma^2 / sums$count - sum(shared * gradient)
    state$covariance <- unname(rbind(cbind(state$covariance, shared), c(shared, own)))
  }
  state$scalars <- c("(Intercept)" = intercept)
  state
}

#' The weights of the tracked forms, with one column for each
#' @param fit A fit.
#' @noRd
tracked_weights <- function(fit) {
  if (is.null(fit$track)) {
    return(matrix(0, prod(fit$dim), 0))
  }
  dense_weights(check_tracked(fit)$forms, fit$dim)
}

#' The running estimates of Algorithm 3, in the data's units
#' @param fit A fit past its warm-up, with `variance = "paper"`.
#' @noRd
paper_inference <- function(fit) {
  sums <- fit$state$sums
  units <- (fit$state$settings$y_scale / fit$state$settings$x_scale)^2
  noise <- units * sums$paper$residual_squares / sums$steps^2
  list(
    forms = fit$track$forms, dim = fit$dim, noise = noise,
    variances = noise * sums$paper$form_squares / sums$steps,
    strengths = lapply(sums$paper$strengths, `*`, units / sums$steps^2)
  )
}

#' Put the variances of Eq. 16 in place of those of forms that are tracked
#' @param paper List from `paper_inference()`.
#' @param forms List from `check_forms()`.
#' @param variances Numeric vector: one for each form.
#' @noRd
paper_variances <- function(paper, forms, variances) {
  tracked <- paper$forms
  if (!is.null(tracked) && tracked$kind != forms$kind) {
    tracked$x <- dense_weights(tracked, paper$dim)
    forms$x <- dense_weights(forms, paper$dim)
  }
  for (i in seq_along(tracked$names)) {
    variances[colSums(forms$x != tracked$x[, i]) == 0] <- paper$variances[i]
  }
  variances
}

#' The bound of Eq. 17 on the squared distance of a mode's subspace
#' @param paper List from `paper_inference()`.
#' @param mode,level As for `subspace_region()`, checked.
#' @noRd
paper_squared_radius <- function(paper, mode, level) {
  weights <- paper$noise / paper$strengths[[mode]]
  length <- paper$dim[mode]
  max(length * sum(weights) + stats::qnorm(level) * sqrt(2 * length * sum(weights^2)), 0)
}
