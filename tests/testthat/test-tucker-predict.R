test_that("predictions are the linear predictor, for any number of observations", {
  set.seed(1)
  data <- labelled_stream(rank = 2)
  fit <- data$fit
  expected <- c(crossprod(matrix(data$x, 60), c(coef(fit)))) + coef(fit, "covariates")[[1]]
  expect_equal(predict(fit, data$x), expected)
  expect_equal(predict(fit, data$x[, , , 1]), expected[1])
  expect_named(predict(fit, list(a = data$x[, , , 1], b = data$x[, , , 2])), c("a", "b"))
  expect_equal(predict(fit, data$x[, , , 0]), numeric())
  expect_equal(dim(predict(fit, data$x[, , , 0], interval = "confidence")), c(0, 3))
  source <- tensor_source(1:20, function(items) data$x[, , , items, drop = FALSE])
  expect_equal(
    predict(fit, source, interval = "confidence"),
    predict(fit, data$x[, , , 1:20], interval = "confidence")
  )
  expect_refused(predict(fit), "`x` is needed")
  expect_refused(predict(fit, data$x[-1, , , ]), "5 x 4 x 3")
  expect_refused(predict(fit, data$x, intervals = "confidence"), "intervals")
})

test_that("a fit that skips gaps predicts NA for them", {
  set.seed(4)
  data <- labelled_stream(rank = 2, na_action = "skip")
  x <- data$x[, , , 1:3]
  expected <- predict(data$fit, x, interval = "confidence")
  expected[2, ] <- x[1, 1, 1, 2] <- NA
  expect_equal(predict(data$fit, x, interval = "confidence"), expected)
  expect_equal(predict(data$fit, tensor_source(1:3, function(i) x[, , , i])), expected[, "fit"])
  expect_equal(predict(data$fit, x[, , , 2]), NA_real_)
  expect_refused(predict(labelled_stream(100, rank = 1)$fit, x), "finite")
})

test_that("intervals cover new means and responses in each family", {
  set.seed(2)
  for (family in c("gaussian", "binomial", "poisson")) {
    data <- simulate_tucker(c(5, 4), 1, 1500, signal = 0.8, family = family, intercept = 1)
    new <- simulate_tucker(n = 2000, coefficient = data$coefficient, family = family, intercept = 1)
    fit <- online_tucker(data$x, data$y, rank = 1, family = family)
    link <- predict(fit, new$x, interval = "confidence", type = "link", level = 0.999)
    truth <- 1 + c(crossprod(matrix(new$x, 20), c(data$coefficient)))
    expect_gt(share_covered(link[, "lwr"], link[, "upr"], truth), 0.97)
    means <- predict(fit, new$x, interval = "confidence", level = 0.999)
    expect_equal(c(means), get(family)()$linkinv(c(link)))

    ends <- predict(fit, new$x, interval = "prediction", level = 0.8)
    covered <- share_covered(ends[, "lwr"], ends[, "upr"], new$y)
    expect_gt(covered, 0.77)
    expect_lt(covered, c(gaussian = 0.83, binomial = 1, poisson = 0.93)[[family]])
  }
  expect_refused(predict(fit, new$x, interval = "prediction", type = "link"), "response")
})

test_that("count quantiles allow for an uncertain mean", {
  set.seed(3)
  for (variance in c(0, 0.1, 1)) {
    counts <- rpois(1e5, exp(rnorm(1e5, 3, sqrt(variance))))
    ends <- vapply(c(0.05, 0.95), count_quantile, numeric(1), 3, variance)
    expect_equal(share_covered(ends[1], ends[2], counts), 0.93, tolerance = 0.05)
  }
})
