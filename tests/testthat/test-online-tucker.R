test_that("each way of holding the past gives the offline estimate", {
  set.seed(1)
  data <- simulate_tucker(c(6, 5, 4), 2, 3000, correlation = 0.7, intercept = 2)
  gap_from_offline <- function(rows, store, ...) {
    part <- take(data, rows)
    fit <- fit_in_batches(part$x, part$y, seq(250, 3000, 250), rank = 2, ...)
    expect_identical(diagnose(fit)$store, store)
    offline <- reference_offline(part$x, part$y, data, sweeps = 12)
    expect_equal(unname(coef(fit, "covariates")), offline$scalars, tolerance = 0.01)
    sqrt(mean(((coef(fit) - offline$coefficient) / entry_map(fit)$std.error)^2))
  }
  expect_lt(gap_from_offline(1:700, "rows"), 0.05)
  expect_lt(gap_from_offline(1:3000, "moments"), 0.02)
  expect_lt(gap_from_offline(1:3000, "linearised", control = tucker_control(memory = 2e5)), 0.2)
})

test_that("at full rank the fit is the linear model, with its standard errors", {
  set.seed(2)
  data <- simulate_tucker(c(3, 3), 3, 1024)
  age <- runif(1024, 20, 80)
  y <- data$y + age / 10
  plain <- lm(y ~ age + t(matrix(data$x, 9)))
  fit <- online_tucker(data$x, y, 3, cbind(age), control = tucker_control(variance = "model"))
  expect_equal(unname(c(coef(fit, "covariates"), coef(fit))), unname(coef(plain)), tolerance = 1e-4)
  errors <- unname(sqrt(diag(vcov(plain))))
  expect_equal(tidy(fit)$std.error, errors, tolerance = 1e-3)
  expect_equal(sigma(fit), sigma(plain), tolerance = 1e-4)
})

test_that("the binomial and poisson families give their maximum likelihood", {
  set.seed(3)
  for (family in list(binomial(), poisson())) {
    data <- simulate_tucker(c(6, 5), 2, 2500, signal = 0.4, family = family, intercept = 0.3)
    fit <- online_tucker(data$x, data$y, 2, family = family)
    offline <- reference_offline(data$x, data$y, data, family, sweeps = 8)
    expect_lt(max(abs(coef(fit) - offline$coefficient) / entry_map(fit)$std.error), 0.3)
    small <- fit_in_batches(
      data$x, data$y, 1:24 * 100,
      rank = 2, family = family, control = no_memory()
    )
    expect_gt(entry_coverage(small, data$coefficient), 0.8)
  }
})

test_that("the ridge does not hold back a strong logistic effect", {
  set.seed(14)
  data <- simulate_tucker(c(5, 4), 1, 2000, signal = 6, family = "binomial")
  offline <- suppressWarnings(reference_offline(data$x, data$y, data, binomial()))$coefficient
  for (rank in list(1, NULL)) {
    fit <- online_tucker(data$x, data$y, rank, family = binomial())
    expect_lt(relative_error(coef(fit), offline), 0.01)
  }
  expect_match(diagnose(online_tucker(data$x, 0 * data$y, family = binomial))$reason, "hardly vary")
})

test_that("separable classes give a finite fit", {
  set.seed(4)
  data <- simulate_tucker(c(4, 3), 1, 400, sigma = 0)
  fit <- online_tucker(data$x, data$y > 0, 1, family = "binomial")
  expect_gt(cor(c(coef(fit)), c(data$coefficient)), 0.98)
})

test_that("random shapes and ranks are recovered exactly from noiseless data", {
  set.seed(5)
  for (trial in 1:8) {
    shape <- random_tucker_shape(lengths = 2:6)
    n <- 12 * tucker_parameters(shape$dim, shape$rank) + 50
    data <- simulate_tucker(shape$dim, shape$rank, n, sigma = 0, intercept = 1)
    fit <- online_tucker(data$x, data$y, shape$rank)
    expect_lt(relative_error(coef(fit), data$coefficient), 1e-6)
  }
})

test_that("however a stream is cut, the fit is the same", {
  set.seed(6)
  settings <- list(
    list(rank = 2), list(rank = NULL), list(rank = 2, control = tucker_control(memory = 2e5)),
    list(rank = 1)
  )
  data <- simulate_tucker(c(6, 5, 4), 2, 1300, correlation = 0.5)
  for (setting in settings) {
    whole <- do.call(online_tucker, c(data[c("x", "y")], setting))
    ends <- c(1:3, sort(sample(4:1200, 12)), 1201:1240)
    cut <- do.call(fit_in_batches, c(data[c("x", "y")], list(ends), setting))
    expect_lt(largest_gap(whole, cut), 1e-4)
    expect_equal(entry_map(cut)$std.error, entry_map(whole)$std.error, tolerance = 1e-4)
  }
})

