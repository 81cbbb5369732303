# Noiseless data of low rank needs no hold-out: a fit with far fewer unknowns than observations that
# matches them all has found the array.

#' Look for a fit that matches every observation
#' @param problem List from `new_problem()`.
#' @param transform List from `new_transform()`.
#' @return A result, or `NULL` if there is none.
#' @noRd
find_exact_fit <- function(problem, transform) {
  survey <- problem$survey
  # A constant is fitted too only where it may be a shift, as it slows the solver otherwise.
  shift <- abs(survey$centre) / survey$spread
  for (shifted in c(if (shift < 1000) FALSE, if (shift > 3) TRUE)) {
    run <- run_to_exactness(problem, transform, shifted)
    if (is_exact_run(run, problem)) {
      return(c(run, list(exact = TRUE)))
    }
  }
  NULL
}

#' The highest rank that the observations could determine
#' @param problem List from `new_problem()`.
#' @noRd
determined_rank <- function(problem) {
  view <- problem$view
  sizes <- problem$survey$sizes
  ranks <- seq_len(min(problem$rank %||% problem$control$max_rank %||% Inf, sizes[1:2]))
  least <- if (is.null(problem$rank)) 1.2 else 1.05
  sum(least * degrees_of_freedom(sizes, ranks) <= length(view$values) & ranks <= affordable_rank(view$dim))
}

#' The highest rank whose factors take a fair share of the memory
#' @param dim Three whole numbers.
#' @noRd
affordable_rank <- function(dim) {
  max(floor(memory_limit() / 2 / factor_bytes(dim, 1)), 1)
}

#' Lower the penalty in step with the residual, for as long as that falls
#' @param problem,transform As for `find_exact_fit()`.
#' @param shifted Flag: fit a constant too?
#' @return A run, or `NULL` if the observations are too few.
#' @noRd
run_to_exactness <- function(problem, transform, shifted) {
  survey <- problem$survey
  rank <- determined_rank(problem)
  if (rank == 0) {
    return(NULL)
  }
  centre <- if (shifted) survey$centre else 0
  scale <- survey$spread * sqrt(1 + ((survey$centre - centre) / survey$spread)^2)
  model <- new_model(problem$view$dim, transform, centre = centre, max_rank = rank)
  run_factor_solver(
    model, problem$view, scale, problem$threads,
    growth = if (is.null(problem$rank)) 1 else min(rank, 12) / 3, free_offset = shifted,
    iterations = problem$control$iterations %||% 3000,
    target = (problem$control$tolerance %||% 1e-7) * survey$spread / scale,
    progress = problem$progress
  )
}

#' Did a run match the observations, to its target or to the digits that the data has?
#' @param run List from `run_to_exactness()`, or `NULL`.
#' @param problem List from `new_problem()`.
#' @noRd
is_exact_run <- function(run, problem) {
  !is.null(run) &&
    (run$outcome == "exact" || utils::tail(run$residuals, 1) < 1e-5 * problem$survey$spread)
}
