test_that("scaling and shifting the data does the same to the fit", {
  set.seed(1)
  x <- simulate_tubal(c(30, 28, 5), 2)
  exact <- with_gaps(x)
  noisy <- with_noise(exact)
  expected <- fitted(withr::with_seed(1, complete_unrefined(noisy, 2)))
  for (change in list(c(1e-6, 0), c(1e6, 0), c(1e-150, 0), c(1, 1e6))) {
    undo <- function(fit) (fitted(fit) - change[2]) / change[1]
    expect_lt(relative_error(undo(tubal_complete(exact * change[1] + change[2], 2)), x), 1e-5)
    fit <- withr::with_seed(1, complete_unrefined(noisy * change[1] + change[2], 2))
    expect_equal(undo(fit), expected, tolerance = 1e-5)
    fit <- tubal_complete(exact * change[1] + change[2], 2, "itcurtc")
    expect_lt(relative_error(undo(fit), x), if (change[2] == 0) 1e-5 else 0.1)
  }
})

test_that("constant arrays are filled with their constant", {
  set.seed(2)
  for (value in c(0, -3.3)) {
    for (method in c("factor", "itcurtc")) {
      x <- array(value, c(12, 10, 3))
      expect_equal(as.array(tubal_complete(with_gaps(x, 0.3), method = method)), x)
    }
  }
})

test_that("tiny arrays and modes of length 1 give finite values", {
  set.seed(3)
  for (dim in list(c(1, 1), c(1, 20, 9), c(20, 1, 9), c(2, 2, 2), c(3, 3, 1, 4))) {
    x <- random_array(dim)
    if (length(x) > 1) x[2] <- NA
    for (method in c("factor", "itcurtc")) {
      completed <- as.array(tubal_complete(x, method = method))
      expect_identical(dim(completed), dim(x))
      expect_true(all(is.finite(completed)))
    }
  }
})

test_that("integer and logical arrays, lists and repeated slices mean what they say", {
  set.seed(4)
  counts <- with_gaps(array(stats::rpois(600, 4), c(12, 10, 5)), 0.3)
  same <- function(x, ...) fitted(withr::with_seed(1, tubal_complete(x, 2, ...)))
  expect_type(counts, "integer")
  expect_identical(same(counts), same(counts + 0))
  expect_identical(same(counts > 3), same((counts > 3) + 0))
  expect_identical(same(lapply(1:5, function(k) counts[, , k])), same(counts))
  expect_identical(same(replace(counts + 0, is.na(counts), NaN)), same(counts))
  expect_identical(same(counts, rows = c(6:1, 2), cols = 1:5), same(counts, rows = 1:6, cols = 1:5))
})

test_that("an empty slice warns, and stays NA along a mode with no order", {
  set.seed(5)
  x <- simulate_tubal(c(26, 30, 6), 2)
  dimnames(x) <- list(site = c("{a}", letters[-1]), NULL, NULL)
  seen <- with_gaps(x, 0.4)
  seen[1, , ] <- seen[, , 4] <- NA
  expect_warning(
    fit <- tubal_complete(seen, 2), "1 along site ({a}), left NA",
    fixed = TRUE, class = "lowtensor_empty_slices"
  )
  expect_equal(which(is.na(as.array(fit))), which(slice.index(x, 1) == 1 | slice.index(x, 3) == 4))
  expect_equal(as.array(fit)[-1, , -4], x[-1, , -4], tolerance = 1e-5)
  expect_identical(is.na(predict(fit, rbind(c(1, 1, 1), c(2, 1, 4), 2))), c(TRUE, TRUE, FALSE))
})

test_that("an empty slice of smooth data is filled from its neighbours", {
  set.seed(6)
  x <- outer(volcano[seq(1, 87, 2), seq(1, 61, 2)], 2 + sin(1:16 / 4))
  seen <- with_gaps(with_noise(x, 2))
  seen[20, , ] <- seen[, , 9] <- NA
  expect_warning(fit <- complete_unrefined(seen), "filled from", class = "lowtensor_empty_slices")
  expect_lt(relative_error(as.array(fit)[20, , ], x[20, , ]), 0.05)
  expect_lt(relative_error(as.array(fit)[, , 9], x[, , 9]), 0.03)
  expect_equal(predict(fit), as.array(fit)[is.na(seen)])
})

