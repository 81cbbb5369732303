# A reading is what a fit says about some linear forms: a list of their `estimate` and `variance`,
# the same two for the `guard` fit (or `NULL`), the degrees of freedom `df`, the count `n` behind
# the variances, and the `reason` for any that are NA. Every interval and test comes from one.

# A form is not identified when its unidentified variance is above this share of the rest.
unidentified_share <- 1e-6

#' Read linear forms off a state and its guard
#' @param state List from `inference_state()`.
#' @param estimate Function of the state or its guard that gives the forms' values.
#' @param spread Function of the same and a covariance of its parameters that gives the forms'
#'   variances.
#' @param allowance Number: what multiplies the guard's variances.
#' @noRd
take_reading <- function(state, estimate, spread, allowance = hidden_allowance(state$guard)) {
  read_point <- function(point) {
    values <- estimate(point)
    if (is.null(point$covariance)) {
      return(list(estimate = values, variance = values + NA_real_))
    }
    variance <- spread(point, point$covariance)
    if (length(point$unidentified) > 0) {
      free <- spread(fill_unseen_rows(point), tcrossprod(point$unidentified))
      variance[free > unidentified_share * variance] <- NA
    }
    list(estimate = values, variance = variance)
  }
  reading <- c(read_point(state), state[c("df", "n")])
  if (is_guarded(state)) {
    reading$guard <- read_point(state$guard)
    reading$guard$variance <- allowance * reading$guard$variance
    reading$variance[is.na(reading$guard$variance)] <- NA
  }
  if (is.null(state$covariance)) {
    reading$reason <- state$reason
  } else if (anyNA(reading$variance)) {
    reading$reason <- "Where intervals are NA, the data so far do not identify the value."
  }
  reading
}

#' How much a guard's variances must grow to allow for a component that it too has missed
#'
#' Such a component adds up to `noise_reach()^2` to the squared error, where the guard's own noise
#' adds one for each parameter. That matters at rank 1, from order 3.
#' @param guard List of a `core` and `factors`.
#' @noRd
hidden_allowance <- function(guard) {
  dim <- vapply(guard$factors, nrow, integer(1))
  max(noise_reach(dim)^2 / tucker_parameters(dim, dim(guard$core)), 1)
}

#' The strength, in standard errors, that a component fitted to noise stays below
#' @param dim Integer vector: the coefficient's shape.
#' @noRd
noise_reach <- function(dim) {
  sum(sqrt(dim[dim > 1]))
}

#' Give the factor rows of unseen slices a typical size
#'
#' The fit leaves them at zero. An entry in two such slices then has no derivative in either row,
#' and would seem to be known exactly.
#' @param point List: a state or its guard, with `unidentified` directions.
#' @noRd
fill_unseen_rows <- function(point) {
  freedom <- rowSums(point$unidentified^2)
  for (mode in seq_along(point$factors)) {
    factor <- point$factors[[mode]]
    free <- rowSums(matrix(freedom[factor_places(point, mode)], nrow(factor)))
    size <- rowSums(factor^2)
    unseen <- size < unidentified_share * mean(size) & free > unidentified_share * max(free)
    # Any values do that no form is likely to cancel.
    factor[unseen, ] <- sqrt(mean(size)) * (1.5 + sin(seq_len(sum(unseen) * ncol(factor))^2))
    point$factors[[mode]] <- factor
  }
  point
}

#' Where a mode's factor stands among the parameters
#' @param point List of a `core` and `factors`.
#' @param mode Whole number.
#' @noRd
factor_places <- function(point, mode) {
  sizes <- lengths(point$factors)
  length(point$core) + sum(sizes[seq_len(mode - 1)]) + seq_len(sizes[mode])
}

#' Do a state's intervals span those of a guard fit?
#' @param state List from `inference_state()`.
#' @noRd
is_guarded <- function(state) {
  !is.null(state$covariance) && !is.null(state$guard$covariance)
}

#' Read the linear predictors of a block of observations
#' @param state List from `inference_state()`.
#' @param block A block, as `walk_observations()` gives.
#' @noRd
read_block <- function(state, block) {
  take_reading(state, function(point) linear_predictor(block, point), function(point, covariance) {
    at_once <- max(2^22 %/% nrow(covariance), 1)
    count <- length(block$items)
    variances <- numeric(count)
    for (first in seq(1, by = at_once, length.out = ceiling(count / at_once))) {
      part <- first:min(first + at_once - 1, count)
      gradients <- block_gradients(subset_block(block, part), point)
      variances[part] <- call_core(core_form_variances(covariance, gradients, resolve_threads()))
    }
    variances
  })
}

#' Read the intercept and the coefficients of the scalar covariates
#' @param state List from `inference_state()`.
#' @noRd
read_scalars <- function(state) {
  spread <- function(point, covariance) utils::tail(diag(covariance), length(point$scalars))
  take_reading(state, function(point) as.double(point$scalars), spread, allowance = 1)
}

#' Standard errors; with a guard fit, root mean squared errors that take it as unbiased
#' @param reading A reading.
#' @noRd
standard_errors <- function(reading) {
  guard <- reading$guard
  if (is.null(guard)) {
    return(sqrt(reading$variance))
  }
  sqrt(pmax(reading$variance, guard$variance + (guard$estimate - reading$estimate)^2))
}

#' Intervals that span the guard fit's, as a list of `conf.low` and `conf.high`
#' @param reading A reading.
#' @param multiplier Numeric: the half-width in standard errors.
#' @noRd
interval_ends <- function(reading, multiplier) {
  half <- multiplier * sqrt(reading$variance)
  ends <- list(conf.low = reading$estimate - half, conf.high = reading$estimate + half)
  if (is.null(reading$guard)) {
    return(ends)
  }
  guard <- interval_ends(reading$guard, multiplier)
  list(
    conf.low = pmin(ends$conf.low, guard$conf.low),
    conf.high = pmax(ends$conf.high, guard$conf.high)
  )
}

#' Two-sided p-values: one minus the level at which the interval reaches zero
#' @param reading A reading.
#' @noRd
p_values <- function(reading) {
  distance <- abs(reading$estimate) / sqrt(reading$variance)
  guard <- reading$guard
  if (!is.null(guard)) {
    beyond_zero <- sign(reading$estimate) * guard$estimate / sqrt(guard$variance)
    distance <- pmax(pmin(distance, beyond_zero), 0)
  }
  if (anyNA(distance)) distance[is.na(distance) & !is.na(reading$variance)] <- 0
  if (reading$df < 300) {
    return(2 * stats::pt(-distance, reading$df))
  }
  core_two_sided_tails(distance, reading$df, resolve_threads())
}

#' A reading as a data frame, in the columns that broom uses
#' @param reading A reading.
#' @param terms Character vector: the names of its forms.
#' @param multiplier Number: the half-width of the intervals in standard errors.
#' @noRd
reading_table <- function(reading, terms, multiplier) {
  errors <- standard_errors(reading)
  columns <- c(
    list(
      term = terms, estimate = reading$estimate, std.error = errors,
      statistic = reading$estimate / errors, p.value = p_values(reading)
    ),
    interval_ends(reading, multiplier)
  )
  with_reason(list2DF(lapply(columns, as.vector)), reading$reason)
}

#' Attach the reason for NA intervals to a result
#' @param result Any object.
#' @param reason String or `NULL`.
#' @noRd
with_reason <- function(result, reason) {
  attr(result, "reason") <- reason
  result
}
