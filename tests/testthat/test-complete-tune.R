test_that("noisy data gets its rank, and a fit closer to the truth than the noise", {
  set.seed(1)
  x <- simulate_tubal(c(60, 50, 6), 3)
  observed <- tccs_sample(with_noise(x, 0.2), 0.45, 0.7)
  for (rank in list(NULL, 3)) {
    fit <- expect_silent(complete_unrefined(observed, rank))
    expect_identical(fit$rank, 3L)
    expect_false(fit$exact)
    expect_gt(fit$settings$penalty, 0)
    expect_identical(fit$settings[c("transform", "smoothness")], list(
      transform = "fft", smoothness = c(0, 0)
    ))
    expect_lt(stats::sd(fitted(fit) - x), 0.17)
    expect_equal(fit$holdout$error, min(fit$tuning$error), tolerance = 0.04)
    expect_lt(fit$holdout$error, fit$holdout$baseline / 3)
  }
})

test_that("slight noise on a thin cross leaves only slight errors", {
  for (seed in 1:3) {
    set.seed(seed)
    x <- simulate_tubal(c(100, 100, 8), 3)
    fit <- complete_unrefined(tccs_sample(with_noise(x, 1e-4), 0.25, rate = 0.25))
    expect_lt(stats::sd(fitted(fit) - x), 1e-4)
  }
})

test_that("smoothness is chosen along the ordered mode alone, and it helps", {
  set.seed(2)
  x <- volcano[sample(87), ]
  observed <- tccs_sample(x, 1, rate = 0.15)
  fit <- complete_unrefined(observed)
  expect_identical(fit$settings$smoothness > 0, c(FALSE, TRUE))
  rough <- complete_unrefined(observed, smoothness = 0)
  expect_lt(relative_error(fitted(fit), x), 0.7 * relative_error(fitted(rough), x))
})

test_that("the transform under which the rank is low is found, or can be given", {
  set.seed(3)
  under <- function(basis, sizes = rep(1, 6)) {
    slices <- vapply(sizes, function(size) size * outer(rnorm(40), rnorm(44)), matrix(0, 40, 44))
    array(tcrossprod(matrix(slices, ncol = 6), basis), c(40, 44, 6))
  }
  cosines <- outer(1:6 - 0.5, 0:5, function(at, k) cos(pi * at * k / 6) / sqrt(3 * (1 + (k == 0))))
  fit <- complete_unrefined(with_gaps(with_noise(under(cosines), 0.05)))
  expect_identical(fit$settings$transform, "dct")
  basis <- qr.Q(qr(matrix(rnorm(36), 6)))
  x <- under(basis, 2^-(1:6))
  expect_recovered(complete_unrefined(with_gaps(x), 1, transform = basis), x)
  seen <- with_gaps(with_noise(x, 0.01), 0.3)
  learnt <- complete_unrefined(seen, 2, transform = "learnt")
  expect_identical(learnt$settings$transform, "learnt")
  expect_lt(learnt$holdout$error, complete_unrefined(seen, 2, transform = "fft")$holdout$error)
})

test_that("the tube axis can be chosen or tuned", {
  set.seed(4)
  x <- aperm(simulate_tubal(c(30, 28, 8), 2), c(1, 3, 2))
  for (tube in list(2, "auto")) {
    fit <- complete_unrefined(with_gaps(x), tube = tube)
    expect_equal(fit$settings$tube, 2)
    expect_recovered(fit, x)
    expect_equal(predict(fit, c(3, 8, 20)), x[3, 8, 20], tolerance = 1e-5)
  }
})

test_that("matrices and arrays of order 4 and 5 are completed in their own shape", {
  set.seed(5)
  for (rest in list(NULL, c(3, 2), c(2, 2, 2))) {
    x <- array(simulate_tubal(c(40, 36, prod(rest)), 2), c(40, 36, rest))
    expect_recovered(tubal_complete(tccs_sample(x, 0.5, 0.7)), x)
  }
  x <- aperm(array(simulate_tubal(c(30, 26, 6), 2), c(30, 26, 3, 2)), c(3, 1, 4, 2))
  expect_recovered(complete_unrefined(with_gaps(x), 2, tube = c(1, 3)), x)
})

test_that("given settings are kept", {
  set.seed(6)
  observed <- tccs_sample(volcano, 0.4, 0.6)
  fit <- complete_unrefined(observed, penalty = 0.002, smoothness = c(3, 0), max_rank = 4)
  expect_identical(fit$settings[c("penalty", "smoothness")], list(
    penalty = 0.002, smoothness = c(3, 0)
  ))
  expect_lte(fit$rank, 4)
  untuned <- complete_unrefined(observed, holdout = 0)
  expect_null(untuned$holdout)
  expect_recovered(untuned, volcano, 0.02)
})

test_that("bounds hold for everything but the observations", {
  set.seed(7)
  seen <- with_gaps(volcano)
  fit <- complete_unrefined(seen, 4, bounds = c(110, 180))
  expect_identical(range(fitted(fit)), c(110, 180))
  expect_identical(range(predict(fit, interval = "prediction")), c(110, 180))
  expect_identical(as.array(fit)[!is.na(seen)], seen[!is.na(seen)])
})

test_that("a thin table of ratings does no worse than its slice means", {
  set.seed(8)
  taste <- outer(rnorm(150), rnorm(200))
  truth <- array(3 + outer(rnorm(150), rnorm(200), "+") / 2 + taste, c(150, 200, 30))
  fit <- tubal_complete(with_gaps(with_noise(truth, 0.5), 0.995))
  expect_lt(fit$holdout$error, 0.8 * fit$holdout$baseline)
  expect_lt(stats::sd(fitted(fit) - truth), 0.6)
})

test_that("tuning on workers gives the serial fit", {
  skip_on_cran()
  set.seed(9)
  observed <- tccs_sample(with_noise(simulate_tubal(c(30, 30, 4), 2)), 0.5, 0.7)
  fit_now <- function() withr::with_seed(1, complete_unrefined(observed, 2, threads = 1))
  serial <- fit_now()
  old <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(old))
  expect_equal(fit_now(), serial)
})
