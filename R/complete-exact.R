# Noiseless data of low rank needs no hold-out: a fit that has fewer unknowns than there are
# observations, and matches them all, has found the array.

#' Look for a fit that matches every observation
#' @param problem List from `new_problem()`.
#' @param start List from `new_model()`: the transform, and any components to start from.
#' @return A result, or `NULL` if there is none.
#' @noRd
find_exact_fit <- function(problem, start) {
  survey <- problem$survey
  rank <- determined_rank(problem, problem$rank %||% problem$control$max_rank)
  # Even from a good start, it takes a stage of iterations to tell exact data from nearly exact.
  if (rank == 0 || isTRUE(problem$control$iterations < 8)) {
    return(NULL)
  }
  model <- new_model(start$dim, start$transform, left = start$left, right = start$right)
  model <- replace(truncate_model(model, rank), "max_rank", rank)
  # A constant is fitted too only where it may be a shift, as it slows the solver otherwise.
  shift <- abs(survey$centre) / survey$spread
  for (centre in c(if (shift < 1000) 0, if (shift > 3) survey$centre)) {
    model$centre <- centre
    run <- solve_exactly(model, problem)
    if (!is.null(run)) {
      run$model <- bridge_empty_slices(run$model, problem)
      return(run)
    }
  }
  NULL
}

#' Solve from one start, and keep the run only if it is exact at a credible rank
#' @param model List from `new_model()`, with its `max_rank`.
#' @param problem List from `new_problem()`.
#' @noRd
solve_exactly <- function(model, problem) {
  survey <- problem$survey
  run <- run_to_exactness(model, problem)
  # A fit that is stuck may have spent a component wrongly; spare ones let it out.
  spare <- determined_rank(problem, model$max_rank + 2)
  if (!run$exact && spare > model$max_rank && last_residual(run) < 0.2 * survey$spread) {
    run <- run_to_exactness(replace(run$model, "max_rank", spare), problem, 1 / 3, run$residuals)
  }
  if (!run$exact) {
    return(NULL)
  }
  run <- prune_exact_fit(run, problem)
  rank <- model_rank(run$model)
  # At a rank that was free to grow, many undetermined slices mean that it merely interpolates.
  credible <- !is.null(problem$rank) ||
    count_thin_slices(survey, rank) <= 0.1 * sum(survey$sizes[1:2])
  if (rank <= model$max_rank && credible) run
}

#' A run's residual at its end
#' @param run List from `run_factor_solver()`.
#' @noRd
last_residual <- function(run) {
  run$residuals[length(run$residuals)]
}

#' The highest rank that the observations could determine
#' @param problem List from `new_problem()`.
#' @param wanted Whole number or `NULL`: the most that is of use.
#' @noRd
determined_rank <- function(problem, wanted) {
  sizes <- problem$survey$sizes
  ranks <- seq_len(min(wanted, sizes[1:2], affordable_rank(problem$view$dim)))
  least <- if (is.null(problem$rank)) 1.2 else 1.05
  sum(least * degrees_of_freedom(sizes, ranks) <= length(problem$view$values))
}

#' How many horizontal and lateral slices have some observations, but fewer than unknowns
#' @param survey List from `survey_view()`.
#' @param rank Whole number.
#' @noRd
count_thin_slices <- function(survey, rank) {
  counts <- unlist(survey$counts[1:2])
  sum(counts > 0 & counts < rank * survey$sizes[3])
}

#' Lower the penalty in step with the residual, for as long as that falls
#' @param model List from `new_model()`.
#' @param problem List from `new_problem()`.
#' @param growth Number: the share by which a stage may raise the rank. `NULL` goes straight to a
#'   low rank that the user gave.
#' @param earlier Numeric vector: the residuals of the runs that led to `model`.
#' @return A run, which is `exact` if it reached its target, or the last digit that data often has.
#' @noRd
run_to_exactness <- function(model, problem, growth = NULL, earlier = NULL) {
  growth <- growth %||% if (is.null(problem$rank)) 1 else min(model$max_rank, 12) / 3
  survey <- problem$survey
  scale <- hypotenuse(survey$spread, survey$centre - model$centre)
  # The fewer the observations, the more the error in the gaps exceeds the residual.
  oversampling <- length(problem$view$values) / degrees_of_freedom(survey$sizes, model$max_rank)
  tolerance <- problem$control$tolerance %||% (1e-7 * min(oversampling / 4, 1)^2.5)
  run <- run_factor_solver(
    model, problem$view, scale, problem$threads,
    growth = growth, target = tolerance * survey$spread / scale,
    iterations = problem$control$iterations %||% 3000, progress = problem$progress
  )
  run$residuals <- c(earlier, run$residuals)
  run$exact <- run$outcome == "exact" ||
    (run$outcome == "settled" && last_residual(run) < 1e-5 * survey$spread)
  run
}

#' Remove the components that an exact fit does not need
#'
#' A spare component can hide in the gaps at no cost in residual. Such components are small, so
#' the singular tubes, or the single components, below a cliff in size are dropped, for as long as
#' the rest can still be made exact.
#' @param run List from `run_to_exactness()`.
#' @param problem List from `new_problem()`.
#' @noRd
prune_exact_fit <- function(run, problem) {
  sizes <- component_sizes(run$model)
  tubes <- sqrt(rowMeans((sizes / max(sizes))^2))
  choices <- c(
    lapply(cliffs(tubes), function(cut) sizes > 0 & tubes > cut),
    lapply(cliffs(sizes), function(cut) sizes > cut)
  )
  for (kept in unique(choices)) {
    model <- run$model
    model$left <- model$left * rep(kept, each = model$dim[1])
    model <- truncate_model(model, max(row(kept)[kept]))
    pruned <- run_to_exactness(model, problem, 0, run$residuals)
    if (pruned$exact) {
      return(prune_exact_fit(pruned, problem))
    }
  }
  run
}

#' The sizes at which to try a cut: the widest gaps that lie well below the largest size
#' @param sizes Numeric vector or matrix.
#' @noRd
cliffs <- function(sizes) {
  sizes <- sort(unique(sizes[sizes > 0]), decreasing = TRUE)
  below <- sizes[-1]
  drops <- (below < 0.25 * sizes[1]) * sizes[-length(sizes)] / below
  widest <- utils::head(order(-drops), min(sum(drops > 1.3), 2))
  below[widest] * 1.1
}
