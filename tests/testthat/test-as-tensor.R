readings <- function() {
  table <- expand.grid(
    station = c("Ávila", "Bern", "Cork"), day = as.Date("2020-01-30") + 0:3, slot = c(0.5, 2, 10),
    stringsAsFactors = FALSE
  )
  cbind(table, value = replace(seq_len(nrow(table)) / 4, 5, NA))
}

dense <- function(table, ...) as.array(as_tensor(table, "value", ...))

key_order <- function(keys) {
  rownames(dense(data.frame(key = rev(keys), other = 1, value = seq_along(keys))))
}

test_that("a long table gives one array, whatever its class and the order of its rows", {
  set.seed(1)
  table <- readings()
  expected <- array(table$value, c(3, 4, 3), lapply(table[1:3], function(x) paste(unique(x))))
  expected <- expected[c(2, 3, 1), , ]
  shuffled <- table[sample(nrow(table)), ]
  expect_identical(dense(shuffled), expected)
  expect_identical(dense(table[-5, ], c("slot", "station", "day")), aperm(expected, c(3, 1, 2)))
  expect_identical(as.array(as_tensor(expected)), expected)
  skip_if_not_installed("tibble")
  expect_identical(dense(tibble::as_tibble(shuffled)), expected)
  skip_if_not_installed("data.table")
  expect_identical(dense(data.table::as.data.table(shuffled)), expected)
})

test_that("files as people save them give the same array, or the cause", {
  skip_if_not(l10n_info()$`UTF-8`)
  table <- readings()
  path <- withr::local_tempfile()
  utils::write.csv2(table, path, row.names = FALSE, na = "")
  cat(";;;\n;;;\n", file = path, append = TRUE)
  expect_identical(dense(utils::read.csv2(path)), dense(table))
  from_factors <- dense(utils::read.csv2(path, stringsAsFactors = TRUE))
  expect_identical(from_factors[c("Bern", "Cork", "Ávila"), , ], dense(table))
  expect_refused(dense(utils::read.csv(path, sep = ";")), "Row 1 holds \"0,25\". For decimal")
  expect_refused(dense(utils::read.delim(path)), "read.csv2")
  utils::write.csv(table, path, row.names = FALSE, fileEncoding = "latin1")
  expect_refused(dense(utils::read.csv(path, colClasses = c(station = "character"))), "encoding")
})

test_that("keys sort as their values do", {
  sorted <- list(
    c("-3", "0.5", "2", "10"), c("slot 2", "slot 10"), c("9:00", "9:30", "10:00"),
    c("2013-3-1", "2013/03/01 9:00", "2013-03-01T10:00:00Z", "2013-03-01 09:30-01:00"),
    c("Jan", "February", "apr"), c("Mon", "Fri"), c("CO", "PM10", "PM2.5", "ozone"), "one",
    c("12345678901234567890", "12345678901234567891")
  )
  for (keys in sorted) expect_identical(key_order(keys), keys)
  expect_identical(key_order(c(2, 1e5, 1 / 8)), c("0.125", "2", "100000"))
  expect_identical(key_order(factor(c("b", "a"), c("c", "b", "a"))), c("c", "b", "a"))
  expect_identical(key_order(c(" a", " b")), c("a", "b"))
  expect_refused(key_order(c(0.1 + 0.2, 0.3)), "duplicate keys")
  autumn <- as.POSIXct("2020-10-25 00:00", "UTC") + 3600 * 0:1
  attr(autumn, "tzone") <- "Europe/Berlin"
  expect_match(key_order(autumn), "02:00.* [+]0[12]00")
})

test_that("ambiguous keys are named", {
  for (date in c("01/03/2013", "1.3.13 00:00", "1 Mar 2013", "March 1, 2013", "9:00 PM")) {
    expect_refused(key_order(date), paste0("such as \"", date), fixed = TRUE)
  }
  expect_refused(key_order(c("Bern", "bern ")), "\"bern \" and \"Bern\", which differ only in case")
  expect_refused(key_order(factor(c("a b", "a\u00a0b"))), "case or spaces")
  expect_refused(key_order(c("\u00c1vila", "A\u0301vila.")), "Unicode form")
  expect_refused(key_order(c("1", "1.0")), "the same value")
  expect_refused(key_order(c("0,5", "1")), "decimal commas")
  expect_refused(key_order(c("{stop()}", "{STOP()}")), "{stop()}", fixed = TRUE)
})

test_that("bad tables are refused with the cause", {
  table <- readings()
  expect_refused(dense(table[c(1:36, 2), ]), "Rows 2 and 37 .* station \"Bern\", day \"2020-01")
  expect_refused(dense(within(table, day[3] <- NA)), "Row 3 has no \"day\"")
  expect_refused(dense(within(table, value[7] <- "n/a")), "Row 7 holds \"n/a\"")
  expect_refused(dense(within(table, value <- factor(value))), "read as text")
  expect_refused(dense(within(table, value[2] <- Inf)), "value[2] is Inf", fixed = TRUE)
  expect_refused(dense(within(table, value <- day)), "real numbers")
  expect_refused(dense(within(table, slot <- as.list(slot))), "plain vector")
  expect_refused(dense(table, c("Station", "day")), "one column named \"Station\"")
  expect_refused(dense(table, "day"), "two or more")
  expect_refused(dense(table[0, ]), "no rows")
  expect_refused(as_tensor(table), "`value` must be")
})
