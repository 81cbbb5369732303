test_that("the history ends at the present fit, and keeps what each call saw", {
  set.seed(1)
  data <- labelled_stream(rank = 2, track = list(corner = c(1, 1, 1), total = array(1, 5:3)))
  before <- tidy(linear_forms(data$fit))
  later <- simulate_tucker(n = 101, coefficient = data$coefficient, intercept = 1)
  fit <- update(data$fit, later$x[, , , 1:100], later$y[1:100])
  fit <- update(fit, later$x[, , , 101], later$y[101])
  history <- fit_history(fit)
  columns <- names(history)[-1]
  expect_equal(history[history$n == 600, columns], before[columns], ignore_attr = TRUE)
  expect_equal(tail(history$n, 4), c(700, 700, 701, 701))
  expect_gt(length(unique(history$n[history$n < 600])), 10)
  expect_true(is.na(history$conf.low[1]))
  expect_equal(
    as.matrix(tail(fit_history(fit, 0.9, "sequence"), 2)[c("conf.low", "conf.high")]),
    confint(linear_forms(fit), level = 0.9, type = "sequence"),
    ignore_attr = TRUE
  )
})

test_that("the record stays bounded, and keeps its ends", {
  set.seed(2)
  fit <- labelled_stream(rank = 1, track = c(1, 1, 1))$fit
  record <- fit$track$record[rep(1, most_checkpoints), ]
  record[, "seen"] <- c(1, 100 + seq_len(most_checkpoints - 1))
  fit$track$record <- record
  seen <- fit_history(record_checkpoint(fit))$n
  expect_length(seen, most_checkpoints)
  expect_equal(range(seen), c(1, 600))
})

test_that("a missing or damaged history is refused", {
  set.seed(3)
  expect_refused(fit_history(labelled_stream(100, rank = 1)$fit), "track")
  expect_refused(labelled_stream(100, rank = 1, track = c(9, 1, 1)), "track")
  fit <- labelled_stream(100, rank = 1, track = array(1, 5:3))$fit
  fit$track$forms$x <- diag(2)
  expect_refused(fit_history(fit), "damaged")
})
