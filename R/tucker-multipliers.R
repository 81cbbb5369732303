# Half-widths of intervals, in standard errors.

# Past this many forms, simultaneous intervals ignore their correlation.
most_correlated_forms <- 1000
simultaneous_draws <- 20000

#' The multiplier of one interval at one time
#' @param level Number: the confidence level.
#' @param df Numeric: degrees of freedom, or `Inf`.
#' @noRd
pointwise_multiplier <- function(level, df) {
  stats::qt((1 - level) / 2, df, lower.tail = FALSE)
}

#' Sidak's multiplier, which holds for several intervals whatever their correlation
#' @param level,df As for `pointwise_multiplier()`.
#' @param count Whole number: how many intervals.
#' @noRd
sidak_multiplier <- function(level, df, count) {
  pointwise_multiplier(level^(1 / max(count, 1)), df)
}

#' The quantile of the largest absolute t statistic
#'
#' The statistics are a radius times the projections of a uniform direction. Directions are
#' sampled, and the radius is integrated exactly.
#' @param level,df As for `pointwise_multiplier()`.
#' @param covariance Square matrix with a positive diagonal.
#' @noRd
simultaneous_multiplier <- function(level, df, covariance) {
  bounds <- c(pointwise_multiplier(level, df), sidak_multiplier(level, df, nrow(covariance)))
  if (nrow(covariance) < 2 || (1 - level) * simultaneous_draws < 100) {
    return(bounds[2])
  }
  parts <- eigen(stats::cov2cor(covariance), symmetric = TRUE)
  kept <- parts$values > 1e-10
  root <- sweep(parts$vectors[, kept, drop = FALSE], 2, sqrt(parts$values[kept]), "*")
  largest <- call_core(core_largest_projections(root, simultaneous_draws, resolve_threads()))
  largest <- colMeans(matrix(sort(largest), 10))
  excess <- function(multiplier) {
    mean(stats::pf((multiplier / largest)^2 / sum(kept), sum(kept), df)) - level
  }
  root <- stats::uniroot(excess, bounds, extendInt = "upX", tol = 1e-7)$root
  min(max(root, bounds[1]), bounds[2])
}

#' The multiplier of the normal-mixture confidence sequence of Waudby-Smith and others
#' @param level,df As for `pointwise_multiplier()`.
#' @param n Numeric: the observations so far.
#' @param horizon Number or `NULL`: the count at which the sequence is tightest.
#' @param dim Integer vector: the coefficient's shape, which sets the default horizon.
#' @noRd
sequence_multiplier <- function(level, df, n, horizon, dim) {
  horizon <- if (is.null(horizon)) 30 * sum(dim) else check_number(horizon, min = 1)
  surprise <- -2 * log(1 - level)
  information <- (surprise + log1p(surprise)) * pmax(n, 1) / horizon
  normal <- sqrt((1 + 1 / information) * (log1p(information) + surprise))
  -stats::qt(stats::pnorm(-normal, log.p = TRUE), df, log.p = TRUE)
}
