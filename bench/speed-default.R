# Default tubal_complete(x), with all its tuning, beside one untuned TNN fit in plain R.
source("bench/common.R")
load_reference("tnn")

# ADMM takes more iterations than this to reach 1e-8 on every case, and each costs the same. So a
# few are timed, which understates the baseline and saves several minutes.
fewest_iterations <- 200
timed_iterations <- 6

rows <- lapply(names(completion_cases), function(case) {
  x <- completion_case(case, "scattered")$x
  few <- best_time(function() reference_tnn(x, max_iterations = timed_iterations, penalty = 1), 2)
  do.call(rbind, lapply(c("cross", "scattered"), function(pattern) {
    x <- completion_case(case, pattern)$x
    speed_row(
      paste0("tubal_complete(x) with all its tuning: ", case, ", ", pattern),
      paste(fewest_iterations, "iterations of TNN in plain R"),
      few * fewest_iterations / timed_iterations, best_time(function() tubal_complete(x)),
      target = 2
    )
  }))
})
save_result("speed-default", do.call(rbind, rows))
