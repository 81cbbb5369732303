test_that("at full rank, forms and predictions are those of lm()", {
  set.seed(1)
  data <- simulate_tucker(c(3, 3), 3, 400, intercept = 2)
  fit <- online_tucker(data$x, data$y, rank = 3, control = tucker_control(variance = "model"))
  flat <- t(matrix(data$x, 9))
  ordinary <- lm(data$y ~ flat)
  forms <- linear_forms(fit, arrayInd(1:9, c(3, 3)))
  expect_equal(coef(forms), coef(ordinary)[-1], ignore_attr = TRUE, tolerance = 1e-3)
  expect_equal(1e3 * vcov(forms), 1e3 * vcov(ordinary)[-1, -1], ignore_attr = TRUE, tolerance = .01)
  expect_equal(confint(fit), confint(ordinary)[1, , drop = FALSE], tolerance = 1e-3)
  for (interval in c("confidence", "prediction")) {
    expected <- predict(ordinary, list(flat = flat), interval = interval, level = 0.9)
    found <- predict(fit, data$x, interval = interval, level = 0.9)
    expect_equal(found, expected, ignore_attr = TRUE, tolerance = 2e-3)
  }
})

test_that("every way to write a form gives the same result", {
  set.seed(2)
  fit <- labelled_stream(rank = 2)$fit
  weights <- replace(array(0, fit$dim, fit$dimnames), cbind(2, 3, 1), 1)
  expected <- tidy(linear_forms(fit, cbind(2, 3, 1)))
  expect_equal(expected$term, "[b, C, 1]")
  expect_equal(expected$estimate, coef(fit)[2, 3, 1])
  spellings <- list(
    c(2, 3, 1), weights, weights > 0, list(one = weights), list(c(2, 3, 1)),
    list(weights[5:1, , ]), data.frame(lag = 1, gas = factor("C"), site = "b")
  )
  for (forms in spellings) expect_equal(tidy(linear_forms(fit, forms))[-1], expected[-1])
  expect_named(coef(linear_forms(fit, list(a = weights, weights))), c("a", "form2"))
  expect_named(coef(linear_forms(fit, rbind(a = c(1, 1, 1), a = 2))), c("a", "a.1"))
})

test_that("in a table keyed by the modes, numbers are labels where the labels are numbers", {
  labels <- list(site = c("a", "b"), lag = c("3", "2", "1"))
  check <- function(index) check_entry_index(index, 2:3, labels, "index")
  expect_equal(check(data.frame(lag = 1, site = 2)), cbind(2, 3))
  expect_equal(check(cbind(site = 2, lag = 1)), cbind(2, 1))
  expect_refused(check(data.frame(site = 1, lag = 4)), "no such label")
})

test_that("bad forms and arguments are refused with their cause", {
  set.seed(3)
  fit <- labelled_stream(rank = 2)$fit
  expect_refused(linear_forms(fit), "at least one form")
  expect_refused(linear_forms(fit, cbind(6, 1, 1)), "6 along site.*1 to 5")
  expect_refused(linear_forms(fit, cbind(1, 1.5, 1)), "1.5 along gas")
  expect_refused(linear_forms(fit, data.frame("{z}", "A", 1)), "\\{z\\}.*no such label")
  expect_refused(linear_forms(fit, data.frame(1, 1)), "3 columns")
  expect_refused(linear_forms(fit, list(array(1, 3:5))), "5 x 4 x 3")
  expect_refused(linear_forms(fit, list(array(NA, 5:3))), "finite")
  expect_refused(linear_forms(1, cbind(1, 1, 1)), "fit")
  forms <- linear_forms(fit, cbind(1:2, 1, 1))
  expect_refused(confint(forms, "other"), "parm")
  expect_refused(confint(forms, 3), "parm")
  expect_refused(confint(forms, level = 95), "level")
  expect_refused(confint(forms, tpye = "sequence"), "tpye")
})

