#' Cut lag tensors from a series
#'
#' Pairs each time of a multivariate series with the window of times before it, ready for
#' [online_tucker()].
#'
#' To go on with a stream, start the next piece of the series `lags + horizon - 1` times before the
#' first new one. Windows overlap, so if the errors may be correlated in time, give blocks of times
#' as the `cluster` of [online_tucker()].
#'
#' @param series Numeric array with time along its last axis, such as station by day. For a `ts`
#'   matrix, whose rows are times, the times are moved last. Gaps stay `NA`.
#' @param lags Whole number: the times in each window.
#' @param horizon Whole number: how many steps after its window's end each response lies.
#' @return A list, with `n = times - lags - horizon + 1` observations:
#'   * `x`: the windows. The time axis is replaced by one of lags, oldest first, and one of
#'     observations, which are labelled with their response's time.
#'   * `y`: the series at the responses' times. Pick one of its rows as the response.
#' @examples
#' week <- lag_tensor(irish_wind, lags = 7)
#' dim(week$x)
#' head(week$y["DUB", ])
#' @export
lag_tensor <- function(series, lags, horizon = 1) {
  if (stats::is.mts(series)) series <- t(series)
  series <- as.array(as_plain_array(series))
  lags <- check_count(lags)
  horizon <- check_count(horizon)
  time <- length(dim(series))
  shape <- dim(series)[-time]
  n <- as.double(dim(series)[time]) - lags - horizon + 1
  if (n < 1) {
    abort_input(
      "{.arg series} needs at least {format_count(lags + horizon)} times along its last axis for",
      "these {.arg lags} and {.arg horizon}, but it is {format_shape(dim(series))}."
    )
  }
  check_memory(8 * prod(shape, lags, n), "The array of lags")
  labels <- if (is.null(dimnames(series))) vector("list", time) else dimnames(series)
  targets <- lags + horizon - 1 + seq_len(n)
  labels[time] <- list(labels[[time]][targets])
  lag_labels <- list(lag = as.character(horizon + lags - seq_len(lags)))

  columns <- matrix(series, prod(shape), dim(series)[time])
  x <- columns[, outer(seq_len(lags), seq_len(n) - 1L, "+")]
  dim(x) <- c(shape, lags, n)
  dimnames(x) <- c(labels[-time], lag_labels, labels[time])
  y <- array(columns[, targets], c(shape, n), join_dimnames(labels))
  list(x = x, y = if (time == 1) c(y) else y)
}
