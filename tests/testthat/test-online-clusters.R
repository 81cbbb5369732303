test_that("at full rank, clustered errors are close to the jackknife's in every store", {
  set.seed(1)
  subject <- sample(80, 2000, replace = TRUE)
  x <- matrix(rnorm(4 * 80), 4)[, subject] + rnorm(8000, sd = 0.5)
  y <- colSums(x * 1:4) + rnorm(80)[subject] + rnorm(2000)
  without <- vapply(1:80, function(i) coef(lm(y ~ t(x), subset = subject != i))[-1], numeric(4))
  jackknife <- unname(apply(without, 1, sd)) * 79 / sqrt(80)
  dim(x) <- c(2, 2, 2000)
  for (control in list(tucker_control(), no_memory())) {
    fit <- online_tucker(x[, , 1:900], y[1:900], 2, cluster = subject[1:900], control = control)
    fit <- update(fit, x[, , -1:-900], y[-1:-900], cluster = as.character(subject[-1:-900]))
    expect_equal(c(entry_map(fit)$std.error), jackknife, tolerance = 0.15)
    expect_equal(inference_state(fit)$df, 79)
  }
  naive <- online_tucker(x, y, 2)
  expect_lt(max(entry_map(naive)$std.error / jackknife), 0.6)
})

test_that("a few clusters give no intervals, and labels must be whole", {
  set.seed(2)
  data <- simulate_tucker(c(3, 3), 1, 300)
  fit <- online_tucker(data$x, data$y, 1, cluster = rep(1:3, 100))
  expect_match(diagnose(fit)$reason, "5 clusters")
  expect_refused(update(fit, data$x, data$y), "every call")
  expect_refused(update(fit, data$x, data$y, cluster = 1:3), "300 labels")
  expect_refused(update(fit, data$x, data$y, cluster = c(1:299, NA)), "observation 300")
})

test_that("closing clusters keeps the meat, and a closed one cannot come back", {
  set.seed(3)
  data <- simulate_tucker(c(3, 3), 1, 600)
  fit <- add_pending(online_tucker(data$x, data$y, 1, cluster = rep(1:60, each = 10)))
  closed <- seal_fit(limit_clusters(fit, room = 10))
  expect_equal(entry_map(closed), entry_map(seal_fit(fit)))
  expect_equal(nobs(update(closed, data$x[, , 1], 0, cluster = 51)), 601)
  expect_refused(update(closed, data$x[, , 1], 0, cluster = 50), "observation 1 came back")
})
