test_that("an error names the user's call, the argument, the need and what came", {
  error <- expect_refused(simulate_tubal(c(4, 4, 2), 1, noise = -1))
  expect_identical(conditionMessage(error), "`noise` must be a number (at least 0), not -1.")
  expect_identical(conditionCall(error), quote(simulate_tubal()))
  expect_refused(tubal_identity("{1 + 1}"), "not \"{1 + 1}\"", fixed = TRUE)
  expect_refused(tubal_identity(2^31), "below 2^31", fixed = TRUE)
  expect_refused(tubal_identity(NA_integer_), "not NA")
  expect_refused(tubal_rank(diag(2), multi = NULL), "TRUE or FALSE, not NULL")
  expect_refused(tubal_rank(iris), "class <data.frame>")
  expect_refused(tubal_rank(replace(diag(2), 2, 1i * Inf)), "x[2, 1]", fixed = TRUE)
  expect_refused(psnr(1i, 1), "complex values are not supported")
})

test_that("lists, rTensor tensors and NIfTI images are arrays", {
  x <- array(1:24, c(2, 3, 4), list(a = c("p", "q"), b = NULL, letters[1:4]))
  slices <- lapply(c(a = 1, b = 2, c = 3, d = 4), function(k) x[, , k])
  expect_identical(as_plain_array(slices), x)
  expect_refused(tubal_rank(list(x[, , 1], x[2:1, , 2])), "dimnames of mode 1 of `x\\[\\[2")
  expect_refused(tubal_rank(list(diag(2), diag(3))), "must be 2 x 2 like x")
  x <- unname(x)
  skip_if_not_installed("rTensor")
  expect_equal(as_plain_array(rTensor::as.tensor(x)), x)
  skip_if_not_installed("RNifti")
  for (internal in c(FALSE, TRUE)) {
    expect_equal(as_plain_array(RNifti::asNifti(x, internal = internal)), x)
  }
})

test_that("threads come from the argument, the option, the environment or the default", {
  withr::local_options(lowtensor.threads = NULL)
  withr::local_envvar(LOWTENSOR_THREADS = NA)
  expect_identical(resolve_threads(), 2L)
  withr::local_envvar(LOWTENSOR_THREADS = "3")
  expect_identical(resolve_threads(), 3L)
  withr::local_options(lowtensor.threads = 4)
  expect_identical(c(resolve_threads(), resolve_threads(5)), 4:5)
  expect_refused(resolve_threads(0), "at least 1")
})

test_that("the memory limit can be set", {
  withr::local_options(lowtensor.max_memory = 1e6)
  expect_refused(tubal_identity(500), "needs 2 MB of memory, but the limit is 1 MB")
})

test_that("progress shows only when it is wanted", {
  bars_opened <- function() {
    before <- cli::cli_progress_num()
    new_progress("Working")(0.5)
    cli::cli_progress_num() - before
  }
  withr::local_options(knitr.in.progress = TRUE, lowtensor.progress = NULL)
  expect_equal(bars_opened(), 0)
  withr::local_options(lowtensor.progress = TRUE)
  expect_equal(bars_opened(), 1)
})

test_that("a forked child works after its parent has used threads", {
  skip_on_os("windows")
  withr::local_options(lowtensor.threads = 2)
  x <- array(sin(1:64000), c(40, 40, 40))
  expected <- tubal_product(x, x)
  results <- parallel::mclapply(1:2, function(i) tubal_product(x, x), mc.cores = 2)
  expect_equal(results, list(expected, expected))
})
