# A fit's `track` is `NULL`, or a list of the checked `forms` and their `record`: a matrix of the
# columns below, with one row for each form at each checkpoint.
record_columns <- c("seen", "n", "df", "estimate", "variance", "guard_estimate", "guard_variance")
most_checkpoints <- 200
checkpoint_growth <- 1.2

#' Check the forms to track, and start their record
#' @param track Any object; see `linear_forms()`.
#' @param dim,dimnames Integer vector, and list or `NULL`: the coefficient's.
#' @noRd
check_track <- function(track, dim, dimnames) {
  if (is.null(track)) {
    return(NULL)
  }
  record <- matrix(0, 0, length(record_columns), dimnames = list(NULL, record_columns))
  list(forms = check_forms(track, dim, dimnames, "track"), record = record)
}

#' A fit's tracked forms and their record, if they are whole
#' @param fit A fit that tracks forms.
#' @noRd
check_tracked <- function(fit) {
  track <- fit$track
  forms <- if (is.list(track)) track$forms
  whole <- is.list(forms) && is.character(forms$names) && is.matrix(forms$x) && isTRUE(all(
    ncol(forms$x) == length(forms$names), forms$kind %in% c("dense", "entries"),
    nrow(forms$x) == if (identical(forms$kind, "dense")) prod(fit$dim) else length(fit$dim),
    identical(colnames(track$record), record_columns), NROW(track$record) %% ncol(forms$x) == 0
  ))
  if (!whole) abort_damaged("track")
  track
}

#' The count of observations at which a long batch must pause to be recorded
#' @param fit A fit that tracks forms.
#' @noRd
next_checkpoint <- function(fit) {
  grid <- ceiling(sum(fit$dim) * checkpoint_growth^(0:200))
  grid[grid > fit$n][1]
}

#' Record the tracked forms, unless the stream has grown by under 1% since they last were
#' @param fit A fit that tracks forms.
#' @noRd
record_checkpoint <- function(fit) {
  if (fit$n <= 1.01 * max(check_tracked(fit)$record[, "seen"], 0)) {
    return(fit)
  }
  record <- rbind(fit$track$record, current_record(fit))
  seen <- unique(record[, "seen"])
  if (length(seen) > most_checkpoints) {
    crowded <- seen[which.min(diff(log(seen), lag = 2)) + 1]
    record <- record[record[, "seen"] != crowded, , drop = FALSE]
  }
  fit$track$record <- record
  fit
}

#' The rows of the record for the present moment
#' @param fit A fit that tracks forms.
#' @noRd
current_record <- function(fit) {
  reading <- read_forms(inference_state(fit), fit$track$forms)
  guard <- if (is.null(reading$guard)) reading else reading$guard
  rows <- cbind(
    fit$n, reading$n, reading$df, reading$estimate, reading$variance, guard$estimate, guard$variance
  )
  dimnames(rows) <- list(NULL, record_columns)
  rows
}

#' How the tracked forms have changed over a stream
#'
#' A fit made with `track` records those forms at the end of each call that makes the stream over 1%
#' longer, and within a call each time it grows by a fifth. At most 200 checkpoints are kept: past
#' that, the most crowded are dropped. The last rows are always those of the present fit.
#'
#' @param fit A fit from [online_tucker()], made with `track`.
#' @param level Number between 0 and 1: the confidence level.
#' @param type `"pointwise"` intervals hold at one time chosen in advance; a `"sequence"` holds at
#'   all times together. See [linear_forms()].
#' @inheritParams linear_forms
#' @return A data frame with one row for each form at each checkpoint: `n` (the observations seen),
#'   `term`, `estimate`, `std.error`, `conf.low` and `conf.high`. The last three are `NA` at times
#'   when the fit could not back an interval.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(6, 5, 4), rank = 2, n = 1000)
#' fit <- online_tucker(data$x, data$y, rank = 2, track = list(corner = c(1, 1, 1)))
#' tail(fit_history(fit, type = "sequence"))
#' plot(fit, "history")
#' @export
fit_history <- function(fit, level = 0.95, type = c("pointwise", "sequence"), horizon = NULL) {
  check_online_fit(fit)
  level <- check_level(level)
  type <- check_choice(type)
  if (is.null(fit$track)) {
    abort_input("This fit has no history: give {.arg track} to {.fn online_tucker}.")
  }
  record <- check_tracked(fit)$record
  if (!fit$n %in% record[, "seen"]) record <- rbind(record, current_record(fit))
  reading <- as.list(as.data.frame(record))
  reading$guard <- list(estimate = reading$guard_estimate, variance = reading$guard_variance)
  multiplier <- switch(type,
    pointwise = pointwise_multiplier(level, reading$df),
    sequence = sequence_multiplier(level, reading$df, reading$n, horizon, fit$dim)
  )
  data.frame(
    n = reading$seen, term = fit$track$forms$names, estimate = reading$estimate,
    std.error = standard_errors(reading), interval_ends(reading, multiplier)
  )
}
