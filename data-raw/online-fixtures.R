# Saves one streaming fit of each kind, with its intervals, for the test of format 1.
# Run it from the project's root only when a new format is added, and keep the older files.
library(lowtensor)
source("tests/testthat/helper-streams.R")

fit_to <- function(n, ...) {
  data <- fixed_stream(seq_len(n))
  online_tucker(data$x, data$y, ...)
}
data <- fixed_stream(1:400)
fits <- list(
  rows = fit_to(100, 1, track = c(1, 1), batch_id = "first"),
  moments = fit_to(600),
  clustered = fit_to(600, 1, cluster = 1:600 %/% 10),
  linearised = fit_to(600, 1, control = no_memory()),
  searching = update(
    drop_observations(fit_to(5, 1, control = no_memory())),
    data$x[, , 1], data$y[1]
  ),
  entries = online_tucker(data$entries, data$values, 1, intercept = FALSE),
  sgd = fit_to(2000, 1, method = "sgd")
)
saved <- lapply(fits, function(fit) {
  list(fit = fit, map = entry_map(fit)[c("estimate", "conf.low")])
})
saveRDS(saved, "tests/testthat/fixtures/online-format-1.rds", compress = "xz")
