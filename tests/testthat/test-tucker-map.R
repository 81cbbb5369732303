test_that("the variance of every entry is that of the delta method", {
  set.seed(1)
  for (trial in 1:15) {
    shape <- random_tucker_shape(lengths = 1:6)
    point <- simulate_tucker(shape$dim, shape$rank, n = 0)
    jacobian <- reference_jacobian(point$core, point$factors)
    covariance <- crossprod(random_array(rep(ncol(jacobian), 2)))
    expected <- rowSums((jacobian %*% covariance) * jacobian)
    expect_equal(c(core_entry_variances(point, covariance, 2L)), expected)
    expect_equal(core_form_variances(covariance, t(jacobian), 2L), expected)
  }
  expect_refused(call_core(core_entry_variances(point, diag(1), 1L)), "damaged")
  expect_refused(call_core(core_form_variances(diag(1), t(jacobian), 1L)), "damaged")
})

test_that("large maps agree with forms, on one thread or two", {
  set.seed(2)
  point <- simulate_tucker(c(30, 41, 35), c(2, 1, 2), n = 0)
  point$scalars <- numeric()
  covariance <- crossprod(random_array(rep(4 + sum(lengths(point$factors)), 2)))
  variances <- core_entry_variances(point, covariance, 2L)
  expect_identical(variances, core_entry_variances(point, covariance, 1L))
  index <- arrayInd(sample(length(variances), 500), dim(variances))
  forms <- check_forms(index, dim(variances), NULL)
  reading <- read_forms(c(point, list(covariance = covariance, df = Inf, n = 1)), forms)
  expect_equal(reading$variance, variances[index])
})

test_that("a map is labelled, and its adjusted intervals agree with its tests", {
  set.seed(3)
  fit <- labelled_stream(n = 200, rank = 2)$fit
  plain <- entry_map(fit, level = 0.9)
  expect_named(plain, c("estimate", "std.error", "conf.low", "conf.high", "p.value"))
  for (values in plain) expect_equal(dimnames(values), fit$dimnames)
  expect_equal(plain$estimate, coef(fit))
  for (adjust in p.adjust.methods) {
    map <- entry_map(fit, level = 0.9, adjust = adjust)
    expect_equal(c(map$p.value), p.adjust(c(plain$p.value), adjust))
    if (!adjust %in% c("holm", "hochberg", "hommel")) {
      expect_equal(map$p.value <= 0.1, map$conf.low * map$conf.high > 0)
    }
  }
  expect_output(print(plain), "of 60 at the 10% level, unadjusted")
  expect_equal(tidy(plain)[7, c("site", "gas", "lag")], list("b", "B", 1), ignore_attr = TRUE)
  expect_refused(entry_map(fit, adjust = "tukey"), "adjust")
  withr::local_options(lowtensor.max_memory = 2000)
  expect_refused(entry_map(fit), "memory")
})
