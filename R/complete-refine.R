# The dense refinement of a factor fit. On the hold-out's training part, moves are applied one after
# another, each as far as the held entries favour. That recipe is then repeated on all the data.

#' Refine a factor fit, if the hold-out gains from it
#' @param result List from the factor solver, with its hold-out and the model trained on it.
#' @param view Observations of order 3.
#' @param control List from `tubal_control()`.
#' @return `result`, with `refinement` and, if there was a gain, `dense` and new `predictions`.
#' @noRd
refine_completion <- function(result, view, control) {
  obstacle <- refinement_obstacle(view, result$holdout)
  if (!is.null(obstacle)) {
    result$refinement <- list(used = FALSE, reason = obstacle)
    return(result)
  }
  threads <- resolve_threads(control$threads)
  progress <- new_progress("Refining")
  start <- model_array(result$model)
  frame <- refinement_frame(view, start)
  training <- refinement_problem(result$holdout$train, frame)
  recipe <- learn_recipe(
    to_frame(model_array(result$trained), frame), training, frame_holdout(result$holdout, frame),
    candidate_moves(training, frame$ordered), threads, progress
  )
  used <- recipe$error < 0.99 * holdout_error(result$holdout, result$predictions)
  result$refinement <- list(
    used = used, reason = if (!used) "the hold-out did not gain from it", steps = recipe$record
  )
  if (used) {
    problem <- refinement_problem(view, frame)
    estimate <- follow_recipe(to_frame(start, frame), problem, recipe$steps, threads, progress)
    result$dense <- replace(from_frame(estimate, frame), view$index, start[view$index])
    result$predictions <- from_frame(recipe$estimate, frame)[result$holdout$index]
  }
  result
}

#' Why an array is not refined
#' @param view Observations of order 3.
#' @param holdout List from `draw_holdout()`.
#' @return A string, or `NULL` if it can be.
#' @noRd
refinement_obstacle <- function(view, holdout) {
  size <- prod(view$dim)
  if (length(view$values) == size) {
    "no entry is missing"
  } else if (length(view$values) < 0.02 * size) {
    "under 2% of the entries are observed"
  } else if (size > 5e7 || 200 * size > memory_limit()) {
    "the dense array is too large"
  } else if (length(holdout$values) < 50) {
    "too few entries could be held out"
  }
}

#' How many moves to try: fewer on large arrays, where each takes seconds
#' @param size Number of entries.
#' @noRd
move_budget <- function(size) {
  round(min(max(20 * (1e6 / size)^(1 / 3), 8), 20))
}

#' Choose moves and their step lengths on held-out entries
#'
#' Each move is tried once. After that, the next is the one that gained most when last tried.
#' @param estimate Numeric array in the frame: the start.
#' @param problem List from `refinement_problem()`.
#' @param held List from `frame_holdout()`.
#' @param moves List from `candidate_moves()`.
#' @param threads Whole number.
#' @param progress Function from `new_progress()`.
#' @return A list: the `steps` to repeat, the last `estimate`, its `error`, and a `record`.
#' @noRd
learn_recipe <- function(estimate, problem, held, moves, threads, progress) {
  state <- start_state(estimate, problem)
  residuals <- held$values - state$estimate[held$at]
  errors <- sqrt(sum(held$weights * residuals^2))
  gains <- rep(Inf, length(moves))
  steps <- list()
  budget <- move_budget(length(estimate))
  for (turn in seq_len(budget)) {
    chosen <- which.max(gains)
    if (!isTRUE(gains[chosen] > 5e-4)) break
    change <- propose_change(moves[[chosen]], state$estimate, problem, turn, threads)
    lengths <- step_lengths(cbind(change[held$at], state$last[held$at]), residuals, held)
    gains[chosen] <- 0
    if (any(lengths[1, ] > 0)) {
      state <- take_step(state, change, lengths, problem)
      residuals <- held$values - state$estimate[held$at]
      error <- sqrt(sum(held$weights * residuals^2))
      gains[chosen] <- 1 - error / errors[length(errors)]
      errors <- c(errors, error)
      steps <- c(steps, stats::setNames(
        list(list(move = moves[[chosen]], lengths = lengths, turn = turn)), names(moves)[chosen]
      ))
    }
    progress(0.55 * turn / budget)
  }
  list(
    steps = steps, estimate = state$estimate, error = errors[length(errors)],
    record = data.frame(move = c("factor fit", names(steps)), error = errors)
  )
}

#' Repeat the steps of a recipe
#' @param estimate,problem,threads,progress As for `learn_recipe()`.
#' @param steps List from `learn_recipe()`.
#' @noRd
follow_recipe <- function(estimate, problem, steps, threads, progress) {
  state <- start_state(estimate, problem)
  for (i in seq_along(steps)) {
    change <- propose_change(steps[[i]]$move, state$estimate, problem, steps[[i]]$turn, threads)
    state <- take_step(state, change, steps[[i]]$lengths, problem)
    progress(0.55 + 0.45 * i / length(steps))
  }
  state$estimate
}

#' The estimate with the data in place, and no `last` step
#' @param estimate,problem As for `learn_recipe()`.
#' @noRd
start_state <- function(estimate, problem) {
  estimate[problem$at] <- problem$values
  list(estimate = estimate, last = numeric(length(estimate)))
}

#' Move along a proposed change and along the last step
#' @param state List from `start_state()`.
#' @param change Numeric array.
#' @param lengths Matrix from `step_lengths()`.
#' @param problem List from `refinement_problem()`.
#' @noRd
take_step <- function(state, change, lengths, problem) {
  last <- lengths[1, ][problem$part] * change + lengths[2, ][problem$part] * state$last
  list(estimate = state$estimate + last, last = last)
}

#' Step lengths that lower the held-out error, inside the cross and outside it
#' @param directions Held entries x 2 matrix: the proposed change, and the last step.
#' @param residuals Numeric vector, at the held entries.
#' @param held List from `frame_holdout()`.
#' @return A 2 x 2 matrix, with a row for each direction and a column for each part.
#' @noRd
step_lengths <- function(directions, residuals, held) {
  grid <- t(expand.grid(c(0, seq(0.15, 1.5, by = 0.05)), seq(-0.3, 0.8, by = 0.05)))
  grid <- cbind(0, grid[, grid[1, ] > 0])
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
