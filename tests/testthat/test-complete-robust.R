spoil <- function(x, size) {
  seen <- which(!is.na(x))
  at <- sort(sample(seen, 0.05 * length(seen)))
  x[at] <- x[at] + size * sample(c(-1, 1), length(at), TRUE) * stats::runif(length(at), 1, 2)
  list(x = x, outlying = seen %in% at)
}

test_that("outliers are flagged, and cost under 1 dB", {
  set.seed(1)
  x <- simulate_tubal(c(50, 50, 6), 2)
  clean <- as.array(tccs_sample(with_noise(x), 0.4, 0.7))
  error <- function(fit) stats::sd(fitted(fit) - x)
  best <- error(complete_unrefined(clean, 2))
  for (size in c(3, 1e6)) {
    spoilt <- spoil(clean, size)
    fit <- complete_unrefined(spoilt$x, 2, robust = TRUE)
    expect_true(all(fit$outliers[spoilt$outlying]))
    expect_lt(mean(fit$outliers[!spoilt$outlying]), 0.002)
    expect_lt(error(fit), best * 10^(1 / 20))
  }
  expect_lt(mean(complete_unrefined(clean, 2, robust = TRUE)$outliers), 0.002)
})

test_that("noiseless data is exact despite outliers, which stay unless replaced", {
  set.seed(2)
  x <- simulate_tubal(c(40, 40, 4), 2)
  spoilt <- spoil(with_gaps(x, 0.4), 4)
  seen <- !is.na(spoilt$x)
  for (method in c("factor", "itcurtc")) {
    fit <- tubal_complete(spoilt$x, 2, method, control = tubal_control(robust = TRUE))
    expect_identical(as.array(fit)[seen], spoilt$x[seen])
    expect_lt(relative_error(as.array(fit, outliers = "replace"), x), 1e-5)
  }
  expect_output(print(fit), "Outliers: +[0-9]+ left out")
})

test_that("a true ridge that the model misses is not taken for outliers", {
  set.seed(3)
  x <- volcano
  x[40, 20:34] <- x[40, 20:34] + 25
  x[70, 50] <- x[70, 50] + 25
  flagged <- matrix(complete_unrefined(with_noise(x, 0.5), 3, robust = TRUE)$outliers, 87)
  expect_true(flagged[70, 50])
  expect_false(any(flagged[40, 22:32]))
})

test_that("data too small or too flat to judge has no outliers", {
  expect_false(any(complete_unrefined(matrix(c(1:8, NA), 3), robust = TRUE)$outliers))
  expect_false(any(complete_unrefined(matrix(2, 9, 9), robust = TRUE)$outliers))
})

test_that("a slice that the model misses as a whole is not taken for outliers", {
  set.seed(1)
  truth <- simulate_tubal(c(20, 20, 4), 1)
  x <- replace(truth, c(5, 82), 50)
  x[, 5, ] <- x[, 5, ] + rnorm(80) / 4
  model <- tubal_complete(truth, 1)$model
  problem <- pose_problem(as_tensor(x), 1, NULL, NULL, tubal_control(), identity)
  expect_equal(which(find_outliers(model, problem)), c(5, 82))
})
