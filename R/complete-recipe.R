# A recipe is a sequence of moves, each taken as far as the held-out entries favour.

# A move that lowers the hold-out error by a smaller share is not repeated.
least_move_gain <- 0.003

#' How many moves to try: fewer on large arrays, where each takes seconds
#' @param size Number of entries.
#' @noRd
move_budget <- function(size) {
  round(min(max(12 * (2e6 / size)^(1 / 3), 7), 12))
}

#' Choose moves and their step lengths on held-out entries
#'
#' Each move is tried once. After that, the next is the one that gained most when last tried.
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
  steps <- list()
  budget <- move_budget(length(estimate))
  for (turn in seq_len(budget)) {
    chosen <- which.max(gains)
    # Where the first six moves do nothing, the factors have already said all there is to say.
    fruitless <- turn > 6 && error() > (1 - least_move_gain) * errors[1]
    if (fruitless || !isTRUE(gains[chosen] > least_move_gain)) break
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
    job$progress(0.75 * turn / budget)
  }
  gain <- if (errors[1] > 0) 1 - errors[length(errors)] / errors[1] else 0
  list(steps = steps, estimate = state$estimate, errors = errors, gain = gain)
}

#' Bring the held-out entries into a recipe's estimate
#'
#' Where the recipe has left the factor fit far behind, repeating the best of its late steps from
#' its own estimate does as well as repeating them all. Otherwise the better factors of all the data
#' matter more, and it starts again from those.
#' @param recipe List from `learn_recipe()`.
#' @param start Numeric array in the frame: the factor fit to all the data.
#' @param known,job As for `learn_recipe()`, with all the data.
#' @noRd
finish_recipe <- function(recipe, start, known, job) {
  steps <- recipe$steps
  gains <- vapply(steps, `[[`, 0, "gain")
  count <- if (any(known$part == 2)) 5 else 3
  warm <- length(steps) > count + 1 && recipe$gain > if (length(start) > 1e5) 0.1 else 0.3
  if (warm) {
    late <- utils::tail(seq_along(steps), min(count + 2, length(steps) - 2))
    steps <- steps[sort(utils::head(late[order(-gains[late])], count))]
  } else {
    steps <- steps[gains >= min(least_move_gain, max(gains))]
  }
  state <- place_data(if (warm) recipe$estimate else start, known)
  for (i in seq_along(steps)) {
    step <- steps[[i]]
    change <- propose_change(step$move, state$estimate, known, -step$turn, job$threads)
    state <- follow_change(state, change, step$lengths, known)
    job$progress(0.75 + 0.25 * i / length(steps))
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
