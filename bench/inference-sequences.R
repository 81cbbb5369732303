# How often an interval misses at any of 100 looks, and what a confidence sequence costs in width.
source("bench/inference-common.R")

settings <- list(
  list(method = "newton", dim = c(6, 5, 4), rank = 2, batch = 40),
  list(method = "newton", dim = c(9, 7), rank = NULL, batch = 40),
  list(method = "sgd", dim = c(5, 4, 3), rank = 2, batch = 60)
)

#' One stream: the share of eight forms that ever miss, and the largest ratio of the two widths
#' @param setting List: an item of `settings`.
watch_stream <- function(setting) {
  truth <- simulate_tucker(setting$dim, 2, n = 0)$coefficient
  weights <- c(
    lapply(sample(length(truth), 6), function(at) replace(0 * truth, at, 1)),
    list(replace(0 * truth, 2:3, c(1, -1)), 0 * truth + 1)
  )
  values <- vapply(weights, function(form) sum(form * truth), numeric(1))
  fit <- NULL
  missed <- matrix(FALSE, 8, 2)
  ratio <- 0
  looks <- 0
  while (looks < 100) {
    data <- simulate_tucker(n = setting$batch, coefficient = truth)
    fit <- extend(fit, data, rank = setting$rank, method = setting$method)
    forms <- linear_forms(fit, weights)
    ends <- list(confint(forms), confint(forms, type = "sequence"))
    if (anyNA(ends[[1]])) next
    looks <- looks + 1
    missed <- missed | vapply(ends, function(end) values < end[, 1] | values > end[, 2], logical(8))
    ratio <- max(ratio, diff(t(ends[[2]])) / diff(t(ends[[1]])))
  }
  c(colMeans(missed), ratio)
}

set.seed(1)
save_result("inference-sequences", do.call(rbind, lapply(settings, function(setting) {
  runs <- replicate(replicates(80), watch_stream(setting))
  data.frame(
    method = setting$method, shape = paste(setting$dim, collapse = " x "),
    rank = if (is.null(setting$rank)) "automatic" else format(setting$rank),
    pointwise_miss = mean(runs[1, ]), sequence_miss = mean(runs[2, ]),
    error = sd(runs[2, ]) / sqrt(ncol(runs)), widest_ratio = max(runs[3, ]), replicates = ncol(runs)
  )
})))
