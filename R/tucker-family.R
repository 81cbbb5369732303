# What differs by family, beside `respond()` in src/regression/model.h:
#   link      the name of its canonical link
#   mean      the inverse of that link
#   valid     which responses it takes; `needed` says so in words
#   offset    the linear predictor of a model with only an intercept, kept finite
#   draw      responses for some means; only gaussian ones use `sigma`
#   quantile  that of a new response whose linear predictor has a given estimate and variance
families <- list(
  gaussian = list(
    link = "identity", mean = identity,
    valid = function(y) abs(y) <= 1e70 | !is.finite(y), needed = "under 1e70 in size",
    offset = function(y) mean(y),
    draw = function(mean, sigma) mean + sigma * stats::rnorm(length(mean)),
    quantile = function(probability, estimate, variance, sigma, df) {
      estimate + stats::qt(probability, df) * sqrt(variance + sigma^2)
    }
  ),
  binomial = list(
    link = "logit", mean = function(predictor) stats::plogis(predictor),
    valid = function(y) y == 0 | y == 1, needed = "0 or 1",
    offset = function(y) stats::qlogis((sum(y) + 0.5) / (length(y) + 1)),
    draw = function(mean, sigma) stats::rbinom(length(mean), 1, mean),
    # The probit approximation to the mean of a logit-normal probability.
    quantile = function(probability, estimate, variance, ...) {
      stats::qbinom(probability, 1, stats::plogis(estimate / sqrt(1 + pi * variance / 8)))
    }
  ),
  poisson = list(
    link = "log", mean = exp,
    valid = function(y) y >= 0 & y == round(y), needed = "counts",
    offset = function(y) log((sum(y) + 0.5) / length(y)),
    draw = function(mean, sigma) stats::rpois(length(mean), mean),
    quantile = function(probability, estimate, variance, ...) {
      count_quantile(probability, estimate, variance)
    }
  )
)

#' Check a family, and give its name
#' @param family Any object: a family, the function that makes one, or its name.
#' @noRd
family_name <- function(family) {
  if (is.function(family)) family <- family()
  if (!inherits(family, "family")) {
    return(check_choice(family, names(families), arg = "family"))
  }
  name <- check_choice(family$family, names(families), arg = "family")
  link <- families[[name]]$link
  if (family$link != link) {
    abort_input("The {name} family needs the {link} link, not {.val {family$link}}.")
  }
  name
}

#' Quantiles of a Poisson count whose log mean is normal
#'
#' They are those of the negative binomial with the same mean and variance. Where the mean is huge
#' or vague that is slow and poor, and the mean's own quantile, plus a count's, stands in.
#' @param probability Number.
#' @param mean,variance Numeric vectors: those of the log mean.
#' @noRd
count_quantile <- function(probability, mean, variance) {
  extreme <- exp(stats::qnorm(probability, mean, sqrt(variance)))
  counts <- stats::qpois(probability, pmin(extreme, 1e300))
  near <- which(variance < 0.25 & mean < 12)
  counts[near] <- stats::qnbinom(
    probability,
    size = 1 / expm1(variance[near]), mu = exp(mean[near] + variance[near] / 2)
  )
  counts
}
