# A stream of 100 x 100 x 100 arrays at rank 3, under the default settings: when it reaches
# intervals, its peak memory, and the speed of update() after that. It takes about five minutes.
source("bench/engine-common.R")
set.seed(1)

#' The most memory that this process has held, in megabytes, on Linux
peak_megabytes <- function() {
  if (!file.exists("/proc/self/status")) {
    return(NA_real_)
  }
  as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) * 1024e-6
}

truth <- simulate_tucker(rep(100, 3), 3, 0)
draw <- window_stream(truth$coefficient)
fit <- settled_fit(draw, 10, least = 0, rank = 3)
map <- entry_map(fit)
save_result("large-stream", data.frame(
  n = nobs(fit), discarded = diagnose(fit)$discarded, peak_megabytes = peak_megabytes(),
  fit_megabytes = as.numeric(object.size(fit)) / 1e6,
  error = sqrt(sum((map$estimate - truth$coefficient)^2) / sum(truth$coefficient^2)),
  coverage = mean(map$conf.low <= truth$coefficient & truth$coefficient <= map$conf.high)
))
save_result("speed-large-stream", update_rows(fit, truth, draw, 50, c(1, 100)))
