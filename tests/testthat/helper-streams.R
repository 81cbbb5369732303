no_memory <- function(...) tucker_control(memory = 0, ...)

# The largest difference between two fits' entries, in standard errors.
largest_gap <- function(fit, other) {
  max(abs(coef(fit) - coef(other)) / entry_map(fit)$std.error)
}

# The share of a coefficient's entries that a fit's intervals cover.
entry_coverage <- function(fit, truth) {
  map <- entry_map(fit)
  mean(map$conf.low <= truth & truth <= map$conf.high)
}

# Some of the observations of an order-3 stream.
take <- function(data, rows) {
  list(x = data$x[, , , rows, drop = FALSE], y = data$y[rows], coefficient = data$coefficient)
}

holds_only_data <- function(x) {
  parts <- c(if (is.list(x)) unclass(x), lapply(attributes(x), unname))
  (is.null(x) || is.atomic(x) || is.list(x)) && all(vapply(unname(parts), holds_only_data, NA))
}

# A stream with no random numbers, so that saved fits can be checked against it on any platform.
fixed_stream <- function(rows) {
  wave <- function(i) (sin(i * 12.9898) * 437.585453) %% 1 - 0.5
  x <- array(wave(outer(1:12, 12 * rows, "+")) * sqrt(12), c(4, 3, length(rows)))
  truth <- outer(1:4, c(1, -1, 2)) / 8
  index <- cbind(rows %% 4 + 1, rows %% 3 + 1)
  noise <- wave(rows + 0.5)
  list(
    x = x, y = drop(c(truth) %*% matrix(x, 12)) + noise, truth = truth,
    entries = tensor_entries(index, 4:3), values = truth[index] + noise / 10
  )
}
