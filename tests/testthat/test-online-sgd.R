sgd_fit <- function(data, rank = 2, ...) {
  online_tucker(data$x, data$y, rank = rank, method = "sgd", ...)
}

test_that("it follows the paper's Algorithm 3 step by step", {
  set.seed(1)
  for (trial in 1:6) {
    shape <- random_tucker_shape(lengths = 4:5)
    dim <- shape$dim
    data <- simulate_tucker(dim, shape$rank, 330, signal = 0.7)
    flat <- matrix(data$x, prod(dim))
    flat <- flat / sqrt(mean(flat[, 1:300]^2))
    forms <- list(replace(array(0, dim), 1, 1), random_array(dim))
    control <- tucker_control(variance = "paper", step_size = 0.05, start = 300, warmup = 5)
    first <- list(x = array(flat[, 1:300], c(dim, 300)), y = data$y[1:300])
    fit <- sgd_fit(first, shape$rank, intercept = FALSE, track = forms, control = control)

    start <- fit$state$sums$iterate
    spectral <- tucker_decompose(array(flat[, 1:300] %*% first$y / 300, dim), shape$rank)
    expect_equal(expand_tucker(start), as.array(spectral), tolerance = 1e-3)
    state <- reference_sgd_start(start$core, start$factors, forms)
    for (i in 301:330) {
      fit <- update(fit, array(flat[, i], dim), data$y[i])
      state <- reference_sgd(state, array(flat[, i], dim), data$y[i], 0.05, warmup = 5)
      if (i %% 6 != 0) next
      expect_equal(fit$state$sums$iterate, state[c("core", "factors")])
      found <- tidy(linear_forms(fit, forms))
      expect_equal(found$estimate, state$estimate)
      expect_equal(found$std.error, state$std_error)
    }
    expect_equal(tail(fit_history(fit)$std.error, 2), state$std_error)
    expect_equal(tidy(linear_forms(fit, rep(1, length(dim))))$std.error, state$std_error[1])
    weights <- state$sigma2 / 30 / state$lambda[[1]]^2
    bound <- dim[1] * sum(weights) + qnorm(0.95) * sqrt(2 * dim[1] * sum(weights^2))
    expect_equal(subspace_region(fit, 1)$radius^2, min(bound, shape$rank[1]))
  }
})

test_that("by default the variance is that of the projection on the tangent space", {
  set.seed(2)
  fit <- sgd_fit(simulate_tucker(c(5, 4, 3), 2, 1500))
  state <- inference_state(fit)
  parts <- svd(reference_jacobian(state$core, state$factors), nu = 20)
  ratio <- c(entry_map(fit)$std.error^2) / rowSums(parts$u^2)
  expect_equal(ratio, rep(mean(ratio), 60))
  expect_equal(mean(ratio) * state$n, sigma(fit)^2, tolerance = 0.2)
})

test_that("intervals cover entries and the intercept", {
  set.seed(3)
  covered <- replicate(60, {
    data <- simulate_tucker(c(5, 4, 3), 1, 800, intercept = 3)
    data$x <- data$x + 2
    table <- tidy(sgd_fit(data, 1))
    truth <- c(3 - 2 * sum(data$coefficient), data$coefficient)
    table$conf.low <= truth & truth <= table$conf.high
  })
  expect_equal(mean(covered[-1, ]), 0.95, tolerance = 0.025)
  expect_gt(mean(covered[1, ]), 0.85)
})

test_that("units, cuts, saving and the instruction set change nothing", {
  set.seed(4)
  data <- simulate_tucker(c(5, 3, 3), 2, 1200)
  expected <- entry_map(sgd_fit(data))
  for (scale in c(1e-6, 1e6)) {
    moved <- entry_map(sgd_fit(list(x = (data$x + 1e6) * scale, y = (data$y - 1e6) / scale)))
    expect_equal(moved$conf.low * scale^2, expected$conf.low, tolerance = 1e-5)
  }
  pieces <- split(1:1200, cut(1:1200, c(0, 1, 2, sort(sample(3:1199, 6)), 1200)))
  fit <- sgd_fit(list(x = data$x[, , , 1, drop = FALSE], y = data$y[1]))
  for (piece in pieces[-1]) {
    expect_true(all(is.finite(coef(fit))))
    fit <- update(unserialize(serialize(fit, NULL)), data$x[, , , piece], data$y[piece])
  }
  expect_equal(entry_map(fit), expected)
  expect_equal(entry_map(drop_observations(fit)), expected)
  for_each_kernel(function() expect_equal(entry_map(sgd_fit(data)), expected))
})

test_that("covariates that are not isotropic are refused, and other isotropic ones are not", {
  set.seed(5)
  data <- simulate_tucker(c(6, 5, 4), 2, 900)
  with_x <- function(x, ...) sgd_fit(list(x = array(x, dim(data$x)), y = data$y), ...)
  correlated <- simulate_tucker(c(6, 5, 4), 2, 900, correlation = 0.15)$x
  expect_refused(with_x(correlated), "mode 1 have correlation 0.1.*newton")
  expect_refused(with_x(data$x * c(1, 1, 1, 1, 1, 2)), "standard deviations")
  expect_refused(with_x(data$x + rep(rnorm(900, sd = 0.12), each = 120)), "correlat")
  expect_refused(with_x(data$x + 1, intercept = FALSE), "mean zero")
  expect_refused(with_x(0), "does not vary")
  repeated <- data$x[, , , c(1:20, 20:899)]
  for (x in list(rbinom(108000, 1, 0.1), rt(108000, 5), runif(108000), repeated)) {
    expect_equal(glance(with_x(x))$status, "ready")
  }
})

test_that("divergence and what the method cannot do point to the default", {
  set.seed(6)
  data <- simulate_tucker(c(5, 4, 3), 2, 900)
  expect_refused(sgd_fit(data, control = tucker_control(step_size = 50)), "diverged.*newton")
  expect_refused(sgd_fit(data, NULL), "needs a `rank`.*newton")
  expect_refused(sgd_fit(data, covariates = cbind(a = data$y)), "covariates.*newton")
  expect_refused(sgd_fit(data, cluster = rep(1:90, each = 10)), "cluster.*newton")
  expect_refused(sgd_fit(list(x = data$x, y = data$y > 0), family = binomial()), "gaussian")
  entries <- tensor_entries(arrayInd(1:60, 5:3), 5:3)
  expect_refused(sgd_fit(list(x = entries, y = data$y[1:60])), "whole arrays")
  expect_equal(max(abs(coef(sgd_fit(list(x = data$x, y = rep(2, 900)))))), 0)
})

test_that("a damaged state is refused", {
  set.seed(7)
  data <- simulate_tucker(c(5, 4, 3), 2, 700)
  fit <- sgd_fit(data, track = c(1, 1, 1), control = tucker_control(variance = "paper"))
  paths <- list(
    "sum", "x_mean", "steps", c("isotropy", "squares"), c("iterate", "core"),
    c("iterate", "factors"), c("paper", "bases"), c("paper", "form_squares"),
    c("paper", "strengths")
  )
  for (path in paths) {
    damaged <- fit
    damaged$state$sums[[path]] <- damaged$state$sums[[path]][-1]
    expect_refused(update(damaged, data$x[, , , 1], 0))
  }
})