test_that("simultaneous intervals use the correlation, and leave the random stream alone", {
  expect_equal(simultaneous_multiplier(0.95, Inf, matrix(1, 4, 4)), qnorm(0.975), tolerance = 1e-6)
  expect_equal(simultaneous_multiplier(0.9, Inf, diag(9)), qnorm(0.5 + 0.9^(1 / 9) / 2),
    tolerance = 0.005
  )
  # Dunnett's two-sided table: five comparisons with a control, at 10 degrees of freedom.
  expect_equal(simultaneous_multiplier(0.95, 10, diag(5) + 1), 2.99, tolerance = 0.005)

  set.seed(4)
  fit <- labelled_stream(rank = 2)$fit
  forms <- linear_forms(fit, cbind(1:5, 1, 1))
  seed <- .Random.seed
  together <- confint(forms, type = "simultaneous")
  expect_identical(.Random.seed, seed)
  expect_true(all(together[, 1] < confint(forms)[, 1]))
  expect_equal(confint(forms, 2, type = "simultaneous"), confint(forms, "[b, A, 1]"))
  expect_equal(tidy(forms, type = "simultaneous")$conf.high, unname(together[, 2]))
  many <- linear_forms(fit, cbind(rep(1:5, 201), 1, 1))
  expect_true(all(confint(many, type = "simultaneous")[1:5, 1] < together[, 1]))
})

test_that("the sequence's boundary holds at all times, and is under twice as wide", {
  set.seed(5)
  n <- 1:2000
  bound <- sequence_multiplier(0.95, Inf, n, NULL, c(3, 3))
  missed <- replicate(500, any(abs(cumsum(rnorm(2000))) / sqrt(n) > bound))
  expect_lt(mean(missed), 0.05)
  ends <- sequence_multiplier(0.95, Inf, c(3, 40000) * 30, NULL, c(10, 10, 10))
  expect_true(all(ends < 2 * qnorm(0.975)))
  around <- sequence_multiplier(0.95, Inf, c(500, 1000, 2000), horizon = 1000)
  expect_equal(which.min(around), 2)
})

test_that("intervals span the guard fit's, and tests agree with them", {
  reading <- list(
    estimate = c(3, 3, 3), variance = c(1, 1, 1), df = Inf,
    guard = list(estimate = c(3, 5, -1), variance = c(4, 1, 1))
  )
  ends <- list(conf.low = c(-1, 1, -3), conf.high = c(7, 7, 5))
  expect_equal(interval_ends(reading, 2), ends)
  expect_equal(p_values(reading), 2 * pnorm(-c(1.5, 3, 0)))

  set.seed(6)
  fit <- labelled_stream()$fit
  forms <- linear_forms(fit, arrayInd(1:60, fit$dim))
  table <- tidy(forms)
  expect_false(is.null(forms$reading$guard))
  expect_equal(table$p.value < 0.05, table$conf.low * table$conf.high > 0)
  expect_equal(sqrt(diag(vcov(forms))), table$std.error, ignore_attr = TRUE)
  expect_gt(min(eigen(vcov(forms))$values), -1e-12)
  expect_equal(tidy(entry_map(fit))[names(table)], table)
  expect_true(all(confint(forms, type = "simultaneous")[, 2] > table$conf.high))
})

test_that("a component too weak to be chosen does not spoil the intervals", {
  set.seed(11)
  x <- random_array(c(7, 7, 7, 600))
  covered <- replicate(12, {
    factors <- simulate_tucker(c(7, 7, 7), 2, n = 0)$factors
    truth <- reference_expand(array(c(2, rep(0, 6), 5 / sqrt(600)), c(2, 2, 2)), factors)
    map <- entry_map(online_tucker(x, c(c(truth) %*% matrix(x, 343)) + rnorm(600)))
    share_covered(map$conf.low, map$conf.high, truth)
  })
  expect_gt(mean(covered), 0.9)
})

