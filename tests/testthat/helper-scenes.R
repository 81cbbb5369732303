# Arrays with gaps that the tests of refinement, intervals and plots share.

hide_at_random <- function(x, share) {
  replace(x, stats::runif(length(x)) < share, NA)
}

# A corner of the Landsat scene, sampled on a cross or anywhere, and its default fit. Each is fitted
# once.
scene_case <- local({
  cases <- list()
  function(pattern = c("scattered", "cross")) {
    pattern <- match.arg(pattern)
    if (is.null(cases[[pattern]])) {
      truth <- landsat[1:80, 61:150, c("red", "green", "blue")]
      withr::local_seed(1)
      x <- tccs_sample(truth, slices = if (pattern == "cross") 0.4 else 1, rate = 0.4)
      cases[[pattern]] <<- list(truth = truth, x = x, fit = tubal_complete(x))
    }
    cases[[pattern]]
  }
})

# The share of the gaps that intervals cover, inside the cross and outside it.
gap_coverage <- function(fit, truth, level) {
  gaps <- which(is.na(as.array(fit$observations)), arr.ind = TRUE)
  limits <- predict(fit, gaps, "prediction", level)
  covered <- truth[gaps] >= limits[, "lwr"] & truth[gaps] <= limits[, "upr"]
  c(tapply(covered, !(gaps[, 1] %in% fit$rows | gaps[, 2] %in% fit$cols), mean))
}
