test_that("each window holds the times before its response", {
  series <- array(1:60, c(2, 3, 10), list(site = c("a", "b"), NULL, day = letters[1:10]))
  lagged <- lag_tensor(series, lags = 3, horizon = 2)
  for (i in 1:6) expect_equal(unname(lagged$x[, , , i]), unname(series[, , i + 0:2]))
  expect_equal(lagged$y, series[, , 5:10])
  expect_equal(dimnames(lagged$x)[3:4], list(lag = c("4", "3", "2"), day = letters[5:10]))
  expect_refused(lag_tensor(series, 10), "at least 11 times")
})

test_that("time series are read with time along their rows", {
  lagged <- lag_tensor(EuStockMarkets, 2)
  expect_equal(lagged$x[, "1", 1], EuStockMarkets[2, ])
  expect_equal(lagged$y["DAX", ], c(EuStockMarkets[-(1:2), "DAX"]))
  expect_equal(lag_tensor(c(5, 6, 7, 8), 2)$y, c(7, 8))
})