test_that("p-values are those of the t distribution", {
  reading <- list(estimate = c(0, 0.1, -2, 5, 10, 1, 1), variance = c(1, 1, 1, 1, 1, 0, NA))
  for (df in c(5, 300, 1e4, 1e12, Inf)) {
    p <- p_values(c(reading, df = df))
    expect_equal(p[1:5] / pt(-abs(reading$estimate[1:5]), df), rep(2, 5), tolerance = 2e-6)
    expect_identical(p[6:7], c(0, NA))
  }
})

test_that("without backing, intervals are NA and say why", {
  set.seed(7)
  data <- labelled_stream(n = 12, rank = 2)
  forms <- linear_forms(data$fit, cbind(1:2, 1, 1))
  expect_true(all(is.finite(coef(forms)), is.na(vcov(forms))))
  results <- list(
    confint(forms), confint(forms, type = "simultaneous"), confint(forms, type = "sequence"),
    entry_map(data$fit, adjust = "BH"), predict(data$fit, data$x, interval = "prediction"),
    confint(data$fit), tidy(data$fit)
  )
  for (result in results) {
    expect_true(anyNA(unlist(result)))
    expect_match(attr(result, "reason"), "observations")
  }
  expect_output(print(forms), "observations")
  expect_identical(contains(subspace_region(data$fit, 1), data$factors[[1]]), NA)
})

test_that("only what the data cannot identify is NA", {
  set.seed(8)
  data <- simulate_tucker(c(5, 4, 3), 2, 800)
  data$x[5, , , ] <- 0
  y <- c(crossprod(matrix(data$x, 60), c(data$coefficient))) + rnorm(800)
  fit <- online_tucker(data$x, y, rank = 2)
  expect_equal(is.na(entry_map(fit)$std.error), slice.index(data$coefficient, 1) == 5)
  forms <- linear_forms(fit, cbind(3:5, 1, 1))
  expect_equal(unname(is.na(confint(forms, type = "simultaneous")[, 1])), c(FALSE, FALSE, TRUE))
  expect_match(attr(confint(forms), "reason"), "identify")
  expect_match(subspace_region(fit, 1)$reason, "identify")
  expect_false(is.na(subspace_region(fit, 2)$radius))
})

test_that("an entry in two unseen slices is not known, though it has no derivative", {
  set.seed(10)
  data <- simulate_tucker(c(6, 5, 4), 2, 800)
  data$x[c(1, 6), , , ] <- data$x[, 1, , ] <- data$x[, , 4, ] <- 0
  y <- c(crossprod(matrix(data$x, 120), c(data$coefficient))) + rnorm(800)
  for (rank in list(2, NULL)) {
    fit <- online_tucker(data$x, y, rank)
    expect_equal(is.na(entry_map(fit)$std.error), data$x[, , , 1] == 0)
    contrast <- replace(0 * data$coefficient, rbind(c(6, 1, 4), 3), c(1, -1))
    expect_true(anyNA(confint(linear_forms(fit, contrast))))
  }
})

test_that("lmtest and multcomp work on forms", {
  skip_if_not_installed("lmtest")
  skip_if_not_installed("multcomp")
  set.seed(9)
  fit <- labelled_stream(rank = 2)$fit
  forms <- linear_forms(fit, list(a = c(1, 1, 1), b = c(2, 1, 1)))
  expect_equal(lmtest::coeftest(forms)[, 4], tidy(forms)$p.value, ignore_attr = TRUE)
  gap <- multcomp::glht(forms, "a - b = 0")
  direct <- linear_forms(fit, replace(array(0, fit$dim), 1:2, c(1, -1)))
  expect_equal(c(coef(gap), vcov(gap)), c(coef(direct), vcov(direct)), ignore_attr = TRUE)
  expect_equal(tidy(forms, conf.int = FALSE), tidy(forms)[1:5])
})
