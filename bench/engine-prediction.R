# Out-of-sample error on real responses, with automatic rank, beside ridge regression on the
# flattened arrays.
source("bench/common.R")
options(lowtensor.threads = 1)
set.seed(1)

#' Predictions of ridge regression, tuned by leave-one-out cross-validation
#' @param x,new Matrices with one column for each observation.
#' @param y Numeric vector.
ridge_predictions <- function(x, y, new) {
  centre <- rowMeans(x)
  parts <- eigen(tcrossprod(x - centre), symmetric = TRUE)
  scores <- crossprod(x - centre, parts$vectors)
  gains <- 1 / outer(parts$values, mean(parts$values) * 10^seq(-5, 3, by = 0.25), "+")
  weights <- drop(crossprod(scores, y - mean(y))) * gains
  left_out <- (y - mean(y) - scores %*% weights) / (1 - 1 / length(y) - scores^2 %*% gains)
  best <- which.min(colMeans(left_out^2))
  mean(y) + drop(crossprod(new - centre, parts$vectors %*% weights[, best]))
}

#' One row of the table: the first `n` observations train, and the last `tested` test
#' @param name String.
#' @param data List of `x` and `y`.
#' @param n,tested Whole numbers.
compare <- function(name, data, n, tested) {
  dim <- head(dim(data$x), -1)
  x <- matrix(data$x, prod(dim))
  train <- seq_len(n)
  test <- tail(seq_along(data$y), tested)
  fit <- online_tucker(array(x[, train], c(dim, n)), data$y[train])
  ours <- mean((predict(fit, array(x[, test], c(dim, tested))) - data$y[test])^2)
  ridge <- mean((ridge_predictions(x[, train], data$y[train], x[, test]) - data$y[test])^2)
  rank <- paste(fit$rank, collapse = "x")
  data.frame(data = name, n, rank, ours, ridge, ratio = ours / ridge)
}

air <- air_quality_case()
order <- sample(length(air$y))
shuffled <- list(x = air$x[, , , order], y = air$y[order])
sizes <- c(500, 1000, 2000, 5000, 10000, 25000)
rows <- c(
  lapply(sizes, compare, name = "air quality, in time order", data = air, tested = 10000),
  lapply(sizes, compare, name = "air quality, shuffled", data = shuffled, tested = 10000)
)
fashion <- readRDS(shared_data("fashion_mnist_20000.rds"))
pairs <- list(
  c("T-shirt/top", "Shirt"), c("Pullover", "Coat"), c("Sneaker", "Ankle boot"),
  c("Trouser", "Dress")
)
for (pair in pairs) {
  kept <- fashion$y %in% pair
  data <- list(x = fashion$x[, , kept], y = as.numeric(fashion$y[kept] == pair[1]))
  name <- paste(pair, collapse = " or ")
  rows <- c(rows, lapply(c(500, 1500, 2900), compare, name = name, data = data, tested = 1000))
}
save_result("engine-prediction", do.call(rbind, rows))
