# Saves one completion fit of each kind, with its intervals, for the test of format 1.
# Run it from the project's root only when a new format is added, and keep the older files.
library(lowtensor)
source("tests/testthat/helper-gaps.R")

set.seed(1)
exact <- tccs_sample(simulate_tubal(c(16, 14, 4), 1), 0.5, 0.8)
noisy <- replace(exact, "values", list(with_noise(exact$values)))
scene <- with_gaps(landsat[1:16, 1:16, 1:3])
fits <- list(
  exact = tubal_complete(exact),
  tuned = complete_unrefined(noisy, 1, transform = "learnt", robust = TRUE, bounds = c(-2, 2)),
  turned = complete_unrefined(array(scene, c(16, 8, 2, 3)), 2, tube = 2:3),
  refined = tubal_complete(scene),
  itcurtc = tubal_complete(noisy, 1, "itcurtc"),
  tnn = tubal_complete(as.array(noisy), method = "tnn")
)
stopifnot(fits$exact$exact, fits$refined$refinement$used)
saved <- lapply(fits, function(fit) {
  list(fit = fit, limits = predict(fit, interval = "prediction", level = 0.8))
})
saveRDS(saved, "tests/testthat/fixtures/completion-format-1.rds", compress = "xz")
