# How the studies of completion score a fit. Sourced by them; it runs nothing.

#' The PSNR of a fit and of its factors alone, and the coverage of its 90% intervals
#' @param fit A fit from `tubal_complete()`.
#' @param x,truth Arrays: with gaps, and without. Entries missing in `truth` are not scored.
#' @return A data frame with one row. Coverage is in per cent, inside the cross and outside it.
score_gaps <- function(fit, x, truth) {
  gaps <- which(is.na(x) & !is.na(truth), arr.ind = TRUE)
  limits <- predict(fit, gaps, interval = "prediction", level = 0.9)
  covered <- truth[gaps] >= limits[, "lwr"] & truth[gaps] <= limits[, "upr"]
  inside <- gaps[, 1] %in% fit$rows | gaps[, 2] %in% fit$cols
  factors <- replace(fit, c("dense", "refinement"), list(NULL))
  data.frame(
    psnr = psnr(fit, truth), factors = psnr(factors, truth),
    inside = 100 * mean(covered[inside]), outside = 100 * mean(covered[!inside])
  )
}
