test_that("the quantile is that of a weighted chi-square", {
  expect_equal(squared_norm_quantile(3 * diag(7), 0.95, Inf), 3 * qchisq(0.95, 7))
  expect_equal(squared_norm_quantile(diag(c(1, 0)), 0.95, 9), qt(0.975, 9)^2)
  set.seed(1)
  weights <- c(10, 3, rep(0.5, 12))
  draws <- colSums(weights * matrix(rnorm(14 * 5e4), 14)^2)
  bound <- squared_norm_quantile(diag(weights), 0.95, Inf)
  expect_equal(mean(draws < bound), 0.95, tolerance = 0.01)
})

test_that("regions cover the true subspace at their level, by both methods", {
  set.seed(2)
  truth <- simulate_tucker(c(6, 4), 2, n = 0, signal = 1)
  for (method in c("newton", "sgd")) {
    covered <- replicate(80, {
      data <- simulate_tucker(n = 900, coefficient = truth$coefficient)
      fit <- online_tucker(data$x, data$y, rank = 2, method = method)
      contains(subspace_region(fit, 1, level = 0.6), truth$factors[[1]])
    })
    expect_lt(abs(mean(covered) - 0.6), 3 * sqrt(0.24 / 80))
  }
})

test_that("membership depends only on the span", {
  set.seed(3)
  region <- subspace_region(labelled_stream(rank = 2)$fit, "site")
  basis <- region$basis
  expect_equal(crossprod(basis), diag(2))
  expect_equal(sin(region$angle * pi / 180), region$radius)
  outside <- qr.Q(qr(basis), complete = TRUE)[, 3]
  tilt <- function(sine) cbind(basis[, 1], sqrt(1 - sine^2) * basis[, 2] + sine * outside)
  mixing <- matrix(c(2, 1, 0, -5), 2)
  expect_true(contains(region, tilt(0.99 * region$radius) %*% mixing))
  expect_false(contains(region, tilt(1.01 * region$radius) %*% mixing))
  expect_true(contains(region, basis[5:1, 1]))
  expect_output(print(region), "subspace of site.*degrees")
  expect_refused(contains(region, diag(5)), "at most 2 columns")
  expect_refused(contains(region, basis[, c(1, 1)]), "independent")
  expect_refused(contains(basis, basis), "subspace_region")
})

test_that("a component that noise could give has no region, and a full mode is certain", {
  set.seed(4)
  data <- simulate_tucker(c(8, 7, 2), 2, 1500, signal = 0)
  fit <- online_tucker(data$x, data$y, rank = 2)
  expect_match(subspace_region(fit, 1)$reason, "told from noise")
  expect_true(contains(subspace_region(fit, 3), diag(2)))
  expect_refused(subspace_region(fit, 4), "mode")
  expect_refused(subspace_region(fit), "mode")
})
