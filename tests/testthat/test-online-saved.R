set.seed(1)
data <- simulate_tucker(c(5, 4, 3), 2, 1600)
fit_to <- function(n, ...) online_tucker(data$x[, , , 1:n], data$y[1:n], ...)
fits <- list(
  rows = fit_to(300, 2), moments = fit_to(1200),
  linearised = fit_to(1200, 2, control = no_memory()),
  searching = update(fit_to(20, control = no_memory()), data$x[, , , 1:120], data$y[1:120])
)
later <- take(data, 1201:1600)

test_that("a fit resumed in a new process equals the unbroken run", {
  skip_if_not_installed("callr")
  path <- withr::local_tempfile()
  saveRDS(fits, path)
  resumed <- callr::r(function(path, later) {
    library(lowtensor)
    lapply(readRDS(path), update, later$x, later$y)
  }, list(path, later))
  expect_equal(resumed, lapply(fits, update, later$x, later$y), tolerance = 1e-10)
  expect_true(holds_only_data(fits))
})

test_that("dropping observations keeps the results, and the fit goes on", {
  single <- lapply(fits, update, later$x[, , , 1], later$y[1])
  small <- fit_to(200, 2, control = tucker_control(memory = 2e4))
  counts <- online_tucker(data$x, as.numeric(data$y > 0), family = "binomial")
  for (fit in c(single, list(small, counts))) {
    dropped <- drop_observations(fit)
    expect_equal(diagnose(dropped)$held, 0)
    expect_false(any(c(later$x[1], later$y[1], data$x[1]) %in% unlist(dropped$state)))
    expect_equal(entry_map(dropped), entry_map(fit), ignore_attr = "reason")
    expect_equal(nobs(update(dropped, later$x, as.numeric(later$y > 0))), nobs(fit) + 400)
  }
})

test_that("a fit keeps none of a batch but the rows that it counts", {
  fit <- update(fits$linearised, later$x, later$y)
  expect_lt(object.size(fit), 1.1 * object.size(fits$linearised))
  fit <- online_tucker(data$x, replace(data$y, -1:-50, NA), 2, na_action = "skip")
  expect_lt(object.size(fit), object.size(data$x) / 5)
})

test_that("a damaged or newer fit is refused", {
  paths_in <- function(x, path = integer()) {
    inner <- if (is.list(x)) lapply(seq_along(x), function(i) paths_in(x[[i]], c(path, i)))
    c(list(path), unlist(inner, recursive = FALSE))
  }
  for (fit in fits) {
    for (path in sample(paths_in(fit$state)[-1], 12)) {
      for (value in list(NULL, "text", -7.5)) {
        damaged <- fit
        damaged$state[[path]] <- value
        expect_refused(update(damaged, later$x, later$y), "damaged")
      }
    }
  }
  fit <- fits$moments
  for (field in c("dim", "rank", "n", "family", "method", "control", "scalar_names", "seal")) {
    expect_refused(coef(replace(fit, field, list(NA))), "damaged")
  }
  fit$state$points$main$sums$gram[2:3] <- NaN
  expect_refused(entry_map(fit), "damaged")
  expect_refused(coef(replace(fit, "format", 2)), "newer")
})

test_that("fits of format 1 open, give the same intervals and go on", {
  saved <- readRDS(test_path("fixtures", "online-format-1.rds"))
  more <- fixed_stream(2001:3000)
  for (case in saved) {
    expect_equal(entry_map(case$fit)[names(case$map)], case$map, tolerance = 1e-6)
    cluster <- if (!is.null(case$fit$clusters)) 2001:3000 %/% 10
    fit <- if (case$fit$kind == "dense") {
      update(case$fit, more$x, more$y, cluster = cluster)
    } else {
      update(case$fit, more$entries, more$values)
    }
    expect_lt(relative_error(coef(fit), more$truth), 0.1)
  }
})
