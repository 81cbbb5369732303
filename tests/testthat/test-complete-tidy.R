long_table <- function() {
  set.seed(1)
  table <- expand.grid(
    station = c("Écija", "Ayr", "{Bonn}", letters[1:9]), day = as.Date("2024-02-20") + 0:13,
    slot = seq(8, 12.5, by = 0.5), stringsAsFactors = FALSE
  )
  level <- match(table$station, unique(table$station)) * sin(table$slot / 4)
  table$cars <- hide_at_random(10 * level + rnorm(nrow(table)), 0.2)
  table[sample(nrow(table)), ]
}

test_that("augment() fills the gaps of a long table, in its own order", {
  table <- long_table()
  fit <- tubal_complete(as_tensor(table, "cars"))
  filled <- augment(fit, rbind(table, NA), interval = "prediction")
  gap <- is.na(table$cars)
  expect_true(all(is.na(filled[nrow(filled), ])))
  filled <- filled[-nrow(filled), ]
  keys <- cbind(table$station, format(table$day), as.character(table$slot))
  expect_identical(filled$.completed, as.array(fit)[keys])
  expect_identical(filled$.completed[!gap], table$cars[!gap])
  expect_identical(filled$.resid, table$cars - filled$.fitted)
  expect_identical(is.na(filled$.lower), !gap)
  expect_true(all((filled$.lower < filled$.fitted & filled$.fitted < filled$.upper)[gap]))

  expect_refused(augment(fit, table[-1]), "lacks the key column \"station\"")
  expect_refused(augment(fit, transform(table, slot = 1)), "no such label")
  expect_refused(augment(fit, table, entries = "all"), "not both")
})

test_that("tidy(), glance() and augment() agree with the arrays", {
  case <- scene_case("cross")
  fit <- case$fit
  gaps <- is.na(as.array(case$x))
  table <- tidy(fit, conf.level = 0.9)
  expect_named(table, c("row", "column", "band", "estimate", "conf.low", "conf.high"))
  expect_equal(unname(as.matrix(table[4:6])), unname(predict(fit, NULL, "prediction", 0.9)))
  expect_named(tidy(fit, conf.int = FALSE), names(table)[1:4])
  expect_identical(augment(fit)$.resid, residuals(fit)[!gaps])
  expect_identical(augment(fit, entries = "missing")$.fitted, table$estimate)
  expect_identical(augment(fit, entries = "all")$.completed, c(as.array(fit)))
  expect_equal(
    unname(as.list(glance(fit)[c("nobs", "missing", "refined", "holdout.error")])),
    list(sum(!gaps), sum(gaps), TRUE, fit$holdout$error)
  )
  expect_refused(tidy(fit, level = 0.9), "Unknown argument")
})

test_that("tables serve matrices, arrays of order 4 and robust fits", {
  set.seed(2)
  for (dim in list(c(20, 18), c(10, 9, 3, 2))) {
    x <- hide_at_random(array(landsat[seq_len(prod(dim))], dim), 0.2)
    fit <- tubal_complete(x, rank = 2, control = tubal_control(robust = TRUE))
    all <- augment(fit, entries = "all")
    expect_identical(all$value, as.double(x))
    expect_identical(sum(all$.outlier, na.rm = TRUE), glance(fit)$outliers)
    expect_identical(augment(fit, all[7:3, seq_along(dim)])$.completed, all$.completed[7:3])
  }
})

test_that("a table too large to list is refused", {
  fit <- scene_case()$fit
  withr::local_options(lowtensor.max_memory = 1e5)
  expect_refused(tidy(fit), "needs")
})
