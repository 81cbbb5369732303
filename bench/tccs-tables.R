# Tables 2 to 4 of the t-CCS paper, on our own photograph, MRI and seismic data: t-CCS samples
# beside Bernoulli samples of the same overall rate.
source("bench/common.R")
options(lowtensor.threads = 1)

studies <- list(
  photograph = list(case = "building", slices = c(0.11, 0.12, 0.13), rates = c(0.12, 0.16, 0.2)),
  MRI = list(case = "mri", slices = c(0.23, 0.25, 0.27), rates = c(0.1, 0.2, 0.3)),
  seismic = list(case = "seismic", slices = c(0.15, 0.16, 0.17), rates = c(0.12, 0.2, 0.27))
)

#' Complete one sample, and score it
#' @param truth Array.
#' @param rate,slices As for `tccs_sample()`.
#' @param method String, as for `tubal_complete()`.
score_sample <- function(truth, rate, slices, method) {
  set.seed(1)
  observed <- tccs_sample(truth, slices = slices, rate = rate)
  control <- if (method == "tnn") tubal_control(holdout = 0, tolerance = 1e-4) else tubal_control()
  time <- system.time(fit <- tubal_complete(observed, method = method, control = control))
  data.frame(
    rate, slices, method,
    rank = fit$rank, psnr = psnr(fit, truth), ssim = ssim(fit, truth), seconds = sum(time[1:2])
  )
}

tables <- Map(function(data, study) {
  truth <- completion_cases[[study$case]]$load()
  runs <- merge(data.frame(rate = study$rates), data.frame(
    slices = c(study$slices, study$slices[3], 1), method = c(rep("itcurtc", 3), "factor", "tnn")
  ))
  rows <- Map(score_sample, list(truth), runs$rate, runs$slices, runs$method)
  cbind(data, do.call(rbind, rows))
}, names(studies), studies)
save_result("tccs-tables", do.call(rbind, tables))
