# Completion at a given rank, beside ITCURTC in plain R, and on the t-CCS paper's largest problem.
source("bench/common.R")
load_reference("itcurtc")
load_reference("expectations")

methods <- c("itcurtc", "factor")

#' Time both solvers to an error of 1e-6, from an array with gaps
#' @param rank Whole number.
#' @param rate Number: the share that is observed, in a quarter of the slices.
exact_rows <- function(rank, rate) {
  set.seed(1)
  truth <- simulate_tubal(c(256, 256, 64), rank)
  observed <- tccs_sample(truth, 0.25, rate = rate)
  x <- as.array(observed)
  # Steps of 1 / p are the baseline's fastest here.
  baseline <- system.time(parts <- reference_itcurtc(
    x, observed$rows, observed$cols, rank,
    pace = 1, iterations = 200, tolerance = 5e-7
  ))[["elapsed"]]
  stopifnot(relative_error(reference_array(parts, rank), truth) < 1e-6) # nolint
  do.call(rbind, lapply(methods, function(method) {
    stopifnot(relative_error(fitted(tubal_complete(x, rank, method)), truth) < 1e-6) # nolint
    work <- sprintf("\"%s\" to 1e-6, 256 x 256 x 64, rank %d", method, rank)
    seconds <- best_time(function() tubal_complete(x, rank, method))
    speed_row(work, "ITCURTC in plain R", baseline, seconds, 20)
  }))
}

#' Time both solvers on a large photograph, where each must do at least as well as the baseline
#' @param name String: the part of the file's name after "photo_large_".
photo_rows <- function(name) {
  photo <- jpeg::readJPEG(shared_data(paste0("photo_large_", name, ".jpg")))
  case <- hide_entries(photo, "cross", 0.13, 0.2)
  baseline <- system.time(parts <- reference_itcurtc(case$x, case$rows, case$cols, 35))[["elapsed"]]
  reference <- case_psnr(ifelse(is.na(case$x), reference_array(parts, 35), case$x), case$truth)
  labels <- c("\"itcurtc\"", "\"factor\", tuned", "\"factor\", holdout = 0")
  controls <- list(tubal_control(), tubal_control(), tubal_control(holdout = 0))
  do.call(rbind, Map(labels, methods[c(1, 2, 2)], controls, f = function(label, method, control) {
    seconds <- system.time(
      fit <- tubal_complete(case$x, 35, method, control = control)
    )[["elapsed"]]
    gain <- case_psnr(as.array(fit), case$truth) - reference
    work <- sprintf("%s, photograph %s, rank 35 (%+.2f dB)", label, format_size(photo), gain)
    speed_row(work, "ITCURTC in plain R", baseline, seconds, 10)
  }))
}

#' An array's shape as text
#' @param x Array.
format_size <- function(x) {
  paste(dim(x), collapse = " x ")
}

#' The most memory, in bytes, that this process has held since the last call (on Linux)
peak_memory <- function() {
  peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  gc()
  cat("5", file = "/proc/self/clear_refs")
  1024 * as.numeric(gsub("\\D", "", peak))
}

#' Solve a sparse problem of rank 2 whose array is never formed
#' @param dim Three whole numbers.
sparse_rows <- function(dim) {
  set.seed(1)
  left <- random_array(c(dim[1], 2, dim[3]))
  right <- random_array(c(2, dim[2:3]))
  # The plan's entries are read from a few horizontal slices at a time.
  read <- function(index) {
    values <- numeric(nrow(index))
    for (entries in split(seq_len(nrow(index)), (index[, 1] - 1L) %/% 32L)) {
      at <- index[entries, , drop = FALSE]
      rows <- unique(at[, 1])
      slab <- tubal_product(left[rows, , , drop = FALSE], right)
      values[entries] <- slab[cbind(match(at[, 1], rows), at[, 2:3])]
    }
    values
  }
  observed <- tccs_observe(tccs_design(dim, 0.25, rate = 0.15), read)
  at <- vapply(dim, sample.int, integer(1e4), size = 1e4, replace = TRUE)
  truth <- read(at)
  do.call(rbind, lapply(methods, function(method) {
    peak_memory()
    fit <- tubal_complete(observed, 2, method)
    seconds <- best_time(function() tubal_complete(observed, 2, method))
    data.frame(
      shape = paste(dim, collapse = " x "), method, seconds,
      nanoseconds = 1e9 * seconds / nobs(observed),
      error = relative_error(predict(fit, at), truth),
      observed_mb = as.numeric(object.size(observed)) / 1e6, peak_mb = peak_memory() / 1e6
    )
  }))
}

# First, while the process holds nothing else.
save_result("completion-scale", rbind(sparse_rows(c(256, 256, 64)), sparse_rows(c(768, 768, 256))))
save_result("speed-completion", rbind(
  exact_rows(2, 0.15), exact_rows(5, 0.25), photo_rows("porch"), photo_rows("sunset")
))
