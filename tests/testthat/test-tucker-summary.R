test_that("print, summary and the tidiers agree with the fit", {
  set.seed(1)
  data <- labelled_stream(rank = 2, track = c(1, 1, 1), covariates = cbind(age = runif(600)))
  fit <- data$fit
  expect_output(print(fit), "5 x 4 x 3 \\(site x gas x lag\\).*2 x 2 x 2 \\(20 parameters\\).*age")
  expect_output(print(summary(fit)), "\\(Intercept\\).*age.*of 60 at the 5% level")
  scalars <- tidy(fit, "covariates", conf.level = 0.9)
  expect_equal(summary(fit, level = 0.9)$coefficients, scalars)
  expect_equal(setNames(scalars$estimate, scalars$term), coef(fit, "covariates"))
  expect_equal(c(confint(fit, "age", 0.9)), c(scalars$conf.low[2], scalars$conf.high[2]))
  expect_equal(confint(fit, cbind(1, 1, 1)), confint(linear_forms(fit)))
  expect_equal(sqrt(diag(vcov(fit, "covariates"))), setNames(scalars$std.error, scalars$term))
  expect_equal(sqrt(diag(vcov(fit))), c(entry_map(fit)$std.error), ignore_attr = TRUE)
  expect_equal(tidy(fit)$estimate, c(scalars$estimate, coef(fit)))
  expect_equal(tidy(fit)$site[1:4], c(NA, NA, "a", "b"))
  expect_equal(
    glance(fit)[c("nobs", "rank", "df", "sigma", "status")],
    data.frame(nobs = 600, rank = "2 x 2 x 2", df = 22, sigma = sigma(fit), status = "ready")
  )
})

test_that("a fit with no scalars, or no intervals, still has summaries", {
  set.seed(2)
  fit <- labelled_stream(rank = 2, intercept = FALSE)$fit
  expect_equal(dim(confint(fit)), c(0, 2))
  expect_equal(nrow(tidy(fit)), 60)
  expect_output(print(summary(fit)), "Entries")
  expect_output(print(summary(labelled_stream(8, rank = 2)$fit)), "Intervals: .*observations")
})

test_that("augment() gives predictions and residuals", {
  set.seed(3)
  data <- labelled_stream(rank = 2)
  table <- augment(data$fit, data$x, data$y, interval = "prediction")
  expect_named(table, c("y", ".fitted", ".lower", ".upper", ".resid"))
  expect_equal(table$.resid, data$y - predict(data$fit, data$x))
  recent <- augment(data$fit)
  expect_equal(recent$.fitted + recent$.resid, data$y[recent$observation])
  expect_equal(unname(fitted(data$fit) + residuals(data$fit)), data$y[recent$observation])
  expect_named(tail(residuals(data$fit), 1), "600")
  expect_refused(augment(data$fit, data$x, 1:2), "600 responses")
  expect_refused(augment(data$fit, y = data$y), "newdata")
})

test_that("each plot draws, and leaves the graphics settings alone", {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  expect_drawn <- function(...) {
    before <- par(c("mfrow", "mar", "oma", "cex"))
    expect_silent(plot(...))
    expect_gt(length(grDevices::recordPlot()[[1]]), 10)
    expect_equal(par(names(before)), before)
  }
  set.seed(4)
  fit <- labelled_stream(rank = 2, track = cbind(1:4, 1, 1))$fit
  for (type in c("coefficients", "history", "factors", "residuals")) expect_drawn(fit, type)
  expect_drawn(entry_map(fit), modes = c("lag", "site"), slices = 2)
  early <- labelled_stream(8, rank = 2, track = c(1, 1, 1))$fit
  for (type in c("coefficients", "history")) expect_drawn(early, type)
  for (dim in list(c(25, 3), c(2, 2, 4, 4))) {
    data <- simulate_tucker(dim, 1, 300)
    expect_drawn(online_tucker(data$x, data$y, rank = 1))
  }
  expect_refused(plot(fit, modes = c(1, 1)), "two modes")
  expect_refused(plot(fit, slices = 4), "slices")
})
