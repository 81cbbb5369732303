test_that("both methods recover tensors of low rank, at any order", {
  set.seed(1)
  for (trial in 1:20) {
    shape <- random_tucker_shape(lengths = c(1:7, 23L))
    truth <- simulate_tucker(shape$dim, shape$rank, n = 0)
    expect_equal(truth$coefficient, reference_expand(truth$core, truth$factors))
    for (method in c("hooi", "hosvd")) {
      parts <- tucker_decompose(truth$coefficient, shape$rank, method)
      expect_equal(as.array(parts), truth$coefficient)
      expect_equal(lapply(parts$factors, crossprod), lapply(shape$rank, diag))
    }
  }
})

test_that("the HOSVD spans the leading singular vectors, and HOOI improves on it", {
  set.seed(2)
  for (dim in list(c(6, 5, 4), c(120, 9, 15), c(130, 101))) {
    x <- simulate_tucker(dim, 3, n = 0, signal = 30)$coefficient + rnorm(prod(dim))
    plain <- tucker_decompose(x, 3, "hosvd", threads = 2)
    for (mode in seq_along(dim)) {
      leading <- svd(reference_unfold(x, mode), nu = 3)$u
      expect_equal(tcrossprod(plain$factors[[mode]]), tcrossprod(leading))
    }
    expect_equal(plain$relative_error, sqrt(1 - sum(plain$core^2) / sum(x^2)))
    expect_lte(tucker_decompose(x, 3)$relative_error, plain$relative_error + 1e-12)
  }
})

test_that("dimnames, integers, zeros and ranks above the true one work", {
  parts <- tucker_decompose(Titanic, c(4, 2, 2, 2))
  expect_equal(as.array(parts), unclass(Titanic))
  expect_output(print(parts), "Rank: +4 x 2 x 2 x 2")
  expect_equal(as.array(tucker_decompose(array(1:24, 2:4), c(2, 3, 3))), array(1:24, 2:4))
  expect_equal(tucker_decompose(array(0, 2:4), 2)$relative_error, 0)
})

test_that("bad input is refused with its cause, and a miss warns", {
  set.seed(3)
  x <- array(rnorm(120), 4:6)
  expect_error(tucker_decompose(x, c(3, 1, 1)), "\\(3, 1, 1\\)", class = "lowtensor_error")
  expect_error(tucker_decompose(x, 5), "mode 1 has length 4", class = "lowtensor_error")
  expect_error(tucker_decompose(x), "rank", class = "lowtensor_error")
  expect_error(tucker_decompose(1:4, 1), "order 2", class = "lowtensor_error")
  expect_error(tucker_decompose(replace(x, 5, NA), 2), "1, 2, 1", class = "lowtensor_error")
  expect_warning(tucker_decompose(x, 2, max_iterations = 1), class = "lowtensor_warning")
  parts <- tucker_decompose(x, 2)
  parts$factors[[2]] <- diag(5)
  expect_error(as.array(parts), "damaged", class = "lowtensor_error")
})

test_that("simulated streams have the stated signal, noise and correlation", {
  set.seed(4)
  data <- simulate_tucker(c(4, 3, 3), 2, 5000, sigma = 3, correlation = 0.7, intercept = 5)
  values <- sapply(1:3, function(mode) svd(reference_unfold(data$coefficient, mode))$d[2])
  expect_equal(min(values), 2)
  flat <- t(matrix(data$x, 36))
  expected <- reference_kronecker(lapply(c(4, 3, 3), function(p) toeplitz(0.7^(1:p - 1))))
  expect_lt(max(abs(cov(flat) - expected)), 0.1)
  noise <- data$y - flat %*% c(data$coefficient)
  expect_equal(c(mean(noise), sd(noise)), c(5, 3), tolerance = 0.03)

  zero <- array(0, c(2, 2))
  expect_setequal(simulate_tucker(n = 50, coefficient = zero, family = binomial())$y, 0:1)
  counts <- simulate_tucker(n = 2000, coefficient = zero, family = "poisson", intercept = 1)$y
  expect_equal(mean(counts), exp(1), tolerance = 0.05)
  expect_error(simulate_tucker(2:3, n = 1, coefficient = zero), "2 x 3", class = "lowtensor_error")
  expect_error(simulate_tucker(rep(1e4, 3), 1, n = 1e6), "memory", class = "lowtensor_error")
})
