test_that("automatic rank finds each mode's rank, with or without noise", {
  set.seed(1)
  for (rank in list(c(1, 1, 1), c(3, 2, 2), c(1, 3, 3))) {
    for (sigma in 0:1) {
      data <- simulate_tucker(c(7, 6, 5), rank, 1500, sigma = sigma)
      expect_equal(online_tucker(data$x, data$y)$rank, rank)
    }
  }
})

test_that("the rank rises as evidence grows, and intervals allow for a weak component", {
  set.seed(2)
  truth <- diag(c(2, 0.15, 0, 0, 0, 0))
  data <- simulate_tucker(n = 400, coefficient = truth)
  fit <- online_tucker(data$x, data$y)
  expect_equal(fit$rank, c(1, 1))
  expect_identical(dim(inference_state(fit)$guard$core), c(2L, 2L))
  later <- simulate_tucker(n = 5000, coefficient = truth)
  expect_equal(update(fit, later$x, later$y)$rank, c(2, 2))
})

test_that("with no room for rows, a search finds the rank and reaches intervals", {
  set.seed(3)
  data <- simulate_tucker(c(12, 11, 10), c(2, 3, 2), 7000)
  early <- fit_in_batches(data$x[, , , 1:200], data$y[1:200], 100, control = no_memory())
  expect_identical(diagnose(early)$status, "searching")
  expect_match(attr(confint(early), "reason"), "no room")
  fit <- fit_in_batches(data$x, data$y, 1:69 * 100, control = no_memory())
  expect_equal(fit$rank, c(2, 3, 2))
  expect_gt(diagnose(fit)$discarded, 0)
  expect_gt(entry_coverage(fit, data$coefficient), 0.9)
})

test_that("a linearised fit starts again when the coefficient changes altogether", {
  set.seed(4)
  first <- simulate_tucker(c(6, 5), 1, 1000)
  fit <- online_tucker(first$x, first$y, 1, control = no_memory())
  second <- simulate_tucker(c(6, 5), 1, 4000, signal = 6)
  fit <- update(fit, second$x, second$y)
  expect_gt(diagnose(fit)$discarded, 1000)
  expect_lt(relative_error(coef(fit), second$coefficient), 0.05)
})

test_that("the penalty is the sum of squared entries times their variances", {
  set.seed(5)
  model <- c(simulate_tucker(c(5, 4, 3), c(3, 2, 2), 0)[c("core", "factors")], list(scalars = 1))
  roots <- lapply(5:3, function(p) t(chol(crossprod(matrix(rnorm(2 * p^2), 2 * p)))))
  variances <- Reduce(outer, lapply(roots, function(root) rowSums(root^2)))
  tensor <- reference_expand(model$core, model$factors)
  penalty <- penalty_of(model, list(frame = list(roots = roots)))
  expect_equal(penalty$size, sum(variances * tensor^2))
  block <- list(kind = "dense", x = variances * tensor, items = 1L, y = 1, scalars = matrix(0))
  frame <- list(scalar_shift = 0, scalar_scale = 1, offset = 0)
  pass <- core_add_rows(list(score = 0), list(block), model, frame, "gaussian", list(), 1L)
  expect_equal(penalty$score, pass$sums$score / pass$residual)
})

test_that("a diagnosis points at a wrong rank, correlated errors and drift", {
  set.seed(6)
  data <- simulate_tucker(c(6, 5, 4), 2, 2000)
  sound <- diagnose(online_tucker(data$x, data$y, 2))
  expect_length(sound$advice, 0)
  expect_equal(sound$error, 1, tolerance = 0.1)
  expect_output(print(sound), "Status: +ready.*moments.*Drift")
  advice <- function(y, rank = 2, ...) diagnose(online_tucker(data$x, y, rank, ...))$advice
  expect_match(advice(data$y, 1), "higher rank")
  expect_match(advice(data$y, 1, control = no_memory()), "higher rank")
  expect_match(advice(data$y, 3), "too high")
  expect_match(advice(data$y + c(arima.sim(list(ar = 0.7), 2000))), "cluster", all = FALSE)
  expect_match(advice(data$y * rep(c(1, 1.4), c(1400, 600))), "disagree")
})

test_that("a search that settles within a call loses none of that call's observations", {
  set.seed(7)
  data <- simulate_tucker(c(12, 11, 10), 2, 4000)
  fit <- fit_in_batches(data$x, data$y, 100, rank = 2, control = no_memory())
  expect_equal(diagnose(fit)$discarded, 100)
  expect_lt(sqrt(mean((coef(fit) - coef(online_tucker(data$x, data$y, 2)))^2)), 0.002)
})

test_that("a linearised fit finds a component that was too weak to see when it settled", {
  set.seed(8)
  truth <- array(0, c(8, 8, 8))
  truth[cbind(1:2, 1:2, 1:2)] <- c(2, 0.15)
  data <- simulate_tucker(n = 8000, coefficient = truth)
  fit <- fit_in_batches(data$x, data$y, 1:15 * 500, rank = 2, control = no_memory())
  for (lap in 1:4) fit <- update(fit, data$x, c(c(truth) %*% matrix(data$x, 512)) + rnorm(8000))
  expect_equal(coef(fit)[2, 2, 2], 0.15, tolerance = 0.2)
  expect_gt(entry_coverage(fit, truth), 0.85)
})

test_that("one pass widens intervals only where the rank is a poor approximation", {
  set.seed(1)
  allowance <- function(strengths, rank) {
    data <- simulate_tucker(n = 8000, coefficient = diag(c(strengths, numeric(3))))
    fit <- online_tucker(data$x[, , 1:200], data$y[1:200], rank, control = no_memory())
    for (rows in split(201:8000, 201:8000 %/% 200)) {
      fit <- update(fit, data$x[, , rows], data$y[rows])
    }
    one_pass_allowance(fit, fit$state$points$main)
  }
  expect_equal(allowance(c(1, 0, 0), 1), 1)
  expect_lt(allowance(c(1, 0, 0), 2), 1.25)
  expect_gt(allowance(c(1, 0.8, 0.6), 1), 2)
})
