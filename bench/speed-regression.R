# Speed of the streaming engine. LOWTENSOR_PYTHON names a Python that has TensorLy, such as that of
# `micromamba create -p DIR -c conda-forge tensorly`; without it, that row is left out.
source("bench/engine-common.R")
set.seed(1)

#' The rows for `update()` of a settled stream of cubes
#' @param length Whole number: the length of each mode.
#' @param batch Whole number: the observations in a call.
settled_rows <- function(length, batch) {
  truth <- simulate_tucker(rep(length, 3), 3, 0)
  draw <- window_stream(truth$coefficient)
  fit <- settled_fit(draw, batch, least = 6000, rank = 3)
  if (length < 32) {
    return(update_rows(fit, truth, draw, batch, c(NA, 15)))
  }
  rows <- update_rows(fit, truth, draw, batch, c(1, 100))
  rbind(rows, if (length == 32) update_rows(fit, truth, draw, 1, c(NA, 10)))
}

#' The row for a whole fit with intervals, beside TensorLy's fit without
#' @param python String: the interpreter's path.
tensorly_row <- function(python) {
  data <- simulate_tucker(c(16, 16, 16), 3, 8000)
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  writeBin(c(data$x), file.path(folder, "x"))
  writeBin(data$y, file.path(folder, "y"))
  theirs <- as.numeric(system2(python, c("bench/tensorly-fit.py", folder, 16, 3), stdout = TRUE))
  whole_fit <- function() entry_map(online_tucker(data$x, data$y, 3))$estimate
  estimates <- list(whole_fit(), readBin(file.path(folder, "coefficient"), "double", 16^3))
  errors <- vapply(estimates, function(x) sqrt(sum((x - data$coefficient)^2)), numeric(1))
  speed_row(
    sprintf("whole fit with intervals, 16x16x16, n = 8,000 (error %.4f)", errors[1]),
    sprintf("TensorLy's TuckerRegressor (error %.4f)", errors[2]), theirs, best_time(whole_fit), 10
  )
}

#' The row for two workers on a source that takes 2 ms to give each array
workers_row <- function() {
  read <- function(items) {
    Sys.sleep(0.002 * length(items))
    array(sin(outer(1:120, 120 * items, "+")^2), c(6, 5, 4, length(items)))
  }
  environment(read) <- globalenv()
  first <- simulate_tucker(n = 20000, coefficient = array(1, c(6, 5, 4)))
  fit <- online_tucker(first$x, first$y, 1, control = tucker_control(memory = 0, threads = 1))
  y <- colSums(sin(outer(1:120, 120 * 1:4000, "+")^2)) + rnorm(4000)
  add <- function() update(fit, tensor_source(1:4000, read), y)
  serial <- best_time(add)
  old <- future::plan(future::multisession, workers = 2)
  on.exit(future::plan(old))
  shared <- best_time(add, budget = 8)
  speed_row("update() from a slow source, two workers", "one process", serial, shared, 1.6)
}

python <- Sys.getenv("LOWTENSOR_PYTHON")
save_result("speed-regression", rbind(
  settled_rows(10, 1000), settled_rows(32, 200), settled_rows(50, 100),
  if (nzchar(python)) tensorly_row(python), workers_row()
))
