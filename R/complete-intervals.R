# Prediction intervals, by split conformal prediction with a local scale. The size of the held-out
# errors is regressed on features of each entry's surroundings, apart inside and outside the cross.
# An interval is the scale predicted at a gap, times a quantile of the held-out errors over theirs.

#' @section Prediction intervals:
#' Intervals are for the values that would have been measured in the gaps, noise included. They are
#' calibrated on held-out entries, apart inside and outside the cross, and are wider where the data
#' is rougher or sparser. They cover the stated share of the gaps on average, if the gaps are like
#' the entries that were held out; they are not calibrated for observed entries. One that cannot be
#' backed is `NA`, with a warning that says why. `vignette("methods")` has the details.
#' @name tubal_fit
NULL

most_calibration_entries <- 10000

#' Learn from the hold-out how large the errors are
#' @param result List from one of the `complete_by_*()` functions.
#' @param problem List from `new_problem()`.
#' @return Plain data for `prediction_limits()`: the `profile` of the observations, and either a
#'   `margin` (for an exact fit) or a calibration for the `inside` and the `outside` of the cross.
#'   `NULL` if there is no hold-out.
#' @noRd
calibrate_intervals <- function(result, problem) {
  holdout <- result$holdout
  survey <- problem$survey
  # A few equal values do not show that an array is constant.
  if (isTRUE(result$exact) && (survey$spread > 0 || length(problem$view$values) >= 30)) {
    # At the fewest samples that determine an array, gaps err by hundreds of times the residual.
    margin <- 1000 * last_residual(result) + 1e-12 * (abs(survey$centre) + survey$spread)
    return(list(profile = list(counts = survey$counts), margin = margin))
  }
  if (is.null(holdout)) {
    return(NULL)
  }
  as_fit <- function(dense, model) list(dense = dense, model = model, control = problem$control)
  trained <- as_fit(result$trained_dense, result[["trained"]])
  profile <- profile_fit(trained, holdout$train, survey)
  calibrations <- lapply(c(inside = FALSE, outside = TRUE), function(outside) {
    part <- which(holdout$outside == outside)
    if (length(part) == 0) {
      return(NULL)
    }
    part <- part[even_sample(length(part), most_calibration_entries)]
    features <- error_features(trained, profile, holdout$index[part, , drop = FALSE], outside)
    fit_error_scale(abs(holdout$values[part] - result$predictions[part]) / profile$unit, features)
  })
  last <- as_fit(result$dense, result$model)
  c(list(profile = profile_fit(last, problem$view, survey)), calibrations)
}

#' At most some positions out of many, spread evenly and in step with no mode
#' @param count,most Whole numbers.
#' @noRd
even_sample <- function(count, most) {
  if (count <= most) {
    return(seq_len(count))
  }
  ceiling((seq_len(most) - (seq_len(most) * sqrt(2)) %% 1) * count / most)
}

#' Regress the size of errors on features, as a ridge-penalised gamma model with a log link
#' @param errors Numeric vector, not negative.
#' @param features Matrix from `error_features()`.
#' @return A list: the `ranges` of the features, the `coefficients`, and the sorted `scores`, which
#'   are the errors over their scales as predicted without them.
#' @noRd
fit_error_scale <- function(errors, features) {
  n <- length(errors)
  # Few errors support no more than one scale for all.
  design <- scale(features * (n >= 100), scale = FALSE)
  inverse <- solve(crossprod(design) + diag(5 + 1e-3 * colSums(design^2)))
  floored <- errors + 1e-4 * mean(errors) + 1e-100
  working <- log(floored)
  for (iteration in 1:12) {
    slopes <- drop(inverse %*% crossprod(design, working))
    predictor <- mean(working) + drop(design %*% slopes)
    intercept <- mean(working) - sum(slopes * attr(design, "scaled:center"))
    # The cap keeps a few gross errors from setting the scale.
    pull <- pmin(floored / exp(predictor), 5) - 1
    working <- predictor + pull
  }
  leverage <- pmin(rowSums((design %*% inverse) * design), 0.9)
  scores <- errors / exp(predictor - pull * leverage / (1 - leverage))
  list(
    ranges = apply(features, 2, range), coefficients = c(intercept, slopes), scores = sort(scores)
  )
}