test_that("an exact fit interpolates empty slices, but claims no exactness for them", {
  set.seed(9)
  x <- outer(outer(2 + sin(1:30 / 6), 2 + cos(1:28 / 7)), 1 + sqrt(1:12))
  seen <- with_gaps(x)
  seen[, 10:11, ] <- seen[, , 5] <- NA
  expect_warning(fit <- tubal_complete(seen), "filled from", class = "lowtensor_empty_slices")
  expect_true(fit$exact)
  expect_recovered(fit, x, 0.005)
  limits <- suppressWarnings(predict(fit, rbind(c(3, 10, 1), c(3, 2, 5)), interval = "prediction"))
  expect_true(all(is.na(limits[, c("lwr", "upr")])))
})

test_that("a fit that runs out of iterations says so", {
  set.seed(7)
  seen <- with_gaps(simulate_tubal(c(30, 30, 4), 2))
  expect_warning(
    fit <- complete_unrefined(seen, 2, iterations = 2), "2 iterations",
    class = "lowtensor_not_converged"
  )
  expect_false(fit$converged)
  expect_output(print(fit), "not converged")
})

test_that("bad data and arguments are refused by name", {
  x <- array(1:60, c(5, 4, 3)) / 7
  expect_refused(tubal_complete(x * NA), "no observed entry")
  expect_refused(tubal_complete(replace(x, 27, -Inf)), "x[2, 2, 2] is -Inf", fixed = TRUE)
  expect_refused(tubal_complete(x * 1i), "complex")
  expect_refused(tubal_complete(1:5), "matrix or an array")
  expect_refused(tubal_complete(x[, 0, ]), "at least one entry")
  expect_refused(tubal_complete(data.frame(a = 1)), "as_tensor")
  expect_refused(tubal_complete(x, 5), "at most 4")
  expect_refused(tubal_complete(x, c(3, 1, 1)), "rank")
  expect_refused(tubal_complete(x, 2, "tnn"), "own rank")
  expect_refused(tubal_complete(x, method = "svd"), "method")
  expect_refused(tubal_complete(x, rows = 6), "rows")
  expect_refused(tubal_complete(x, control = 1), "control")
  expect_refused(tubal_complete(x, control = list(penalti = 1)), "penalti")
  expect_refused(tubal_complete(x, control = list(steps = 1)), "itcurtc")
  expect_refused(tubal_complete(x, method = "tnn", control = list(transform = "learnt")), "factor")
  expect_refused(tubal_complete(x, rows = 1, control = list(tube = 1)), "rows")
  expect_refused(complete_unrefined(x, tube = 4), "tube")
  expect_refused(complete_unrefined(x, transform = diag(2)), "3 x 3")
  expect_refused(complete_unrefined(x, transform = diag(3), tube = "auto"), "fixed")
  expect_refused(tubal_control(transform = matrix(1, 3, 3)), "orthogonal")
  expect_refused(tubal_control(bounds = c(1, 0)), "bounds")
  expect_refused(tubal_control(penalty = 0), "penalty")
})

test_that("a request past the memory is refused with its size", {
  huge <- new_observations(rbind(1:3), 1, c(1e9, 1e9, 1e4))
  expect_refused(tubal_complete(huge), "needs .*PB of memory")
  expect_refused(tubal_complete(new_observations(rbind(1:4), 1, c(2, 2, 1e5, 1e5))), "Tubes")
})

test_that("completion works in a forked child", {
  skip_on_os("windows")
  set.seed(8)
  x <- simulate_tubal(c(70, 70, 8), 2)
  observed <- tccs_sample(x, 0.4, 0.6)
  expect_recovered(tubal_complete(observed, 2), x)
  fits <- parallel::mclapply(2:3, function(rank) tubal_complete(observed, rank), mc.cores = 2)
  for (fit in fits) expect_recovered(fit, x)
})
