test_that("SSIM and PSNR equal scikit-image's", {
  # From version 0.19.3, with Gaussian weights, population covariances and a data range of 255.
  a <- landsat[, , "nir"]
  b <- landsat[, , "swir1"]
  expect_equal(ssim(a, b, 255), 0.40022296489572284)
  expect_equal(ssim(a[1:11, 1:23], b[1:11, 1:23], 255), -0.07564729425789384)
  expect_equal(ssim(a[-1, ], a[-128, ], 255), 0.8056199770511688)
  expect_equal(psnr(a, b, 255), 16.199298813518737)
  expect_equal(ssim(list(a, b), list(b, b), 255), (0.40022296489572284 + 1) / 2)
})

test_that("the metrics do not depend on units, and take small or gapped arrays", {
  set.seed(1)
  truth <- random_array(c(6, 1, 3))
  estimate <- truth + 0.1 * random_array(dim(truth))
  expect_equal(psnr(estimate, truth), 10 * log10(max(abs(truth))^2 / mean((estimate - truth)^2)))
  expect_equal(ssim(1e6 * estimate, 1e6 * truth), ssim(estimate, truth))
  expect_equal(c(psnr(truth, truth), ssim(truth, truth)), c(Inf, 1))
  expect_equal(psnr(estimate, replace(truth, 1, NA), 1), psnr(estimate[-1], truth[-1], 1))
  gapped <- replace(estimate, 1, NA)
  expect_identical(c(psnr(gapped, truth), ssim(gapped, truth)), c(NA_real_, NA_real_))
  expect_refused(psnr(estimate, aperm(truth)), "6 x 1 x 3 .* 3 x 1 x 6")
  expect_refused(psnr(estimate, 0 * truth), "give `peak`")
  expect_refused(ssim(1:3, 1:3), "a matrix or an array")
})
