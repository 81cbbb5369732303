test_that("refinement beats the factors, and leaves the data alone", {
  for (pattern in c("scattered", "cross")) {
    case <- scene_case(pattern)
    set.seed(1)
    plain <- tubal_complete(case$x, control = tubal_control(refine = FALSE))
    expect_true(case$fit$refinement$used)
    expect_gt(psnr(case$fit, case$truth), psnr(plain, case$truth) + 1)
    expect_identical(as.array(case$fit)[case$x$index], case$x$values)
    errors <- case$fit$refinement$steps$error
    expect_true(all(diff(errors) < 0))
    expect_equal(case$fit$holdout$error, min(errors), tolerance = 0.02)
  }
})

test_that("refinement does not depend on the units or on the number of threads", {
  set.seed(2)
  x <- hide_at_random(landsat[1:30, 1:36, 1:3], 0.6)
  complete <- function(x, ...) {
    set.seed(3)
    as.array(tubal_complete(x, control = tubal_control(...)))
  }
  usual <- complete(x, threads = 2)
  expect_equal(complete(x, threads = 1), usual, tolerance = 1e-3)
  expect_equal(complete(x * 1e-6) * 1e6, usual, tolerance = 1e-3)
  expect_equal(complete(x + 1e6) - 1e6, usual, tolerance = 1e-3)
})

test_that("refinement is left out when it cannot help, with the reason", {
  set.seed(4)
  noisy <- hide_at_random(simulate_tubal(c(40, 40, 4), rank = 2, noise = 0.2), 0.5)
  expect_match(tubal_complete(noisy)$refinement$reason, "did not gain")
  expect_null(tubal_complete(noisy, rank = 2)$refinement)
  expect_match(tubal_complete(volcano[1:20, 1:20])$refinement$reason, "no entry is missing")
  small <- hide_at_random(landsat[1:10, 1:10, 1], 0.2)
  expect_match(tubal_complete(small)$refinement$reason, "too few")
})

test_that("counts stay above zero", {
  set.seed(5)
  counts <- array(rpois(30 * 40 * 5, 20 * (volcano[1:30, 1:40] > 150)), c(30, 40, 5))
  fit <- tubal_complete(hide_at_random(counts, 0.5))
  expect_true(fit$refinement$used)
  expect_gte(min(as.array(fit)), 0)
})

test_that("every move suits any shape, and changes only the gaps", {
  set.seed(6)
  for (trial in 1:12) {
    dim <- sample(c(1, 2, 3, 5, 9, 17, 34), 3, replace = TRUE)
    view <- as_view(as_observations(hide_at_random(random_array(dim + c(1, 0, 0)), 0.4)), 1:3)
    known <- frame_observations(view, list(centre = 0, scale = 1))
    survey <- list(ordered = runif(3) < 0.7, roughness = runif(3))
    estimate <- place_data(random_array(view$dim), known)$estimate
    for (move in candidate_moves(known, survey)) {
      change <- propose_change(move, estimate, known, trial, 2)
      expect_true(all(is.finite(change)) && all(change[known$at] == 0))
    }
  }
})

test_that("patches fill a repeating texture under each instruction set", {
  set.seed(7)
  truth <- random_array(c(4, 3, 2))[rep(1:4, 10), rep(1:3, 12), ]
  observed <- array(runif(length(truth)) < 0.6, dim(truth))
  move <- patch_move(c(4, 4, 2), dim(truth), c(TRUE, TRUE, FALSE))
  fill <- function() {
    estimate <- truth * observed
    for (turn in 1:4) {
      estimate <- estimate + propose_change(move, estimate, list(observed = observed), turn, 2)
    }
    estimate
  }
  for_each_kernel(function() expect_lt(relative_error(fill(), truth), 0.05))
})

test_that("the smooth move solves its least-squares problem", {
  set.seed(8)
  x <- random_array(c(7, 6, 1))
  observed <- array(runif(42) < 0.5, dim(x))
  move <- list(
    kind = "reweighting", axes = 1:3, terms = c(0.05, 1, 1), low_rank = FALSE, power = 1,
    offset = 0.1, rounds = 3, steps = 40
  )
  second <- function(size) crossprod(diff(diag(size)))
  laplacian <- 0.05 * diag(42) + diag(6) %x% second(7) + second(6) %x% diag(7)
  penalty <- laplacian + laplacian %*% laplacian
  expected <- -solve(penalty[!observed, !observed], penalty[!observed, observed] %*% x[observed])
  for_each_kernel(function() {
    filled <- x + run_move(move, x, observed, 1)
    expect_equal(filled[!observed], c(expected), tolerance = 1e-3)
  })
})

test_that("step lengths are fitted apart inside and outside the cross", {
  set.seed(9)
  directions <- matrix(rnorm(800), 400)
  held <- list(outside = rep(c(FALSE, TRUE), 200), weights = rep(1 / 400, 400))
  residuals <- ifelse(held$outside, directions %*% c(1.5, 0.25), 0.5 * directions[, 1])
  expect_equal(step_lengths(directions, residuals, held), cbind(c(0.5, 0), c(1.5, 0.25)))
  expect_equal(step_lengths(directions, -residuals, held), matrix(0, 2, 2))
})
