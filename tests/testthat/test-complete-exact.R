test_that("both solvers recover noiseless arrays, for odd, even and unit tubes", {
  set.seed(1)
  for (depth in c(1, 2, 5, 6, 20)) {
    x <- simulate_tubal(c(70, 61, depth), 2)
    observed <- tccs_sample(x, 0.4, 0.7)
    for (method in c("factor", "itcurtc")) {
      fit <- expect_silent(tubal_complete(observed, 2, method))
      expect_recovered(fit, x)
      expect_true(fit$converged)
    }
  }
})

test_that("random shapes and masks give back the array and its true rank", {
  set.seed(2)
  for (case in 1:12) {
    rank <- sample(4, 1)
    x <- simulate_tubal(c(sample(45:75, 2), sample(3:9, 1)), rank)
    observed <- sample_for_rank(x, rank, 3.5, sample(c(0.45, 0.6, 1), 1))
    fit <- tubal_complete(if (case %% 2 == 0) observed else as.array(observed))
    expect_recovered(fit, x)
    expect_identical(fit$rank, rank)
    expect_identical(fit[c("rows", "cols")], unclass(observed)[c("rows", "cols")])
  }
})

test_that("1.6 observations for each degree of freedom are enough", {
  set.seed(3)
  x <- simulate_tubal(c(50, 50, 16), 3)
  expect_recovered(tubal_complete(sample_for_rank(x, 3, 1.6, 0.25), 3), x)
})

test_that("a rank above the true one is pruned", {
  set.seed(4)
  x <- simulate_tubal(c(60, 50, 6), 2)
  fit <- tubal_complete(tccs_sample(x, 0.35, 0.6), 5)
  expect_recovered(fit, x)
  expect_identical(fit$rank, 2L)
})

test_that("ill-conditioned, positive and smooth arrays are recovered", {
  set.seed(5)
  right <- random_array(c(3, 120, 6))
  left <- random_array(c(130, 3, 6))
  arrays <- list(
    tubal_product(left * rep(c(1, 0.05, 0.002), each = 130), right),
    tubal_product(abs(left), abs(right)),
    outer(outer(sin(1:130 / 9), cos(1:120 / 7)), 1:6) + outer(outer(1:130, 1:120) / 4e3, cos(1:6))
  )
  for (x in arrays) expect_recovered(tubal_complete(tccs_sample(x, 0.3, 0.5), 3), x)
})

test_that("a sparse table is recovered without its array", {
  set.seed(6)
  dim <- c(1500L, 1500L, 2L)
  truth <- new_model(
    dim, new_transform("fft", 2),
    left = 2 + random_array(c(1500, 1, 2)) / 2, right = sign(random_array(c(1500, 1, 2)))
  )
  observed <- tccs_observe(tccs_design(dim, 1, rate = 0.012), function(at) model_values(truth, at))
  withr::local_options(lowtensor.max_memory = 2e7)
  fit <- tubal_complete(observed, 1)
  at <- vapply(dim, sample.int, integer(500), size = 500, replace = TRUE)
  expect_lt(relative_error(predict(fit, at), model_values(truth, at)), 1e-5)
  expect_refused(as.array(fit), "needs 72 MB")
})

test_that("slices with too few observations are reported", {
  set.seed(7)
  x <- with_gaps(simulate_tubal(c(40, 40, 4), 2))
  x[1, -(1:2), ] <- NA
  expect_warning(tubal_complete(x, 2), "1 slice has fewer", class = "lowtensor_warning")
})

test_that("with nothing missing, the solver shrinks the singular values of each Fourier slice", {
  set.seed(8)
  for (depth in c(1, 4, 5)) {
    x <- with_noise(simulate_tubal(c(16, 25, depth), 2))
    view <- as_view(as_observations(x), 1:3)
    model <- new_model(dim(x), new_transform("fft", depth), penalty = 0.3)
    run <- run_factor_solver(model, view, 1, 1, free_offset = FALSE, iterations = 99, tolerance = 0)
    expected <- reference_shrink(x, 0.3 * (4 + 5) * sqrt(depth))
    expect_equal(model_array(run$model), expected, tolerance = 1e-5)
    expect_equal(model_values(run$model, view$index), as.vector(expected), tolerance = 1e-5)
  }
})

test_that("threads and instruction sets change only the rounding", {
  set.seed(9)
  observed <- tccs_sample(with_noise(simulate_tubal(c(70, 45, 7), 3)), 0.4, 0.6)
  fit_with <- function(threads) {
    fitted(withr::with_seed(1, complete_unrefined(observed, 3, threads = threads)))
  }
  expected <- fit_with(1)
  for_each_kernel(function() expect_equal(fit_with(2), expected, tolerance = 1e-6))
})
