test_that("diagnose() names the pattern", {
  expect_identical(diagnose(scene_case("cross")$x)$pattern, "cross")
  expect_identical(diagnose(as.array(scene_case()$x))$pattern, "scattered")
  expect_identical(diagnose(volcano)$pattern, "complete")
  runs <- diagnose(german_pm10)
  expect_identical(runs$pattern, "runs")
  expect_identical(runs$modes$least[1], min(rowSums(!is.na(german_pm10))))
  expect_output(print(runs), "gaps in runs along day")
  expect_refused(diagnose(matrix(NA_real_, 3, 3)), "no observed entry")
  expect_refused(diagnose(airquality), "as_tensor")
})

test_that("diagnose() finds empty slices and groups that nothing joins", {
  set.seed(1)
  x <- random_array(c(12, 12, 3))
  dimnames(x) <- list(station = c(letters[1:11], "{l}"), day = NULL, slot = NULL)
  expect_length(diagnose(hide_at_random(x, 0.2))$problems, 0)
  x[slice.index(x, 1) %% 3 != slice.index(x, 2) %% 3] <- NA
  x[12, , ] <- NA
  diagnosis <- diagnose(x)
  expect_identical(diagnosis$groups, 3L)
  expect_identical(diagnosis$modes$empty, c(1L, 0L, 0L))
  expect_match(diagnosis$problems[1], "along station ({l})", fixed = TRUE)
  expect_match(diagnosis$problems[2], "3 groups")
})

test_that("a long chain of slices is one group", {
  set.seed(2)
  band <- ifelse((row(diag(60)) - col(diag(60))) %in% 0:1, 1, NA)
  expect_identical(diagnose(matrix(band, 60)[sample(60), sample(60)])$groups, 1L)
})

test_that("diagnose() says how far a fit can be trusted", {
  good <- diagnose(scene_case("cross")$fit)
  expect_length(good$problems, 0)
  expect_output(print(good), "Hold-out: error")

  set.seed(3)
  noise <- hide_at_random(random_array(c(20, 20, 4)), 0.3)
  expect_match(diagnose(tubal_complete(noise))$problems, "no better than slice means")
  cross <- tccs_sample(volcano, slices = 0.2, prob = 0.8)
  fit <- tubal_complete(cross, method = "tnn", control = tubal_control(holdout = 0))
  expect_match(toString(diagnose(fit)$problems), "outside the cross.*no intervals")
})
