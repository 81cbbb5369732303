no_holdout <- tubal_control(holdout = 0)

test_that("TNN recovers low-rank arrays with odd, even and single tubes", {
  set.seed(1)
  for (dim in list(c(30, 24, 5), c(24, 30, 4), c(50, 40, 1))) {
    truth <- simulate_tubal(dim, rank = 2)
    fit <- tubal_complete(hide_at_random(truth, 0.3), method = "tnn", control = no_holdout)
    expect_lt(relative_error(as.array(fit), truth), 1e-5)
    expect_true(fit$converged)
    expect_identical(fit$rank, 2L)
  }
})

test_that("TNN reaches the same array as ADMM in plain R", {
  set.seed(2)
  x <- hide_at_random(unname(landsat[1:24, 1:30, ]) / 255, 0.5)
  reference <- reference_tnn(x)$estimate
  completed <- as.array(tubal_complete(x, method = "tnn", control = no_holdout))
  expect_lt(relative_error(completed, reference), 1e-3)
  expect_equal(tubal_norm(completed, "nuclear"), tubal_norm(reference, "nuclear"), tolerance = 1e-5)
})

test_that("TNN treats large slices as it does small ones", {
  set.seed(3)
  truth <- simulate_tubal(c(160, 165, 3), rank = 1)
  control <- tubal_control(holdout = 0, tolerance = 1e-2)
  fit <- tubal_complete(hide_at_random(truth, 0.2), method = "tnn", control = control)
  expect_lt(relative_error(as.array(fit), truth), 0.05)
})

test_that("TNN does not depend on the units, and takes other transforms", {
  set.seed(4)
  x <- hide_at_random(landsat[1:20, 1:20, ], 0.4)
  complete <- function(x, ...) {
    as.array(tubal_complete(x, method = "tnn", control = tubal_control(holdout = 0, ...)))
  }
  expect_equal(complete(x * 1e-6) * 1e6, complete(x), tolerance = 1e-6)
  by_slice <- vapply(1:6, function(k) complete(x[, , k]), matrix(0, 20, 20))
  expect_equal(unname(complete(x, transform = diag(6))), unname(by_slice), tolerance = 1e-2)
})

test_that("TNN copes with zeros, and says when it runs out of iterations", {
  zeros <- replace(array(0, c(4, 5, 3)), c(1, 17), NA)
  expect_identical(c(as.array(tubal_complete(zeros, method = "tnn"))), numeric(60))
  expect_warning(
    tubal_complete(volcano, method = "tnn", control = tubal_control(iterations = 2)),
    class = "lowtensor_not_converged"
  )
})
