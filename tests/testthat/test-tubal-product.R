test_that("the product and the transpose follow the block-circulant definitions", {
  set.seed(1)
  for_each_kernel(function() {
    for (depth in c(1, 2, 3, 8, 17, 18, 33, 40)) {
      sides <- sample(11, 3, replace = TRUE)
      x <- random_array(c(sides[1:2], depth), complex = runif(1) < 0.4)
      y <- random_array(c(sides[2:3], depth), complex = runif(1) < 0.4)
      expect_equal(tubal_product(x, y), circulant_product(x, y), tolerance = 1e-12)
      expect_equal(block_circulant(tubal_transpose(x)), Conj(t(block_circulant(x))))
      expect_equal(tubal_product(tubal_identity(sides[1], depth), x), x)
    }
  })
})

test_that("large, thin and threaded products equal R's", {
  set.seed(2)
  withr::local_options(lowtensor.threads = 2)
  shapes <- list(c(131, 300, 67), c(700, 200, 3), c(5, 90, 1100), c(1, 600, 1), c(97, 1, 50))
  for_each_kernel(function() {
    for (sides in shapes) {
      x <- random_array(sides[1:2])
      y <- random_array(sides[2:3])
      expect_equal(c(tubal_product(x, y)), c(x %*% y), tolerance = 1e-12)
    }
  })
})

test_that("long tubes are convolved", {
  set.seed(3)
  for (depth in c(263, 600, 1001)) {
    x <- random_array(c(3, 3, depth))
    y <- random_array(c(3, 2, depth))
    expected <- Map(`%*%`, fourier_slices(x), fourier_slices(y))
    expect_equal(fourier_slices(tubal_product(x, y)), expected, tolerance = 1e-12)
  }
})

test_that("products chain, take integers and keep dimnames", {
  x <- array(1:12, c(2, 3, 2), list(site = c("a", "b"), NULL, time = c("am", "pm")))
  y <- array(1:6, c(3, 1, 2), list(NULL, unit = "u", NULL))
  product <- tubal_product(x, y)
  expect_equal(dimnames(product), list(site = c("a", "b"), unit = "u", time = c("am", "pm")))
  expect_equal(unname(product), circulant_product(x, y))
  expect_equal(tubal_product(x, tubal_identity(3, 2), y), product)
  expect_equal(tubal_transpose(tubal_transpose(x)), x)
})

test_that("bad operands are named", {
  x <- array(1, c(2, 3, 4))
  expect_refused(tubal_product(x, x), "3 rows and tubes of length 4, but `y` is 2 x 3 x 4")
  expect_refused(tubal_product(replace(x, 8, NA), x), "x[2, 1, 2] is NA", fixed = TRUE)
  expect_refused(tubal_product(x, 1:3), "`y` must be a matrix or an array of order 3")
  expect_refused(tubal_product(x, x, treads = 2), "Unknown argument: `treads`")
  expect_refused(tubal_identity(1e6, 1e6), "needs 8 EB")
  expect_refused(tubal_product(matrix(1, 2e6, 1), matrix(1, 1, 2e6)), "needs 64 TB")
})
