# Default tubal_complete(x), with all its tuning, beside one untuned TNN fit in plain R.
source("bench/common.R")
load_reference("tnn")

# On the five smallest cases ADMM takes 204 to 236 iterations to reach 1e-8, and each costs about
# the same. So a few are timed and scaled up, which saves several minutes.
usual_iterations <- 200
timed_iterations <- 6

rows <- lapply(names(completion_cases), function(case) {
  x <- completion_case(case, "scattered")$x
  few <- best_time(function() reference_tnn(x, max_iterations = timed_iterations, penalty = 1), 2)
  do.call(rbind, lapply(c("cross", "scattered"), function(pattern) {
    x <- completion_case(case, pattern)$x
    speed_row(
      paste0("tubal_complete(x) with all its tuning: ", case, ", ", pattern),
      paste(usual_iterations, "iterations of TNN in plain R, from a few"),
      few * usual_iterations / timed_iterations, best_time(function() tubal_complete(x)),
      target = 2
    )
  }))
})
save_result("speed-default", do.call(rbind, rows))
