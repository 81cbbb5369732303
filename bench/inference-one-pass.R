# Coverage with real responses and no room for rows, so that each observation is seen once.
source("bench/inference-common.R")

#' Stream draws from a real data set; the target is the fit of the final rank to all of it
#' @param case String: the data's label.
#' @param data List of `x` and `y`.
#' @param rank Whole number, or `NULL` to choose it.
#' @param n Whole number: the length of each stream.
one_pass <- function(case, data, rank, n = 30000) {
  pick <- observations_of(data$x)
  # The set is repeated, so that the small-sample ridge has no part in the target.
  all <- rep(seq_along(data$y), ceiling(1e5 / length(data$y)))
  targets <- list()
  runs <- replicate(replicates(24), {
    fit <- NULL
    for (size in block_sizes(n)) {
      chosen <- sample(length(data$y), size, replace = TRUE)
      block <- list(x = pick(chosen), y = data$y[chosen])
      fit <- extend(fit, block, rank = rank, control = tucker_control(memory = 0))
    }
    key <- toString(fit$rank)
    if (is.null(targets[[key]])) {
      targets[[key]] <<- coef(online_tucker(pick(all), data$y[all], fit$rank))
    }
    covers_forms(fit, targets[[key]])
  })
  data.frame(case, rank = if (is.null(rank)) "automatic" else rank, summarise_runs(runs))
}

set.seed(1)
cases <- list(
  `air quality` = real_case("air"), `T-shirt or shirt` = real_case("fashion"),
  `pullover or coat` = real_case("fashion", c(3, 5))
)
save_result("inference-one-pass", do.call(rbind, lapply(names(cases), function(case) {
  do.call(rbind, lapply(list(1, 2, NULL), one_pass, case = case, data = cases[[case]]))
})))
