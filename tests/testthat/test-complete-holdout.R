hold_out <- function(x, ...) {
  view <- as_view(as_observations(x), seq_along(dim(x)))
  holdout <- draw_holdout(view, survey_view(view), ...)
  holdout$mask <- replace(array(FALSE, view$dim), holdout$index, TRUE)
  holdout
}

test_that("a hold-out and its training part split the observations", {
  set.seed(1)
  x <- with_gaps(random_array(c(30, 20, 10)))
  holdout <- hold_out(x, 0.25)
  expect_identical(holdout$kind, "scattered")
  expect_identical(replace(as.array(holdout$train), holdout$index, holdout$values), x)
  expect_false(any(holdout$mask[holdout$train$index]))
  expect_equal(sum(holdout$mask) / sum(!is.na(x)), 0.25, tolerance = 0.01)
  expect_equal(holdout_error(holdout, holdout$values + 3), 3)
})

test_that("a cross gives up slices, and its parts are weighted as the gaps are", {
  set.seed(2)
  observed <- tccs_sample(random_array(c(50, 50, 6)), 0.4, 0.6)
  x <- as.array(observed)
  holdout <- hold_out(x)
  expect_identical(holdout$kind, "cross")
  expect_length(holdout$train$rows, 16)
  expect_false(any(outside_cross(holdout$train, holdout$train$index)))
  expect_identical(holdout$outside, outside_cross(holdout$train, holdout$index))
  expect_equal(sum(holdout$weights[holdout$outside]), 30 * 30 * 6 / sum(is.na(x)))
})

test_that("runs are held out as runs, and whole tubes as tubes", {
  set.seed(3)
  x <- random_array(c(20, 200, 6))
  tubes <- replace(x, stats::runif(20 * 200) < 0.3, NA)
  expect_setequal(rowSums(hold_out(tubes)$mask, dims = 2), c(0, 6))
  for (gap in 1:150) x[sample(20, 1), sample(180, 1) + 0:19, sample(6, 1)] <- NA
  holdout <- hold_out(x)
  expect_identical(holdout$kind, "runs")
  expect_gt(sum(holdout$mask[, -1, ] & holdout$mask[, -200, ]) / sum(holdout$mask), 0.8)
})

test_that("no slice loses its last observation", {
  set.seed(4)
  x <- with_gaps(random_array(c(300, 10, 1)), 0.85)
  train <- as.array(hold_out(x, 0.4)$train)
  expect_identical(rowSums(!is.na(train)) > 0, rowSums(!is.na(x)) > 0)
})

test_that("a cross is found where there is one, and only there", {
  set.seed(5)
  found <- function(x, ...) as_view(as_observations(x), 1:2, ...)[c("rows", "cols")]
  for (share in c(0.1, 0.5, 0.9, 0.97)) {
    expect_identical(found(with_gaps(matrix(1, 100, 80), share)), whole_cross(c(100, 80)))
  }
  observed <- tccs_sample(matrix(1, 100, 80), c(0.2, 0.4), 0.4)
  cross <- unclass(observed)[c("rows", "cols")]
  expect_identical(found(as.array(observed)), cross)
  expect_identical(found(as.array(observed), rows = cross$rows), cross)
})

test_that("a view's positions map to the array's and back", {
  dim <- c(3L, 4L, 2L, 5L)
  x <- array(seq_len(prod(dim)), dim)
  index <- arrayInd(x, dim)
  for (tube in list(NULL, c(1, 3), c(4, 2))) {
    axes <- as.integer(tube_axes(tube, dim))
    at <- view_index(index, dim, axes)
    expect_equal(array(aperm(x, axes), view_dim(dim, axes))[at], as.vector(x))
    expect_equal(array_index(at, dim, axes), index)
  }
})
