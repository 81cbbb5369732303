#' Predict from a streaming regression
#'
#' @param object A fit from [online_tucker()].
#' @param x New covariate arrays, in any form that [online_tucker()] takes: one array of the
#'   coefficient's shape, `n` of them along a last axis, a [tensor_source()] or [tensor_entries()].
#' @param covariates The scalar covariates of those observations, if the fit has any.
#' @param interval `"confidence"` for the mean response, or `"prediction"` for a new response.
#'   Prediction intervals take the family at its word: gaussian noise of even size, or a binomial or
#'   Poisson count, to which they add the uncertainty of the mean. Those for counts have whole ends,
#'   so they cover more often than `level`.
#' @param level Number between 0 and 1: the confidence level.
#' @param type The scale of the result: that of the `"response"`, or of the `"link"`.
#' @param ... Not used.
#' @return A vector of `n` values or, with an interval, an `n` x 3 matrix of `fit`, `lwr` and `upr`.
#'   Where intervals are `NA`, the attribute `reason` says why. If the fit was made with
#'   `na_action = "skip"`, an observation that holds `NA` gives `NA`; otherwise it is an error.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(6, 5, 4), rank = 2, n = 1003)
#' fit <- online_tucker(data$x[, , , 1:1000], data$y[1:1000], rank = 2)
#' cbind(predict(fit, data$x[, , , 1001:1003], interval = "prediction"), y = data$y[1001:1003])
#' @export
predict.online_tucker <- function(object, x, covariates = NULL,
                                  interval = c("none", "confidence", "prediction"), level = 0.95,
                                  type = c("response", "link"), ...) {
  check_no_dots(...)
  if (missing(x)) abort_input("{.arg x} is needed: a streaming fit does not keep fitted values.")
  interval <- check_choice(interval)
  level <- check_level(level)
  type <- check_choice(type)
  state <- inference_state(object, variance = interval != "none")
  if (interval == "prediction" && type == "link" && object$family != "gaussian") {
    abort_input("A prediction interval is for a response: use {.code type = \"response\"}.")
  }
  inverse_link <- if (type == "link") identity else families[[object$family]]$mean
  if (interval == "none") {
    walk <- walk_observations(object, x, covariates, function(block) {
      inverse_link(linear_predictor(block, state))
    })
    return(stats::setNames(as.double(unlist(walk$parts))[walk$places], names(walk$places)))
  }
  walk <- walk_observations(object, x, covariates, function(block) {
    reading <- read_block(state, block)
    ends <- if (interval == "confidence") {
      lapply(interval_ends(reading, pointwise_multiplier(level, reading$df)), inverse_link)
    } else {
      prediction_ends(reading, level, object$family, state$sigma)
    }
    list(table = cbind(inverse_link(reading$estimate), ends[[1]], ends[[2]]), why = reading$reason)
  })
  table <- do.call(rbind, c(list(matrix(0, 0, 3)), lapply(walk$parts, `[[`, "table")))
  table <- table[walk$places, , drop = FALSE]
  dimnames(table) <- list(names(walk$places), c("fit", "lwr", "upr"))
  with_reason(table, unlist(lapply(walk$parts, `[[`, "why"))[1])
}

#' Intervals for new responses, spanning the guard fit's
#' @param reading A reading of linear predictors.
#' @param level Number: the confidence level.
#' @param family String: the family's name.
#' @param sigma Number: the standard deviation of gaussian noise.
#' @noRd
prediction_ends <- function(reading, level, family, sigma) {
  quantile <- function(point, probability) {
    families[[family]]$quantile(probability, point$estimate, point$variance, sigma, reading$df)
  }
  points <- c(list(reading), if (!is.null(reading$guard)) list(reading$guard))
  list(
    do.call(pmin, lapply(points, quantile, (1 - level) / 2)),
    do.call(pmax, lapply(points, quantile, (1 + level) / 2))
  )
}
