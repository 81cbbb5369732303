# The robust fit with 5% outliers, beside the default fit to the clean data. The real arrays are cut
# to at most 128 x 128 x 12, as each is completed five times.
source("bench/common.R")

#' The PSNR of a fit's gaps, with the true values elsewhere
#' @param x,truth Arrays.
#' @param robust Flag.
gap_psnr <- function(x, truth, robust) {
  set.seed(1)
  fit <- suppressWarnings(tubal_complete(x, control = tubal_control(robust = robust)))
  case_psnr(ifelse(is.na(x), fitted(fit), truth), truth)
}

#' Fit one case clean, and with two kinds of outlier
#' @param name,pattern Strings.
#' @param case List of `x` and `truth`.
score_outliers <- function(name, pattern, case) {
  set.seed(2)
  seen <- which(!is.na(case$x))
  at <- sample(seen, 0.05 * length(seen))
  spikes <- sample(c(-1, 1), length(at), TRUE) * runif(length(at), 5, 10) * sd(case$truth)
  spiked <- replace(case$x, at, case$x[at] + spikes)
  peppered <- replace(case$x, at, sample(range(case$truth), length(at), TRUE))
  data.frame(
    case = name, pattern,
    clean = gap_psnr(case$x, case$truth, FALSE),
    clean_robust = gap_psnr(case$x, case$truth, TRUE),
    spikes_plain = gap_psnr(spiked, case$truth, FALSE),
    spikes_robust = gap_psnr(spiked, case$truth, TRUE),
    pepper_robust = gap_psnr(peppered, case$truth, TRUE)
  )
}

patterns <- rep(c("cross", "scattered"), 3)
rows <- Map(names(completion_cases), patterns, f = function(name, pattern) {
  case <- completion_cases[[name]]
  whole <- case$load()
  middle <- Map(function(size, kept) {
    seq_len(min(size, kept)) + max(size - kept, 0) %/% 2
  }, dim(whole), c(128, 128, 12))
  piece <- whole[middle[[1]], middle[[2]], middle[[3]]]
  score_outliers(name, pattern, hide_entries(piece, pattern, case$slices, case$rate))
})

set.seed(3)
planted <- hide_entries(simulate_tubal(c(100, 100, 10), 3), "cross", 0.3, 0.3)
planted$x <- planted$x + rnorm(length(planted$x), sd = 0.1 * sd(planted$truth))
rows$planted <- score_outliers("rank 3 with noise", "cross", planted)
save_result("completion-robust", do.call(rbind, rows))