#' Prediction intervals for some entries
#' @param fit A checked fit.
#' @param at Integer matrix, entries x 3: positions in the view.
#' @param estimate Numeric vector: the fit's values there.
#' @param level Number between 0 and 1.
#' @return A matrix with the columns `lwr` and `upr`. If it holds `NA`, a warning says why.
#' @noRd
prediction_limits <- function(fit, at, estimate, level) {
  intervals <- check_intervals(fit)
  widths <- rep(intervals$margin %||% NA_real_, nrow(at))
  if (!is.null(intervals$inside %||% intervals$outside)) {
    outside <- outside_cross(fit, at)
    for (part in split(seq_along(widths), outside + 2L * (seq_along(widths) %/% 1000000L))) {
      widths[part] <- half_widths(fit, at[part, , drop = FALSE], outside[part[1]], level)
    }
  }
  reason <- if (is.null(intervals)) {
    "no entry was held out (see `holdout` in tubal_control())"
  } else if (anyNA(widths)) {
    "too few entries could be held out for this level"
  } else {
    "the slice has too few observations to judge the error"
  }
  if (!is.null(intervals)) widths[in_thin_slice(fit, at)] <- NA
  lost <- sum(is.na(widths))
  if (lost > 0) {
    warn_user("{lost} interval{?s} {?is/are} NA: {reason}.", class = "lowtensor_no_intervals")
  }
  cbind(lwr = estimate - widths, upr = estimate + widths)
}

#' Which entries lie in an empty slice, or in one that an exact fit does not determine?
#' @param fit,at As for `prediction_limits()`.
#' @noRd
in_thin_slice <- function(fit, at) {
  counts <- fit$intervals$profile$counts
  unknowns <- if (fit$exact) max(fit$rank * length(counts[[3]]), 1) else 1
  counts[[1]][at[, 1]] < unknowns | counts[[2]][at[, 2]] < unknowns | counts[[3]][at[, 3]] == 0
}

#' Half the widths of the intervals in one part of the array
#' @param fit,at,level As for `prediction_limits()`.
#' @param outside Flag: do the entries lie outside the cross?
#' @noRd
half_widths <- function(fit, at, outside, level) {
  intervals <- fit$intervals
  profile <- intervals$profile
  # A part with no held entries is a small hole, or is all observed. The other stands in for it.
  outside <- is.null(intervals$inside) || (outside && !is.null(intervals$outside))
  calibration <- if (outside) intervals$outside else intervals$inside
  features <- error_features(fit, profile, at, outside)
  predictor <- calibration$coefficients[1]
  for (j in seq_len(ncol(features))) {
    feature <- within_bounds(features[, j], calibration$ranges[, j])
    predictor <- predictor + calibration$coefficients[j + 1] * feature
  }
  scores <- calibration$scores
  profile$unit * exp(predictor) * scores[ceiling(level * (length(scores) + 1) - 1e-9)]
}

#' A fit's calibration, which must not be damaged
#' @param fit A checked fit.
#' @noRd
check_intervals <- function(fit) {
  intervals <- fit$intervals
  dim <- view_dim(fit$dim, fit$axes)
  is_calibration <- function(part, features) {
    profile <- intervals$profile
    is.null(part) || all(
      is.double(unlist(c(part, profile), use.names = FALSE)), length(part$scores) > 0,
      length(profile$unit) == 1, length(profile$lowest) == 1,
      identical(dim(part$ranges), c(2L, features)), length(part$coefficients) == features + 1,
      identical(lengths(c(profile$slices, profile$distances)), dim[c(1:3, 1:2)]),
      lengths(profile$blocks) == c(3, rep(prod(ceiling(dim / profile$blocks$sides)), 2))
    )
  }
  whole <- is.null(intervals) || tryCatch(
    identical(lengths(intervals$profile$counts), dim) && is.double(intervals$margin %||% 0) &&
      is_calibration(intervals$inside, 13L) && is_calibration(intervals$outside, 10L),
    error = function(error) FALSE
  )
  if (!whole) abort_damaged("intervals")
  intervals
}
