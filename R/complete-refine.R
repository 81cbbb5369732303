# The dense refinement of a factor fit. A recipe of moves is learnt on the hold-out's training part,
# and then repeated with all the data.

#' Refine a factor fit, if the hold-out gains from it
#' @param result List from `fit_tuned_factors()`.
#' @param problem List from `new_problem()`.
#' @return `result`, with the record of its `refinement`. If there was a gain it also has the
#'   `dense` array, the one from the training part (`trained_dense`) and new `predictions`. At
#'   observed entries, both arrays keep the factors' values.
#' @noRd
refine_completion <- function(result, problem) {
  view <- problem$view
  holdout <- result$holdout
  obstacle <- refinement_obstacle(view, holdout)
  if (!is.null(obstacle)) {
    return(c(result, list(refinement = list(used = FALSE, reason = obstacle))))
  }
  job <- list(threads = problem$threads, progress = new_progress("Refining"))
  unit <- problem$survey$spread
  start <- model_array(result$model, threads = job$threads)
  trained <- model_array(result$trained, threads = job$threads)
  frame <- refinement_frame(problem, start)
  training <- frame_observations(holdout$train, frame)
  recipe <- learn_recipe(
    to_frame(trained, frame), training, frame_holdout(holdout, frame, unit),
    candidate_moves(training, problem$survey), job
  )
  used <- recipe$gain > 0.01
  result$refinement <- list(
    used = used, reason = if (!used) "the hold-out did not gain from it",
    steps = data.frame(move = c("factor fit", names(recipe$steps)), error = unit * recipe$errors)
  )
  if (used) {
    known <- frame_observations(view, frame)
    estimate <- follow_recipe(recipe$steps, to_frame(start, frame), known, job)
    leave_frame <- function(x, model, at) replace(from_frame(x, frame), at, model[at])
    result$dense <- leave_frame(estimate, start, known$at)
    result$trained_dense <- leave_frame(recipe$estimate, trained, training$at)
    result$predictions <- result$trained_dense[holdout$index]
  }
  result
}

#' Why an array is not refined
#' @param view Observations of order 3.
#' @param holdout List from `draw_holdout()`, or `NULL`.
#' @return A string, or `NULL` if it can be.
#' @noRd
refinement_obstacle <- function(view, holdout) {
  size <- prod(view$dim)
  if (length(view$values) == size) {
    "no entry is missing"
  } else if (length(view$values) < 0.02 * size) {
    "under 2% of the entries are observed"
  } else if (size > 5e7 || 300 * size > memory_limit()) {
    "the dense array is too large"
  } else if (length(holdout$values) < 50) {
    "too few entries could be held out"
  }
}
