test_that("a t-CUR decomposition is exact when its intersection has the full rank", {
  set.seed(1)
  for (depth in c(1, 4, 5)) {
    x <- simulate_tubal(c(70, 60, depth), rank = 2)
    parts <- tubal_cur(x, rows = c(9, 2, 2, 30), cols = 1:4)
    expect_identical(parts$U, x[c(2, 9, 30), 1:4, , drop = FALSE])
    expect_equal(as.array(parts), x)
    expect_equal(as.array(tubal_cur(x)), x)
    expect_gt(relative_error(as.array(tubal_cur(x, 1, 1:4)), x), 0.1)
  }
  z <- circulant_product(random_array(c(8, 2, 4), TRUE), random_array(c(2, 7, 4), TRUE))
  expect_equal(as.array(tubal_cur(z, 1:3, 2:5)), z)
  expect_output(print(parts), "U: +3 x 4 x 5")
})

test_that("cutting the intersection to the rank steadies noisy data", {
  set.seed(2)
  x <- simulate_tubal(c(60, 50, 4), rank = 2)
  parts <- tubal_cur(x + 0.01 * random_array(dim(x)), rank = 2)
  expect_equal(length(parts$rows), tccs_bounds(dim(x), 2)$rows[2])
  expect_lt(relative_error(as.array(parts), x), 0.01)
  expect_refused(tubal_cur(x, 1:2, 1:5, rank = 3), "at most 2")
  expect_refused(tubal_cur(x, 61, 1), "`rows`")
})

test_that("the bounds are the theorems' formulas", {
  bounds <- tccs_bounds(c(700, 500, 3), c(4, 1, 1), coherence = 1.5, condition = 2, beta = 1.25)
  logs <- log(700 * 3 + 500 * 3)^2
  slices <- ceiling(3200 * 1.25 * 1.5 * 4 * 2^2 * logs)
  expect_equal(bounds$rows[1:3], c(slices, ceiling(2 * 1.25 * 1.5 * 4 * log(700 * 6)), 700))
  expect_equal(bounds$prob_rows[1], 1600 * (slices + 500) * 1.5 * 4 * 2^2 * logs / (slices * 500))
  expect_equal(bounds$prob_cols[3], 256 * 1.25 * 1200 * 1.5 * 4 * logs / (700 * 500))
  expect_equal(bounds$guarantee[2:3], 1 - c(700^-1.25 + 500^-1.25, 3 * log(3600) / 3600^3))
  expect_identical(bounds$feasible, c(FALSE, TRUE, FALSE, TRUE))

  set.seed(3)
  plan <- tccs_design(c(700, 500, 3), rank = 4)
  expect_equal(bounds$rate[4], nrow(plan$index) / prod(plan$dim), tolerance = 0.02)
  expect_refused(tccs_bounds(c(5, 5, 5), 6), "at most 5")
})
