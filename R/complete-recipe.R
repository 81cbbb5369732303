# A recipe is a sequence of moves, each taken as far as the held-out entries favour.

#' How many moves to try: fewer on large arrays, where each takes seconds
#' @param size Number of entries.
#' @noRd
move_budget <- function(size) {
  round(min(max(12 * (2e6 / size)^(1 / 3), 7), 12))
}

#' Choose moves and their step lengths on held-out entries
#'
#' Each move is tried once. After that, the next is the one that gained most when last tried. A
#' gain is the share by which a step lowers the error on the hold-out.
#' @param estimate Numeric array in the frame: the start.
#' @param known List from `frame_observations()`.
#' @param held List from `frame_holdout()`.
#' @param moves List from `candidate_moves()`.
#' @param job List: the number of `threads`, and a function from `new_progress()`.
#' @return A list: the `steps` taken, the last `estimate`, the `errors` at the start and after each
#'   step, and the `gain`: the share by which they fell.
#' @noRd
learn_recipe <- function(estimate, known, held, moves, job) {
  state <- place_data(estimate, known)
  residuals <- function() held$values - state$estimate[held$at]
  error <- function() sqrt(sum(held$weights * residuals()^2))
  errors <- error()
  gains <- rep(Inf, length(moves))
  history <- numeric()
  steps <- list()
  budget <- move_budget(length(estimate))
  for (turn in seq_len(budget)) {
    chosen <- which.max(gains)
    if (!isTRUE(gains[chosen] > 0.003) || has_stalled(history, length(moves))) break
    step <- list(move = moves[[chosen]], turn = turn)
    change <- propose_change(step$move, state$estimate, known, turn, job$threads)
    step$lengths <- step_lengths(cbind(change[held$at], state$last[held$at]), residuals(), held)
    gains[chosen] <- 0
    if (any(step$lengths > 0)) {
      state <- follow_change(state, change, step$lengths, known)
      gains[chosen] <- step$gain <- 1 - error() / errors[length(errors)]
      errors <- c(errors, error())
      steps <- c(steps, stats::setNames(list(step), names(moves)[chosen]))
    }
    history[turn] <- gains[chosen]
    job$progress(0.6 * turn / budget)
  }
  gain <- if (errors[1] > 0) 1 - errors[length(errors)] / errors[1] else 0
  list(steps = steps, estimate = state$estimate, errors = errors, gain = gain)
}

#' Have the turns stopped paying?
#' @param history Numeric vector: what each turn so far has gained.
#' @param count Whole number: that of the moves. Until all are tried, more patience is due.
#' @noRd
has_stalled <- function(history, count) {
  if (length(history) > count) {
    sum(utils::tail(history, 3)) < 0.02
  } else {
    length(history) >= 6 && sum(history) < 0.01
  }
}

#' Repeat the steps of a recipe that mattered
#'
#' The hold-out of a cross has wider gaps than the array, in which patches deserve less trust. So
#' there the two best patch steps are taken once more, a short way.
#' @param steps List from `learn_recipe()`.
#' @param estimate,known,job As for `learn_recipe()`, with all the data.
#' @noRd
follow_recipe <- function(steps, estimate, known, job) {
  gains <- vapply(steps, `[[`, 0, "gain")
  patches <- Filter(function(step) step$move$kind != "reweighting", steps[order(-gains)])
  encores <- lapply(utils::head(patches, if (any(known$part == 2)) 2 else 0), function(step) {
    list(move = step$move, turn = -step$turn, lengths = step$lengths * rbind(c(0.2, 0.4), 0))
  })
  steps <- c(steps[gains >= min(0.008, sum(gains) / 20)], encores)
  state <- place_data(estimate, known)
  for (i in seq_along(steps)) {
    step <- steps[[i]]
    change <- propose_change(step$move, state$estimate, known, step$turn, job$threads)
    state <- follow_change(state, change, step$lengths, known)
    job$progress(0.6 + 0.4 * i / length(steps))
  }
  state$estimate
}

#' The estimate with the data in place, and no `last` step
#' @param estimate,known As for `learn_recipe()`.
#' @noRd
place_data <- function(estimate, known) {
  estimate[known$at] <- known$values
  list(estimate = estimate, last = numeric(length(estimate)))
}

#' Move along a proposed change and along the last step
#' @param state List from `place_data()`.
#' @param change Numeric array.
#' @param lengths Matrix from `step_lengths()`.
#' @param known List from `frame_observations()`.
#' @noRd
follow_change <- function(state, change, lengths, known) {
  last <- lengths[1, ][known$part] * change + lengths[2, ][known$part] * state$last
  list(estimate = state$estimate + last, last = last)
}

#' Step lengths that lower the held-out error, inside the cross and outside it
#' @param directions Held entries x 2 matrix: the proposed change, and the last step.
#' @param residuals Numeric vector, at the held entries.
#' @param held List from `frame_holdout()`.
#' @return A 2 x 2 matrix, with a row for each direction and a column for each part.
#' @noRd
step_lengths <- function(directions, residuals, held) {
  grid <- cbind(0, rbind(rep(3:40, 23), rep(-6:16, each = 38)) / 20)
  vapply(c(FALSE, TRUE), function(outside) {
    part <- held$outside == outside
    if (sum(part) < 25) part <- TRUE
    weighted <- directions[part, , drop = FALSE] * held$weights[part]
    curvature <- crossprod(weighted, directions[part, , drop = FALSE])
    slope <- drop(crossprod(weighted, residuals[part]))
    loss <- colSums(grid * (curvature %*% grid - 2 * slope))
    # A gain that two free numbers could take from noise alone does not count.
    noise <- 2 * mean(held$weights[part] * residuals[part]^2)
    grid[, which.min(c(-noise, loss[-1]))]
  }, numeric(2))
}
