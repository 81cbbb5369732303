test_that("at fixed steps, ITCURTC follows the paper iterate by iterate", {
  set.seed(1)
  for (depth in c(1, 4, 5)) {
    observed <- tccs_sample(with_noise(simulate_tubal(c(30, 26, depth), 2)), 0.4, 0.7)
    steps <- c(0.9, 1.1, 0.8)
    for (iterations in c(1, 2, 7)) {
      expected <- reference_itcurtc(
        as.array(observed), observed$rows, observed$cols, 2, steps,
        iterations = iterations
      )
      control <- tubal_control(steps = steps, iterations = iterations, holdout = 0)
      expect_warning(
        fit <- tubal_complete(observed, 2, "itcurtc", control = control),
        class = "lowtensor_not_converged"
      )
      expect_equal(tubal_cur(fit)[c("C", "U", "R")], expected[c("C", "U", "R")], tolerance = 1e-9)
      expect_equal(fit$history$residual / sqrt(mean(observed$values^2)), expected$errors)
      expect_equal(fitted(fit), reference_array(expected, 2), tolerance = 1e-8)
    }
  }
})

test_that("C, U and R multiply out to the fit, and carry its dimnames", {
  set.seed(2)
  x <- simulate_tubal(c(26, 30, 3), 2)
  dimnames(x) <- list(letters, NULL, c("r", "g", "b"))
  fit <- tubal_complete(tccs_sample(x, 0.5, 0.8), 2, "itcurtc")
  parts <- tubal_cur(fit)
  expect_equal(parts$R, x[fit$rows, , ], tolerance = 1e-5)
  expect_equal(as.array(parts), fitted(fit))
  expect_refused(tubal_cur(fit, rank = 1), "own cross")
  expect_refused(tubal_cur(tubal_complete(x, 2)), "itcurtc")
})

test_that("steps that are too long diverge with a warning, and adaptive ones back off", {
  set.seed(3)
  x <- simulate_tubal(c(50, 50, 4), 2)
  observed <- tccs_sample(x, 0.3, 0.4)
  expect_warning(
    fit <- tubal_complete(observed, 2, "itcurtc", control = tubal_control(steps = 20)),
    "diverged",
    class = "lowtensor_not_converged"
  )
  expect_false(fit$converged)
  expect_true(all(diff(tubal_complete(observed, 2, "itcurtc")$history$residual) <= 0))
})

test_that("an open rank is found for exact data and tuned for noisy data", {
  set.seed(4)
  x <- simulate_tubal(c(60, 60, 4), 3)
  expect_identical(tubal_complete(tccs_sample(x, 0.4, 0.7), method = "itcurtc")$rank, 3L)
  fit <- tubal_complete(tccs_sample(with_noise(x, 0.2), 0.4, 0.7), method = "itcurtc")
  expect_identical(fit$rank, 3L)
  expect_true(fit$converged)
  expect_lt(fit$holdout$error, fit$holdout$baseline / 2)
})

test_that("entries outside a given cross are never dropped silently", {
  set.seed(5)
  x <- simulate_tubal(c(30, 30, 4), 2)
  seen <- with_gaps(x, 0.2)
  expect_warning(
    fit <- tubal_complete(seen, 2, "itcurtc", rows = 1:15, cols = 1:15),
    paste(sum(!is.na(seen[16:30, 16:30, ])), "observed entries outside")
  )
  expect_identical(as.array(fit)[!is.na(seen)], seen[!is.na(seen)])
  expect_recovered(expect_silent(tubal_complete(seen, 2, rows = 1, cols = 1:2)), x)
  expect_refused(tubal_complete(seen, 3, "itcurtc", rows = 1:2, cols = 1:9), "at most 2")
})
