set.seed(1)
data <- simulate_tucker(c(4, 3, 2), 1, 300)
dimnames(data$x) <- list(site = letters[1:4], gas = c("NO", "CO", "O3"), lag = NULL, NULL)
first <- take(data, 1:200)
later <- take(data, 201:300)
fit <- online_tucker(first$x, first$y, 1)
whole <- coef(update(fit, later$x, later$y))

test_that("lists, integers, logicals and single arrays are all read alike", {
  expect_identical(dimnames(whole), dimnames(data$x)[1:3])
  expect_equal(coef(update(fit, asplit(later$x, 4)[TRUE], later$y)), whole)
  single <- fit
  for (i in 1:100) single <- update(single, later$x[, , , i], later$y[i])
  expect_equal(coef(single), whole)
  counts <- round(3 * data$x)
  for (x in list(`storage.mode<-`(counts, "integer"), counts > 0)) {
    expect_equal(coef(online_tucker(x, data$y, 1)), coef(online_tucker(x + 0, data$y, 1)))
  }
})

test_that("dimnames in another order are matched or refused", {
  expect_equal(coef(update(fit, later$x[4:1, c(2, 3, 1), , ], later$y)), whole)
  expect_equal(coef(update(fit, aperm(later$x, c(2, 1, 3, 4)), later$y)), whole)
  dimnames(later$x)$gas[2] <- "{CO}"
  expect_refused(update(fit, later$x, later$y), "mode 2.*\\{CO\\}")
  square <- array(1, c(2, 2, 3), list(from = NULL, to = NULL, day = c("a", "b", "c")))
  expect_refused(online_tucker(square, c(b = 1, a = 2, c = 3)), "`y`.*another order")
  fit <- online_tucker(square, 1:3)
  names(dimnames(square)) <- c("to", "way", "day")
  expect_refused(update(fit, square, 1:3), "modes")
})

test_that("bad input is named, and the old fit stays as it was", {
  before <- serialize(fit, NULL)
  expect_refused(update(fit, replace(later$x, 2000, Inf), later$y), "x\\[4, 2, 1, 84\\] is Inf")
  expect_refused(update(fit, later$x, replace(later$y, 7, NaN)), "y\\[7\\] is NaN")
  expect_refused(update(fit, array(NA_integer_, c(4, 3, 2)), 1), "is NA")
  expect_refused(update(fit, later$x[-1, , , ], later$y), "4 x 3 x 2.*3 x 3 x 2 x 100")
  expect_refused(update(fit, later$x, later$y[-1]), "100 observations.*99 values")
  expect_refused(update(fit, later$x + 0i, later$y), "complex")
  expect_refused(update(fit, later$x, as.character(later$y)), "`y`")
  expect_refused(update(fit, later$x, later$y, covariats = 1), "covariats")
  expect_refused(update(fit, later$x, later$y, covariates = later$y), "covariates")
  expect_refused(update(fit, later$x, later$y, cluster = 1:100), "every call")
  expect_refused(update(fit, tensor_entries(c(1, 1, 1), 4:2), 1), "mix")
  expect_identical(serialize(fit, NULL), before)

  expect_refused(online_tucker(data$x, data$y, c(3, 1, 1)), "\\(3, 1, 1\\) is impossible")
  expect_refused(online_tucker(data$x, data$y, 3), "mode 3 has length 2")
  expect_refused(online_tucker(matrix(0, 3, 5), 1:5), "order 2")
  expect_refused(online_tucker(data$x, data$y, family = "binomial"), "0 or 1")
  expect_refused(online_tucker(data$x, data$y, family = "poisson"), "counts")
  expect_refused(online_tucker(data$x, data$y, control = list(memory = 1)), "tucker_control")
  expect_refused(online_tucker(data$x, data$y, control = tucker_control(warmup = 1)), "sgd")
  expect_refused(tucker_control(memroy = 1), "memroy")
  expect_output(print(tucker_control(1e6)), "memory: +1 MB")
})

