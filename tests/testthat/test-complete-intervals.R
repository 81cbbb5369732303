test_that("intervals cover the gaps, inside the cross and outside it", {
  for (pattern in c("scattered", "cross")) {
    case <- scene_case(pattern)
    coverage <- gap_coverage(case$fit, case$truth, 0.9)
    expect_length(coverage, if (pattern == "cross") 2 else 1)
    expect_lt(max(abs(coverage - 0.9)), 0.04)
  }
})

test_that("intervals cover under every method and at a given rank", {
  set.seed(1)
  truth <- simulate_tubal(c(50, 50, 6), rank = 2, noise = 0.3)
  x <- hide_at_random(truth, 0.3)
  fits <- list(
    tubal_complete(x, rank = 2), tubal_complete(x, rank = 2, method = "itcurtc"),
    tubal_complete(x, method = "tnn")
  )
  for (fit in fits) expect_lt(abs(gap_coverage(fit, truth, 0.9) - 0.9), 0.04)
})

test_that("intervals are wider outside the cross, where the data is rough, and at higher levels", {
  width <- function(fit, index, level = 0.9) {
    drop(predict(fit, index, "prediction", level)[, -1] %*% c(-1, 1))
  }
  fit <- scene_case("cross")$fit
  gaps <- which(is.na(as.array(fit$observations)), arr.ind = TRUE)
  outside <- outside_cross(fit, gaps)
  expect_gt(mean(width(fit, gaps[outside, ])), 1.2 * mean(width(fit, gaps[!outside, ])))
  expect_true(all(width(fit, gaps[1:50, ], 0.95) > width(fit, gaps[1:50, ], 0.8)))

  set.seed(2)
  x <- array(volcano[1:60, 1:60], c(60, 60, 3))
  x <- hide_at_random(x + rnorm(length(x), sd = ifelse(slice.index(x, 2) > 30, 8, 1)), 0.4)
  gaps <- which(is.na(x), arr.ind = TRUE)
  widths <- tapply(width(tubal_complete(x), gaps), gaps[, 2] > 30, mean)
  expect_gt(widths[["TRUE"]], 4 * widths[["FALSE"]])
})

test_that("an entry's interval does not depend on the others asked for, or on the observations", {
  set.seed(3)
  fit <- tubal_complete(hide_at_random(landsat[1:30, 1:30, ], 0.5), rank = 4)
  gaps <- which(is.na(as.array(fit$observations)), arr.ind = TRUE)
  all <- predict(fit, gaps, "prediction")
  expect_equal(predict(drop_observations(fit), gaps[5:6, ], "prediction"), all[5:6, ])
  expect_identical(dim(predict(fit, gaps[0, ], "prediction")), c(0L, 3L))
})

test_that("an exact fit has narrow intervals that hold the truth", {
  set.seed(4)
  truth <- simulate_tubal(c(40, 40, 5), rank = 2)
  fit <- tubal_complete(tccs_sample(truth, slices = 0.3, prob = 0.5), rank = 2)
  expect_equal(unname(gap_coverage(fit, truth, 0.95)), c(1, 1))
  expect_lt(diff(predict(fit, cbind(1, 1, 1), "prediction")[1, -1]), 1e-3)
})

test_that("an interval that cannot be backed is NA, with the reason", {
  expect_unbacked <- function(fit, index, reason, level = 0.9) {
    expect_warning(limits <- predict(fit, index, "prediction", level), reason)
    expect_identical(is.na(limits[1, ]), c(fit = FALSE, lwr = TRUE, upr = TRUE))
  }
  set.seed(5)
  x <- hide_at_random(landsat[1:20, 1:20, 1], 0.3)
  expect_unbacked(tubal_complete(x, control = tubal_control(holdout = 0)), cbind(1, 1), "held out")
  expect_unbacked(tubal_complete(x), cbind(1, 1), "too few entries", level = 0.999)
  expect_warning(fit <- tubal_complete(replace(volcano, row(volcano) == 9, NA)), "no observation")
  expect_unbacked(fit, cbind(9, 1), "slice has too few")
  expect_unbacked(tubal_complete(matrix(c(2, 2, 2, NA), 2)), cbind(2, 2), "held out")
})

test_that("a damaged calibration is refused", {
  fit <- scene_case()$fit
  fit$intervals$inside$coefficients <- 1
  expect_refused(predict(fit, cbind(1, 1, 1), "prediction"), "damaged")
  fit$intervals <- "none"
  expect_refused(predict(fit, cbind(1, 1, 1), "prediction"), "damaged")
})
