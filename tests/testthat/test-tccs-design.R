test_that("a plan draws each arm of the cross at its own rate, and each entry once", {
  set.seed(1)
  plan <- tccs_design(c(80, 60, 30), slices = c(0.25, 0.5), prob = c(0.2, 0.6))
  expect_length(plan$rows, 20)
  expect_length(plan$cols, 30)
  expect_equal(anyDuplicated(plan$index), 0)
  seen <- replace(array(FALSE, plan$dim), plan$index, TRUE)
  expect_false(any(seen[-plan$rows, -plan$cols, ]))
  expect_equal(mean(seen[plan$rows, -plan$cols, ]), 0.2, tolerance = 0.05)
  expect_equal(mean(seen[-plan$rows, plan$cols, ]), 0.6, tolerance = 0.02)
  expect_equal(mean(seen[plan$rows, plan$cols, ]), 1 - 0.8 * 0.4, tolerance = 0.02)
  expect_output(print(plan), "20 of 80 horizontal and 30 of 60 lateral")
})

test_that("plans follow the seed and the overall rate, at any order", {
  for (dim in list(c(200, 150), c(40, 30, 20), c(20, 20, 8, 6))) {
    plan <- withr::with_seed(2, tccs_design(dim, 0.3, rate = 0.25))
    expect_identical(plan, withr::with_seed(2, tccs_design(dim, 0.3, rate = 0.25)))
    expect_equal(nrow(plan$index) / prod(dim), 0.25, tolerance = 0.04)
  }
})

test_that("Bernoulli and t-CUR sampling are the two ends", {
  set.seed(3)
  x <- random_array(c(30, 40, 10))
  expect_equal(mean(!is.na(as.array(tccs_sample(x, 1, rate = 0.3)))), 0.3, tolerance = 0.05)
  whole <- as.array(tccs_sample(x, rows = c(2, 5, 5), cols = 7, prob = 1))
  expect_identical(whole, replace(x, !slice.index(x, 1) %in% c(2, 5) & slice.index(x, 2) != 7, NA))
})

test_that("a suggested plan recovers its rank, and a thin one warns", {
  set.seed(4)
  x <- simulate_tubal(c(90, 70, 6), 3)
  for (plan in list(tccs_design(dim(x), rank = 3), tccs_design(dim(x), rank = 3, rate = 0.25))) {
    expect_recovered(tubal_complete(tccs_observe(plan, function(index) x[index]), 3), x)
  }
  expect_warning(tccs_design(dim(x), rank = 3, rate = 0.05), "thin", class = "lowtensor_warning")
})

test_that("observations keep zeros and dimnames, and leave out failed measurements", {
  x <- array(0:23, c(4, 3, 2), list(site = letters[1:4], day = NULL, band = c("u", "v")))
  x[1, 2, 1] <- NA
  observed <- tccs_sample(x, rows = c("a", "c"), cols = c(TRUE, FALSE, FALSE), prob = 1)
  expect_equal(nobs(observed), 15)
  expect_identical(dim(observed), dim(x))
  expect_identical(dimnames(observed), dimnames(x))
  expect_equal(as.array(observed)[, 1, ], x[, 1, ])
  expect_named(as.data.frame(observed), c("site", "day", "band", "value"))
  expect_output(print(observed), "site x day x band")
})

test_that("bad plans and values are refused by name", {
  expect_refused(tccs_design(10, 0.5, 0.5), "dim")
  expect_refused(tccs_design(c(10, 10), 0.5), "prob")
  expect_refused(tccs_design(c(10, 10), prob = 0.5), "slices")
  expect_refused(tccs_design(c(10, 10), 0.5, 0.5, rate = 0.2), "not both")
  expect_refused(tccs_design(c(10, 10), 0.1, rate = 0.5), "at most 0.19")
  expect_refused(tccs_design(c(10, 10), 11, 0.5), "slices")
  expect_refused(tccs_design(c(10, 10), 0.5, 0.5, rows = 1, cols = 1), "all three")
  expect_refused(tccs_design(c(10, 10), rows = 11, cols = 1, prob = 1), "rows")
  expect_refused(tccs_design(c(1e5, 1e5, 1e3), 0.5, 0.5), "memory")
  expect_refused(tccs_sample(volcano, rows = "north", cols = 1, prob = 1), "north")
  plan <- tccs_design(c(4, 4), 1, 1)
  expect_refused(tccs_observe(list(), 1), "plan")
  expect_refused(tccs_observe(plan, 1:3), "16 numbers")
  expect_refused(tccs_observe(plan, c(1:15, Inf)), "Inf")
  expect_refused(tccs_observe(plan, 1:16, list(1:3, 1:4)), "dimnames")
  expect_refused(tubal_complete(plan), "tccs_observe")
})

test_that("edited observations are sorted, or refused if they cannot be right", {
  set.seed(5)
  observed <- tccs_sample(volcano, 0.3, 0.5)
  shuffled <- subset_observations(observed, sample(nobs(observed)))
  expect_identical(as_observations(shuffled), observed)
  expect_refused(tubal_complete(subset_observations(observed, c(1:9, 4))), "more than once")
  observed$index[3, 1] <- 99L
  expect_refused(tubal_complete(observed), "damaged")
})