test_that("threads and instruction sets do not change the result", {
  set.seed(7)
  data <- simulate_tucker(c(13, 9, 5), c(4, 2, 3), 900)
  fit_with <- function(threads) {
    online_tucker(data$x, data$y, c(4, 2, 3), control = tucker_control(threads = threads))
  }
  serial <- coef(fit_with(1))
  for_each_kernel(function() expect_equal(coef(fit_with(2)), serial, tolerance = 1e-8))
})

test_that("shifts and units of x and y do not matter", {
  set.seed(8)
  data <- simulate_tucker(c(5, 4, 3), 2, 1000)
  plain <- entry_map(online_tucker(data$x, data$y, 2))
  expect_same_map <- function(x, y, units) {
    map <- entry_map(online_tucker(x, y, 2))
    expect_equal(map$estimate * units, plain$estimate, tolerance = 1e-5)
    expect_equal(map$std.error * units, plain$std.error, tolerance = 1e-4)
  }
  expect_same_map(data$x + 1e6, data$y - 1e6, 1)
  expect_same_map(data$x * 1e-6, data$y * 1e6, 1e-12)
  expect_same_map(data$x * 1e6, data$y * 1e-6, 1e12)
  expect_same_map(data$x * 10^(-2:2), data$y, 10^(-2:2))
})

test_that("what the data cannot identify has no interval, and the rest is unharmed", {
  set.seed(9)
  data <- simulate_tucker(c(6, 5, 4), 2, 1500)
  data$x[2, , , ] <- 7
  data$x[4, 3, 2, ] <- 0
  y <- drop(c(data$coefficient) %*% matrix(data$x, 120)) + rnorm(1500)
  for (control in list(tucker_control(), no_memory())) {
    map <- entry_map(online_tucker(data$x, y, 2, control = control))
    expect_identical(is.na(map$conf.low), slice.index(map$conf.low, 1) == 2)
    expect_lt(max(abs(map$estimate - data$coefficient) / map$std.error, na.rm = TRUE), 4.5)
  }
})

test_that("degenerate data gives a fit, with no claim that it cannot back", {
  set.seed(10)
  data <- simulate_tucker(c(4, 3, 2), 1, 500)
  constant <- online_tucker(data$x, rep(3, 500))
  expect_equal(unname(c(coef(constant), coef(constant, "covariates"))), c(numeric(24), 3))
  blank <- online_tucker(0 * data$x, data$y, 2)
  expect_equal(c(coef(blank)), numeric(24))
  expect_true(all(is.na(entry_map(blank)$conf.low)))
  for (n in 0:3) {
    early <- online_tucker(data$x[, , , seq_len(n), drop = FALSE], data$y[seq_len(n)], 1)
    expect_true(all(is.finite(coef(early)), is.na(entry_map(early)$conf.low)))
    expect_match(diagnose(early)$reason, "observations")
  }
})

test_that("modes of length one, and a rank above the true one, are fine", {
  set.seed(11)
  for (dim in list(c(5, 1, 4), c(1, 6), c(1, 1))) {
    data <- simulate_tucker(dim, 1, 400)
    fit <- online_tucker(data$x, data$y)
    expect_identical(dim(coef(fit)), as.integer(dim))
    expect_lt(relative_error(coef(fit), data$coefficient), 0.2)
  }
  data <- simulate_tucker(c(6, 5, 4), 1, 1500)
  expect_gt(entry_coverage(online_tucker(data$x, data$y, 2), data$coefficient), 0.85)
})

test_that("a long stream's fit does not grow", {
  set.seed(12)
  data <- simulate_tucker(c(5, 4), 1, 2500, signal = 0.5, family = "poisson")
  for (family in c("gaussian", "poisson")) {
    fit <- longer <- online_tucker(data$x, data$y, 1, family = family)
    for (i in 1:9) longer <- update(longer, data$x, data$y)
    expect_lt(object.size(longer), 1.05 * object.size(fit))
  }
})

test_that("a request that cannot fit in memory is refused at once", {
  entries <- tensor_entries(c(1, 1, 1), c(1e6, 1e6, 1e6))
  expect_refused(online_tucker(entries, 1, 2), "needs .*B of memory")
})

test_that("a forked child gives the same fit", {
  skip_on_os("windows")
  set.seed(13)
  data <- simulate_tucker(c(8, 7, 6), 2, 500)
  here <- coef(online_tucker(data$x, data$y, 2))
  fit_here <- function(i) coef(online_tucker(data$x, data$y, 2))
  forked <- parallel::mclapply(1:2, fit_here, mc.cores = 2)
  expect_equal(forked[[2]], here)
})
