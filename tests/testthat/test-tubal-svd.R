expect_orthonormal <- function(u) {
  gram <- tubal_product(tubal_transpose(u), u)
  expect_lt(max(Mod(gram - tubal_identity(ncol(u), dim(u)[3]))), 1e-12)
}

rebuild <- function(parts) tubal_product(parts$u, parts$s, tubal_transpose(parts$v))

slice_values <- function(x) {
  matrix(sapply(fourier_slices(x), function(slice) svd(slice)$d), ncol = dim(x)[3])
}

test_that("full and compact t-SVDs are exact, real and orthogonal at every rank", {
  set.seed(1)
  for (depth in c(1, 2, 4, 5, 6)) {
    for (complex in c(FALSE, TRUE)) {
      sides <- sample(2:9, 2)
      rank <- sample(min(sides), 1)
      x <- circulant_product(
        random_array(c(sides[1], rank, depth), complex), random_array(c(rank, sides[2], depth))
      )
      for (full in c(FALSE, TRUE)) {
        parts <- tubal_svd(x, full = full)
        expect_equal(dim(parts$s), c(if (full) sides else c(rank, rank), depth))
        expect_identical(is.complex(parts$u), complex)
        expect_orthonormal(parts$u)
        expect_orthonormal(parts$v)
        expect_lt(relative_error(rebuild(parts), x), 1e-13)
        expect_true(all(parts$s[slice.index(parts$s, 1) != slice.index(parts$s, 2)] == 0))
      }
      expect_equal(parts$values, slice_values(x), tolerance = 1e-13)
      expect_identical(tubal_rank(x), rank)
    }
  }
})

test_that("tiny, repeated and extreme singular values are found", {
  set.seed(2)
  rotation <- function(n) qr.Q(qr(random_array(c(n, n))))
  spectra <- list(10^-seq(0, 15, length.out = 70), rep(c(3, 1), c(3, 67)), c(1, 1e-9 * 69:1 / 69))
  for (values in spectra) {
    x <- rotation(80)[, 1:70] %*% (values * rotation(70))
    expect_lt(max(abs(tubal_svd(x, full = TRUE)$values - values)), 1e-13)
    expect_lt(max(abs(tubal_svd(t(x), rank = 4)$values - values[1:4])), 1e-11)
  }
  for (scale in c(1e-200, 1e200)) expect_equal(tubal_norm(x * scale, "spectral") / scale, 1)
})

test_that("a truncated t-SVD is the best approximation of its rank", {
  set.seed(3)
  withr::local_options(lowtensor.threads = 2)
  inputs <- list(
    random_array(c(130, 110, 4)), simulate_tubal(c(60, 90, 3), 3, noise = 0.1),
    simulate_tubal(c(70, 50, 4), 2), random_array(c(7, 5, 3), complex = TRUE),
    array(0, c(50, 50, 2))
  )
  for_each_kernel(function() {
    for (x in inputs) {
      parts <- tubal_svd(x, rank = 3)
      values <- slice_values(x)
      expect_equal(parts$values, values[1:3, ], tolerance = 1e-11)
      expect_equal(tubal_norm(x - rebuild(parts)), sqrt(sum(values[-(1:3), ]^2) / dim(x)[3]))
      expect_orthonormal(parts$u)
    }
  })
})

test_that("large slices are decomposed too", {
  set.seed(6)
  x <- simulate_tubal(c(260, 256, 3), rank = 40)
  expect_identical(tubal_rank(x), 40L)
  expect_lt(relative_error(rebuild(tubal_svd(x, rank = 40)), x), 1e-13)
  expect_orthonormal(tubal_svd(x, full = TRUE)$u)
})

test_that("the pseudo-inverse meets the four Penrose conditions", {
  set.seed(4)
  constant_tubes <- array(rnorm(20), c(5, 4, 6))
  for (x in list(simulate_tubal(c(7, 5, 4), 2), random_array(c(3, 6, 5), TRUE), constant_tubes)) {
    inverse <- tubal_pinv(x)
    expect_equal(tubal_product(x, inverse, x), x)
    expect_equal(tubal_product(inverse, x, inverse), inverse)
    for (projection in list(tubal_product(x, inverse), tubal_product(inverse, x))) {
      expect_equal(tubal_transpose(projection), projection)
    }
  }
  expect_identical(tubal_rank(constant_tubes, multi = TRUE), c(4L, 0L, 0L, 0L, 0L, 0L))
  expect_identical(tubal_rank(tubal_pinv(random_array(c(5, 5, 3)), rank = 2)), 2L)
})

test_that("norms, condition and coherence follow their definitions", {
  set.seed(5)
  for (x in list(random_array(c(6, 4, 5)), random_array(c(3, 5, 4), complex = TRUE))) {
    values <- svd(block_circulant(x))$d
    expect_equal(tubal_norm(x), sqrt(sum(values^2) / dim(x)[3]))
    expect_equal(tubal_norm(x, "spectral"), max(values))
    expect_equal(tubal_norm(x, "nuclear"), sum(values) / dim(x)[3])
    expect_equal(tubal_condition(x), max(values) / min(values))
    leverage <- sapply(fourier_slices(x), function(slice) {
      parts <- svd(slice, 2, 2)
      max(nrow(x) * rowSums(Mod(parts$u)^2), ncol(x) * rowSums(Mod(parts$v)^2))
    })
    expect_equal(tubal_coherence(x, rank = 2), max(leverage) / 2)
  }
  expect_equal(tubal_coherence(array(1, c(4, 5, 3))), 1)
  zero <- array(0, c(3, 4, 2))
  expect_identical(c(tubal_rank(zero), tubal_condition(zero), tubal_coherence(zero)), c(0, NA, NA))
  expect_equal(rebuild(tubal_svd(zero)), zero)
})

test_that("impossible requests are refused", {
  x <- array(1, c(2, 3, 4))
  expect_refused(tubal_svd(x, rank = 3), "at most 2), not 3", fixed = TRUE)
  expect_refused(tubal_svd(x, rank = 1, full = TRUE), "not both")
  expect_refused(tubal_norm(x, "max"), "must be one of")
  expect_refused(tubal_svd(matrix(1, 1e6, 1), full = TRUE), "needs 24 TB")
  expect_refused(simulate_tubal(c(3, 3), 1), "`dim` must be 3 whole numbers")
})
