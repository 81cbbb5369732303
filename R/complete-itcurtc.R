#' Complete by ITCURTC
#' @param problem List from `new_problem()`.
#' @return A result, as for `complete_by_factors()`.
#' @noRd
complete_by_itcurtc <- function(problem) {
  view <- problem$view
  check_itcurtc(problem)
  transform <- plain_transform(problem)
  rank <- problem$rank
  if (is.null(rank) && problem$survey$spread > 0 && !any(problem$survey$ordered[1:2])) {
    exact <- find_exact_fit(problem, new_model(view$dim, transform))
    if (!is.null(exact)) rank <- min(model_rank(exact$model), length(view$rows), length(view$cols))
  }
  holdout <- if (is.null(rank)) problem_holdout(problem)
  search <- if (!is.null(holdout)) search_itcurtc(problem, holdout, itcurtc_ranks(problem, holdout))
  rank <- rank %||% search$rank %||% 1L
  run <- run_itcurtc(rank, view, transform, problem$control, problem$threads, problem$progress)
  # At too high a rank, small spare components match the observations and spoil the gaps.
  exact <- run$outcome == "exact" && length(view$values) > degrees_of_freedom(view$dim, rank) &&
    length(cliffs(component_sizes(run$model))) == 0
  if (is.null(search) && !exact) {
    holdout <- optional_holdout(problem)
    fits <- !is.null(holdout) && rank <= min(lengths(holdout$train[c("rows", "cols")]))
    search <- if (fits) search_itcurtc(problem, holdout, rank)
  }
  c(run, list(exact = exact), search[c("holdout", "trained", "predictions", "tuning")])
}

#' Refuse what ITCURTC cannot do, and warn of entries that it will not use
#' @param problem List from `new_problem()`.
#' @noRd
check_itcurtc <- function(problem) {
  view <- problem$view
  core <- c(length(view$rows), length(view$cols), view$dim[3])
  if (isTRUE(problem$rank > min(core[1:2]))) {
    abort_input(
      "{.arg rank} must be at most {min(core[1:2])} for ITCURTC on a cross of {core[1]} horizontal",
      "and {core[2]} lateral slices, not {problem$rank}."
    )
  }
  check_memory(16 * prod(core), paste("ITCURTC's dense", format_shape(core), "array U"))
  unused <- call_core(core_count_outside(view))
  if (unused > 0) {
    warn_user(
      "ITCURTC does not use the {format_count(unused)} observed entries outside the cross.",
      "{.fn as.array} keeps them, and the method {.val factor} would use them."
    )
  }
}

#' The ranks to try, in rising order
#' @param problem List from `new_problem()`.
#' @param holdout List from `draw_holdout()`.
#' @noRd
itcurtc_ranks <- function(problem, holdout) {
  highest <- min(lengths(holdout$train[c("rows", "cols")]), problem$control$max_rank)
  unique(floor(1.25^seq(0, log(highest + 0.5, 1.25))))
}

#' Try ranks two at a time, until neither gains on the hold-out
#' @param problem List from `new_problem()`.
#' @param holdout List from `draw_holdout()`.
#' @param ranks Whole numbers, rising.
#' @return A list: the best `rank`, and the parts of a result that come from the hold-out.
#' @noRd
search_itcurtc <- function(problem, holdout, ranks) {
  best <- list(error = Inf)
  record <- NULL
  for (pair in split(ranks, (seq_along(ranks) + 1) %/% 2)) {
    trials <- map_workers(
      as.list(pair), itcurtc_trial, problem$threads,
      holdout = holdout, transform = plain_transform(problem), control = problem$control
    )
    record <- rbind(record, do.call(rbind, lapply(trials, describe_trial, step = "rank")))
    before <- best$error
    for (trial in trials) if (trial$error < 0.99 * best$error) best <- trial
    if (best$error == before || best$error < 1e-5 * problem$survey$spread) break
  }
  list(
    rank = model_rank(best$model), holdout = holdout, trained = best$model,
    predictions = best$predictions, tuning = record
  )
}

#' Run ITCURTC on a hold-out's training part, and judge it
#' @param rank,transform,control,threads As for `run_itcurtc()`.
#' @param holdout List from `draw_holdout()`.
#' @noRd
itcurtc_trial <- function(rank, holdout, transform, control, threads) {
  model <- run_itcurtc(rank, holdout$train, transform, control, threads)$model
  judge_model(model, holdout, control$bounds, threads)
}

#' Run ITCURTC
#' @param rank Whole number.
#' @param view Observations of order 3.
#' @param transform List from `new_transform()`.
#' @param control List from `tubal_control()`.
#' @param threads Whole number.
#' @param progress Function from `new_progress()`, or `NULL`.
#' @return A run, as for `run_factor_solver()`.
#' @noRd
run_itcurtc <- function(rank, view, transform, control, threads, progress = NULL) {
  moments <- core_mean_and_spread(view$values)
  # Sampling turns a constant into noise of its own size, so one that dwarfs the rest is set aside.
  centre <- if (is.null(control$steps) && abs(moments[1]) > 100 * moments[2]) moments[1] else 0
  scale <- max(hypotenuse(moments[1] - centre, moments[2]), .Machine$double.xmin)
  options <- list(
    scale = scale, rank = rank, steps = as.double(control$steps),
    iterations = control$iterations %||% 1000, target = control$tolerance %||% 1e-7
  )
  model <- new_model(view$dim, transform, centre = centre)
  as_run(call_core(core_fit_itcurtc(view, model, options, threads, progress)), model, scale)
}