test_that("a bad value deep in a large batch is found", {
  x <- array(later$x, c(4, 3, 2, 12000))
  expect_refused(update(fit, replace(x, 287999, NaN), rep(later$y, 120)), "x\\[3, 3, 2, 12000\\]")
})

test_that("an empty batch changes nothing", {
  expect_identical(update(fit, later$x[, , , 0], numeric()), fit)
  expect_identical(update(fit, list(), numeric()), fit)
})

test_that("observations with NA can be skipped, and are counted", {
  later$x[1, 1, 1, 5] <- NA
  later$y[9] <- NA
  skipping <- update(fit, later$x, later$y, na_action = "skip")
  expect_equal(c(nobs(skipping), skipping$skipped), c(298, 2))
  expect_equal(coef(skipping), coef(update(fit, later$x[, , , -c(5, 9)], later$y[-c(5, 9)])))
  source <- tensor_source(1:100, function(i) later$x[, , , i])
  expect_equal(coef(update(fit, source, later$y, na_action = "skip")), coef(skipping))
  expect_refused(update(fit, replace(later$x, 1, Inf), later$y, na_action = "skip"), "Inf")
  expect_equal(nobs(online_tucker(NA * data$x, data$y, na_action = "skip")), 0)
})

test_that("a repeated batch counts once", {
  day <- as.Date("2024-03-01")
  once <- update(fit, later$x, later$y, batch_id = day)
  expect_message(twice <- update(once, later$x, later$y, batch_id = "2024-03-01"), "already")
  expect_identical(twice, once)
  expect_refused(update(once, first$x, first$y, batch_id = day), "other responses")
  expect_refused(update(once, first$x, first$y, batch_id = 1:2), "batch_id")
})

test_that("covariates are matched by name, and factors by level", {
  people <- data.frame(age = runif(300, 20, 80), sex = sample(c("m", "f"), 300, TRUE))
  y <- data$y + 0.1 * people$age + 2 * (people$sex == "m")
  both <- online_tucker(data$x, y, 1, people)
  expect_equal(coef(both, "covariates")[-1], c(age = 0.1, sexm = 2), tolerance = 0.15)
  fit <- online_tucker(first$x, y[1:200], 1, people[1:200, ])
  rest <- transform(people[201:300, 2:1], sex = factor(sex, c("m", "f")))
  expect_equal(coef(update(fit, later$x, y[201:300], rest), "covariates"), coef(both, "covariates"))
  add <- function(covariates) update(fit, later$x, later$y, covariates)
  expect_refused(add(transform(rest, sex = "x")), "new level \"x\"")
  expect_refused(add(rest["age"]), "sex")
  expect_refused(add(NULL), "age")
  expect_refused(add(rest[-1, ]), "one row")
  expect_refused(add(transform(rest, age = replace(age, 3, NA))), "age.*row 3")
  start <- function(covariates, ...) online_tucker(data$x, y, 1, covariates, ...)
  expect_named(coef(start(people, intercept = FALSE), "covariates"), c("age", "sexf", "sexm"))
  expect_refused(start(data.frame(age = format(people$age))), "as text")
  expect_refused(start(data.frame(sex = replace(people$sex, 1, "M "))), "case or spaces")
  twice <- confint(start(cbind(a = people$age, b = 2 * people$age)))
  expect_identical(unname(is.na(twice[, 1])), c(FALSE, TRUE, TRUE))
})

test_that("a factor response is read by its levels", {
  outcome <- factor(ifelse(data$y > 0, "ill", "well"), c("well", "ill"))
  fit <- online_tucker(first$x, outcome[1:200], 1, family = binomial)
  fit <- update(fit, later$x, as.character(outcome[201:300]))
  expect_equal(coef(fit), coef(online_tucker(data$x, data$y > 0, 1, family = binomial)))
  expect_refused(online_tucker(data$x, gl(3, 100), family = binomial), "two levels")
})
