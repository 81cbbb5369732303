# What a second thread gains, and what R's reference BLAS costs. Each set-up is timed in a new
# process, which runs this script with the name of a file for its times. The reference BLAS is
# Debian's.
source("bench/engine-common.R")

#' The seconds that each piece of work takes in this process
time_work <- function() {
  set.seed(1)
  draw <- window_stream(simulate_tucker(c(32, 32, 32), 3, 0)$coefficient)
  fit <- settled_fit(draw, 200, least = 6000, rank = 3)
  observed <- tccs_sample(simulate_tubal(c(256, 256, 64), 3), 0.25, rate = 0.2)
  scene <- tccs_sample(landsat, 0.3, 0.6)
  c(
    `update(), 32x32x32, rank 3` = update_seconds(fit, draw(200), 20),
    `"itcurtc", 256 x 256 x 64, rank 3` = best_time(function() {
      tubal_complete(observed, 3, "itcurtc")
    }),
    `"factor", 256 x 256 x 64, rank 3` = best_time(function() tubal_complete(observed, 3)),
    `tubal_complete(x), 128 x 160 x 6` = best_time(function() tubal_complete(scene))
  )
}

#' `time_work()` in a new process
#' @param variables Character: its environment variables, as "NAME=value".
time_under <- function(variables = character()) {
  file <- tempfile()
  stopifnot(system2("Rscript", c("bench/speed-setups.R", file), env = variables) == 0)
  readRDS(file)
}

file <- commandArgs(trailingOnly = TRUE)
if (length(file) > 0) {
  saveRDS(time_work(), file)
} else {
  reference <- Sys.glob(c("/usr/lib/*/blas/libblas.so.3", "/usr/lib/*/lapack/liblapack.so.3"))
  stopifnot(length(reference) == 2)
  usual <- time_under()
  plain <- time_under(paste0("LD_PRELOAD=", paste(reference, collapse = ":")))
  work <- names(usual)
  save_result("speed-setups", rbind(
    speed_row(work, "the same on one thread", time_under("LOWTENSOR_THREADS=1"), usual, 1.6),
    speed_row(paste0(work, ", reference BLAS"), "the same on OpenBLAS", usual, plain, 0.5)
  ))
}
