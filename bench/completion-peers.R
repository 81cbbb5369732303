# Error and time beside the CRAN packages softImpute and tensorMiss, on planned samples, on real
# gaps and on a sparse table. Each peer gets the best of a few settings, picked against the truth,
# and is charged only for that one fit. tensorMiss needs Rcpp 1.0.11 or later.
source("bench/common.R")
options(lowtensor.threads = 1)

#' The root mean square error and the processor time of the best of some fits
#' @param settings Vector.
#' @param predict_with Function of one setting, which gives the predictions.
#' @param truth Numeric vector.
best_of <- function(settings, predict_with, truth) {
  trials <- lapply(settings, function(setting) {
    set.seed(1)
    seconds <- sum(system.time(values <- suppressWarnings(predict_with(setting)))[1:2])
    data.frame(error = sqrt(mean((values - truth)^2)), seconds)
  })
  trials <- do.call(rbind, trials)
  trials[c(which.min(trials$error), 1)[1], ]
}

#' softImpute on the centred unfolding along mode 1
#' @param observed Observations.
#' @param at Integer matrix: the entries to predict.
#' @param share Number: the penalty, as a share of the least that fits nothing.
soft_impute <- function(observed, at, share) {
  column <- function(index) index[, 2] + observed$dim[2] * (index[, 3] - 1)
  columns <- unique(c(column(observed$index), column(at)))
  centre <- mean(observed$values)
  # A last column with one zero fixes the matrix's size.
  x <- softImpute::Incomplete(
    c(observed$index[, 1], observed$dim[1]),
    c(match(column(observed$index), columns), length(columns) + 1), c(observed$values - centre, 0)
  )
  fit <- softImpute::softImpute(x, min(20, dim(x) - 1), share * softImpute::lambda0(x))
  centre + softImpute::impute(fit, at[, 1], match(column(at), columns))
}

#' tensorMiss, with the third mode as time
#' @param observed,at As for `soft_impute()`.
#' @param rank Whole number: that of both other modes; 0 lets it choose.
tensor_miss <- function(observed, at, rank) {
  x <- aperm(unname(as.array(observed)), c(3, 1, 2))
  fit <- tryCatch(tensorMiss::miss_factor_est(x, c(rank, rank)), error = function(error) NULL)
  if (is.null(fit)) NA else fit$imputation[at[, c(3, 1, 2)]]
}

#' Score every package on one problem
#' @param name String.
#' @param observed,at As for `soft_impute()`.
#' @param truth Numeric vector: the values at `at`.
compare <- function(name, observed, at, truth) {
  rows <- list(
    lowtensor = best_of(1, function(unused) predict(tubal_complete(observed), at), truth),
    softImpute = best_of(c(0.5, 0.1, 0.02), function(s) soft_impute(observed, at, s), truth),
    tensorMiss = if (prod(observed$dim) < 1e7) {
      best_of(c(0, 3, 8), function(rank) tensor_miss(observed, at, rank), truth)
    }
  )
  rows <- Filter(Negate(is.null), rows)
  cbind(problem = name, package = names(rows), do.call(rbind, rows), spread = sd(truth))
}

#' Score every package on the entries of an array that are hidden
#' @param name String.
#' @param x,truth Arrays.
compare_dense <- function(name, x, truth) {
  at <- unname(which(is.na(x) & !is.na(truth), arr.ind = TRUE))
  compare(name, as_tensor(x), at, truth[at])
}

rows <- list()
for (name in c("metro", "seismic")) {
  for (pattern in c("cross", "scattered")) {
    case <- completion_case(name, pattern)
    rows <- c(rows, list(compare_dense(paste0(name, ", ", pattern), case$x, case$truth)))
  }
}

set.seed(1)
parking <- readRDS(shared_data("traffic_birmingham_parking.rds"))
days <- replace(parking, runif(prod(dim(parking)[1:2])) < 0.15, NA)
rows$parking <- compare_dense("parking, whole days", days, parking)

runs <- german_pm10
for (run in 1:400) runs[sample(53, 1), sample(336, 1) + 0:29, sample(5, 1)] <- NA
rows$runs <- compare_dense("PM10, 30-day runs", runs, german_pm10)

ratings <- readRDS(shared_data("ratings_movielens.rds"))
ratings$year <- format(as.POSIXct(ratings$timestamp, "UTC", origin = "1970-01-01"), "%Y")
table <- as_tensor(ratings, "rating", c("user", "movie", "year"))
# A tenth of the ratings are hidden, of films that have another.
hidden <- runif(nobs(table)) < 0.1
hidden <- hidden & table$index[, 2] %in% table$index[!hidden, 2]
observed <- replace(table, "values", list(replace(table$values, hidden, NA)))
rows$ratings <- compare("ratings", as_tensor(observed), table$index[hidden, ], table$values[hidden])
save_result("completion-peers", do.call(rbind, rows))
