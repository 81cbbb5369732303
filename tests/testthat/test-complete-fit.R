labelled_fit <- function() {
  set.seed(1)
  x <- with_gaps(with_noise(simulate_tubal(c(20, 16, 4), 2)), 0.3)
  dimnames(x) <- list(site = letters[1:20], hour = 8:23, band = c("r", "g", "b", "nir"))
  list(x = x, fit = complete_unrefined(x, 2))
}

test_that("the readers agree with each other, and keep observations and dimnames", {
  case <- labelled_fit()
  fit <- case$fit
  gaps <- is.na(case$x)
  expect_identical(replace(as.array(fit), gaps, NA), case$x)
  expect_identical(as.array(fit)[gaps], fitted(fit)[gaps])
  expect_equal(residuals(fit), case$x - fitted(fit))
  expect_equal(predict(fit), fitted(fit)[gaps])
  expect_identical(predict(fit, matrix(0L, 0, 3)), numeric())
  expect_equal(nobs(fit), sum(!gaps))
})

test_that("predict() takes positions, labels and tables of keys", {
  fit <- labelled_fit()$fit
  expected <- fitted(fit)["c", "9", "nir"]
  expect_equal(predict(fit, c(3, 2, 4)), expected)
  expect_equal(predict(fit, cbind("c", "9", "nir")), expected)
  expect_equal(predict(fit, data.frame(band = "nir", hour = 9, site = "c", other = 1)), expected)
  expect_refused(predict(fit, c(21, 1, 1)), "21")
  expect_refused(predict(fit, c(1, 1)), "3 columns")
  expect_refused(predict(fit, newdata = c(1, 1, 1)), "newdata")
  expect_refused(predict(fit, c(1, 1, 1), level = 95), "level")
})

test_that("print() and summary() say what was chosen", {
  fit <- labelled_fit()$fit
  expect_output(print(fit), "20 x 16 x 4.*Rank: +2.*fft along band.*converged.*slice means")
  expect_output(print(summary(fit)), "Residuals.*Settings tried")
})

test_that("a fit is plain data, from which the observations can be dropped", {
  fit <- labelled_fit()$fit
  types <- rapply(unclass(fit), typeof, how = "unlist")
  expect_true(all(types %in% c("logical", "integer", "double", "character")))
  bare <- drop_observations(fit)
  numbers <- rapply(unclass(bare), c, c("numeric", "matrix", "array"), how = "unlist")
  expect_true(all(intersect(fit$observations$values, numbers) %in% range(fit$observations$values)))
  expect_identical(fitted(bare), fitted(fit))
  expect_output(print(summary(bare)), "Settings tried")
  expect_refused(as.array(bare), "no longer holds")
})

test_that("a damaged fit, or one from a newer format, is refused", {
  fit <- labelled_fit()$fit
  expect_refused(fitted(replace(fit, "format", 2L)), "newer")
  damage <- list(
    list(dim = c(20L, 16L, 5L)), list(dim = NULL), list(axes = c(1L, 1L, 3L)), list(rows = 99L),
    list(rank = NULL), list(dimnames = list(site = "a")), list(model = NULL), list(dense = 1),
    list(history = 1), list(empty = NULL), list(control = list(bounds = NULL)),
    list(model = list(left = fit$model$left[-1, , ])), list(model = list(right = "a")),
    list(model = list(left = fit$model$left * NA)), list(model = list(centre = NULL)),
    list(model = list(transform = list(kind = "matrix"))), list(model = list(effects = list(1))),
    list(model = list(bridges = data.frame(at = 9L, before = 1L, after = 2L, share = 0))),
    list(observations = list(index = fit$observations$index + 1L)), list(n = 3L),
    list(observations = list(values = 1)), list(outliers = TRUE), list(settings = 1),
    list(exact = NULL), list(converged = NA), list(holdout = list(error = NULL)), list(method = 1)
  )
  for (change in damage) {
    damaged <- utils::modifyList(fit, change)
    expect_refused(as.array(damaged), "damaged")
    expect_refused(summary(damaged), "damaged")
  }
})

test_that("fits of format 1 open, and give the same values and intervals", {
  saved <- readRDS(test_path("fixtures", "completion-format-1.rds"))
  expect_named(saved, c("exact", "tuned", "turned", "refined", "itcurtc", "tnn"))
  for (case in saved) {
    gaps <- is.na(residuals(case$fit))
    expect_equal(as.array(case$fit)[gaps], unname(case$limits[, "fit"]))
    expect_equal(predict(case$fit, interval = "prediction", level = 0.8), case$limits)
    expect_output(print(summary(case$fit)), "Tubal completion")
  }
})
