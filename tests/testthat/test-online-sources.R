set.seed(1)
data <- simulate_tucker(c(6, 5, 4), 2, 1200)
read_block_of <- function(i) x[, , , i, drop = FALSE]
environment(read_block_of) <- list2env(data["x"], parent = baseenv())

test_that("a source gives the fit that its array gives, whatever its reader takes", {
  arrays <- asplit(data$x, 4)
  sources <- list(
    tensor_source(1:1200, read_block_of), tensor_source(1:1200, function(i) arrays[[i]]),
    tensor_source(as.list(1:1200), function(i) arrays[unlist(i)])
  )
  for (control in list(tucker_control(), no_memory())) {
    expected <- online_tucker(data$x, data$y, 2, control = control)
    for (source in sources) {
      fit <- online_tucker(source, data$y, 2, control = control)
      expect_lt(largest_gap(expected, fit), 1e-6)
      expect_true(holds_only_data(fit))
    }
  }
  expect_equal(predict(fit, sources[[2]]), predict(fit, data$x))
  expect_output(print(sources[[1]]), "1,200")
})

test_that("a source that fits in memory is read once", {
  reads <- 0
  source <- tensor_source(1:1200, function(i) {
    reads <<- reads + length(i)
    read_block_of(i)
  })
  online_tucker(source, data$y, 2)
  expect_lt(reads, 1210)
})

test_that("a reader's faults are named", {
  fit <- online_tucker(data$x, data$y, 2)
  add <- function(at_700) {
    read <- function(i) if (i == 700) at_700() else data$x[, , , i]
    update(fit, tensor_source(1:1200, read), data$y)
  }
  expect_refused(add(function() stop("no {file}")), "item 700: no \\{file\\}")
  expect_refused(add(function() array(NaN, c(6, 5, 4))), "item 700 holds NaN")
  expect_refused(add(function() array(0, c(6, 5))), "items 1 to 1200.*6 x 5 x 4")
  short <- tensor_source(1:1200, function(i) read_block_of(utils::head(i, 2)))
  expect_refused(update(fit, short, data$y), "one array for each item")
  expect_refused(update(fit, tensor_source(1:5, read_block_of), data$y), "5 observations")
  expect_refused(tensor_source(1:5, "readRDS"), "function")
})

test_that("workers read their own shards, and agree with the serial fit", {
  skip_on_cran()
  subject <- rep(1:120, 10)
  log <- withr::local_tempfile()
  read <- local(function(i) {
    cat(Sys.getpid(), "\n", file = log, append = TRUE)
    if (any(i == 0)) tools::pskill(Sys.getpid(), tools::SIGKILL)
    if (any(i < 0)) stop("unreadable")
    read_block_of(i)
  }, list2env(list(log = log, read_block_of = read_block_of), parent = baseenv()))
  fit_to <- function(x, ...) online_tucker(x, data$y, 2, cluster = subject, ...)
  serial <- fit_to(data$x, control = no_memory())
  old <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(old))

  fit <- fit_to(tensor_source(1:1200, read), control = no_memory())
  expect_equal(entry_map(fit), entry_map(serial), tolerance = 1e-6)
  expect_length(setdiff(scan(log, quiet = TRUE), Sys.getpid()), 2)
  expect_lt(largest_gap(fit_to(data$x), fit_to(tensor_source(1:1200, read))), 1e-6)
  add <- function(last) update(fit, tensor_source(c(1:9, last), read), 1:10, cluster = 1:10)
  fit <- fit_to(data$x)
  expect_refused(add(-1), "unreadable")
  expect_refused(suppressWarnings(add(0)), "worker")
  expect_equal(nobs(fit), 1200)
})

test_that("single entries give the fit that indicator arrays give", {
  set.seed(2)
  cells <- sample(120, 1500, replace = TRUE)
  y <- data$coefficient[cells] + rnorm(1500, sd = 0.1)
  entries <- tensor_entries(arrayInd(cells, c(6, 5, 4)), c(6, 5, 4))
  fit <- online_tucker(entries, y, 2, intercept = FALSE)
  arrays <- array(diag(120)[, cells], c(6, 5, 4, 1500))
  expect_lt(largest_gap(fit, online_tucker(arrays, y, 2, intercept = FALSE)), 0.1)
  expect_equal(predict(fit, entries), coef(fit)[cells])
  expect_equal(online_tucker(entries, y)$rank, c(2, 2, 2))
  for (i in 1:8) fit <- update(fit, entries, data$coefficient[cells] + rnorm(1500, sd = 0.1))
  expect_identical(diagnose(fit)$store, "linearised")
  expect_gt(entry_coverage(fit, data$coefficient), 0.8)
  expect_output(print(entries), "6 x 5 x 4")
})

test_that("entries are checked, matched by label, and a slice never seen has no interval", {
  set.seed(3)
  labels <- list(letters[1:4], LETTERS[1:3])
  index <- cbind(sample(3, 400, TRUE), sample(3, 400, TRUE))
  y <- outer(1:4, 1:3)[index] + rnorm(400)
  fit <- online_tucker(tensor_entries(index, 4:3, labels), y, 1, intercept = FALSE)
  expect_identical(unname(is.na(entry_map(fit)$conf.low)), row(coef(fit)) == 4)
  turned <- tensor_entries(cbind("b", "C"), 4:3, list(letters[c(3, 4, 1, 2)], LETTERS[1:3]))
  expect_equal(predict(fit, turned), coef(fit)["b", "C"])
  expect_refused(tensor_entries(cbind(5, 1), 4:3), "1 to 4")
  expect_refused(tensor_entries(index, 4:3, list("a", NULL)), "dimnames")
  expect_refused(update(fit, tensor_entries(index, c(3, 3)), y), "3 x 3")
})
