#' Fill the gaps in an array
#'
#' Completes an array from a cross-concentrated or scattered sample of its entries, by a model of
#' low tubal rank. With no other argument, everything is tuned on held-out entries.
#'
#' @section Methods:
#' * `"factor"` fits two factors to each slice of the transformed array by preconditioned L-BFGS,
#'   and touches only the tubes that hold observations. Noiseless data of low rank comes back
#'   exactly. Other data gets a ridge penalty, and smoothness along ordered modes. If `rank` is
#'   open, the array fits in memory and the hold-out gains from it, the fit is then refined as a
#'   dense array, which need not have low rank.
#' * `"itcurtc"` is Algorithm 2 of the t-CCS paper, with step sizes that adapt. [tubal_cur()] gives
#'   its `C`, `U` and `R`.
#' * `"tnn"` minimises the tubal nuclear norm. It is the usual baseline for scattered gaps, and
#'   cannot fill the part of an array that lies outside a cross.
#'
#' A matrix is an array with tubes of length 1. In an array of order 4 or more, the modes after the
#' second are merged into one tube, unless [tubal_control()] says otherwise.
#'
#' @section Empty slices:
#' Low rank says nothing about a slice with no observation. Such a slice gives a warning. The factor
#' method fills it from its neighbours if the data is smooth along that mode; else it stays `NA`.
#'
#' @section Saved fits:
#' A fit holds its observations, which [as.array()][tubal_fit] and `residuals()` need.
#' [drop_observations()] removes them. It holds nothing else of the caller's.
#'
#' @param x Numeric array of order 2 or more with `NA` in the gaps, or
#'   [observations][tccs_observations] from [tccs_sample()], [tccs_observe()] or [as_tensor()].
#' @param rank Whole number: the highest tubal rank of the fit, apart from a constant. `NULL` tunes
#'   it.
#' @param method String: `"factor"`, `"itcurtc"` or `"tnn"`.
#' @param rows,cols The horizontal and lateral slices of the cross: positions, logical vectors or
#'   names. By default they are those of the sampling plan, or are found from the gaps. Scattered
#'   gaps are the cross that holds every slice.
#' @param control List of settings from [tubal_control()].
#' @return A [`tubal_fit`][tubal_fit].
#' @references Su, You, Cai and Huang, *Guaranteed Sampling Flexibility for Low-tubal-rank Tensor
#'   Completion*.
#' @examples
#' truth <- simulate_tubal(c(60, 50, 8), rank = 2)
#' fit <- tubal_complete(tccs_sample(truth, slices = 0.3, prob = 0.5))
#' fit
#' max(abs(as.array(fit) - truth))
#' @export
tubal_complete <- function(x, rank = NULL, method = c("factor", "itcurtc", "tnn"), rows = NULL,
                           cols = NULL, control = tubal_control()) {
  method <- check_choice(method)
  control <- check_tubal_control(control, method)
  observations <- as_observations(x)
  if (length(observations$values) == 0) abort_input("{.arg x} has no observed entry.")
  if (method == "tnn" && !is.null(rank)) {
    abort_input("The method {.val tnn} finds its own rank: leave {.arg rank} as NULL.")
  }
  progress <- new_progress("Completing")
  problem <- pose_problem(observations, rank, rows, cols, control, progress)
  if (control$robust) problem <- remove_outliers(problem)
  result <- switch(method,
    factor = complete_by_factors(problem),
    itcurtc = complete_by_itcurtc(problem),
    tnn = complete_by_tnn(problem)
  )
  fit <- new_tubal_fit(result, problem, observations, method)
  warn_of_fit(fit, problem)
  fit
}

#' Check a request, and lay its observations out for the solvers
#' @param observations Observations.
#' @param rank,rows,cols,control As for `tubal_complete()`; only `control` is checked.
#' @param progress Function from `new_progress()`.
#' @return A list from `new_problem()`.
#' @noRd
pose_problem <- function(observations, rank, rows, cols, control, progress) {
  dim <- observations$dim
  tuned <- identical(control$tube, "auto")
  axes <- tube_axes(if (!tuned) control$tube, dim)
  if (is.unsorted(axes) && length(c(rows, cols)) > 0) {
    abort_input("{.arg rows} and {.arg cols} need tubes that run along the modes after the second.")
  }
  shape <- view_dim(dim, axes)
  if (!is.null(rank)) rank <- check_tubal_rank(rank, shape)
  check_memory(
    factor_bytes(shape, rank %||% 1) + 40 * length(observations$values),
    paste("A fit of rank", rank %||% 1, "to a", format_shape(dim), "array")
  )
  side <- function(slices, mode, arg) {
    if (!is.null(slices)) check_slices(slices, dim[mode], observations$dimnames[[mode]], arg)
  }
  view <- if (is.unsorted(axes)) {
    as_view(observations, axes)
  } else {
    as_view(
      observations, axes, side(rows %||% observations$rows, 1, "rows"),
      side(cols %||% observations$cols, 2, "cols")
    )
  }
  problem <- new_problem(view, axes, rank, control, progress)
  if (tuned) tune_tube(problem, observations) else problem
}

#' All that a solver is given
#' @param view Observations of order 3.
#' @param axes Integer vector from `tube_axes()`.
#' @param rank Whole number or `NULL`: the user's.
#' @param control List from `tubal_control()`.
#' @param progress Function from `new_progress()`.
#' @return A list of those, the view's `survey`, and the number of `threads`.
#' @noRd
new_problem <- function(view, axes, rank, control, progress) {
  list(
    view = view, axes = axes, survey = survey_view(view), rank = rank, control = control,
    threads = resolve_threads(control$threads), progress = progress
  )
}

#' A problem's hold-out: the one on which its tube axis was chosen, or a new one
#' @param problem List from `new_problem()`.
#' @noRd
problem_holdout <- function(problem) {
  problem$holdout %||% draw_holdout(problem$view, problem$survey, problem$control$holdout)
}

#' A hold-out for a method that needs none itself, if one was asked for or is cheap
#' @param problem List from `new_problem()`.
#' @noRd
optional_holdout <- function(problem) {
  if (!is.null(problem$control$holdout) || length(problem$view$values) <= 1e5) {
    problem_holdout(problem)
  }
}

#' The transform that the user chose, or else the t-product's
#' @param problem List from `new_problem()`.
#' @noRd
plain_transform <- function(problem) {
  chosen <- problem$control$transform
  new_transform(if (identical(chosen, "learnt")) "dct" else chosen %||% "fft", problem$view$dim[3])
}

#' Complete by the factor method
#' @param problem List from `new_problem()`.
#' @return A result: a run (see `run_factor_solver()`), with `exact` or else the `holdout`, the
#'   model `trained` on the rest, its `predictions` and the record of the `tuning`.
#' @noRd
complete_by_factors <- function(problem) {
  survey <- problem$survey
  plain <- new_model(problem$view$dim, plain_transform(problem))
  if (survey$spread <= 1e-14 * abs(survey$centre)) {
    plain$centre <- stats::median(problem$view$values)
    return(list(model = plain, residuals = 0, outcome = "exact", exact = TRUE))
  }
  may_be_exact <- is.null(problem$control$penalty)
  # Large smooth arrays are seldom noiseless; if one is, its hold-out will show it.
  early <- may_be_exact && (!any(survey$ordered[1:2]) || length(problem$view$values) < 2e4)
  result <- if (early) find_exact_fit(problem, plain)
  if (!is.null(result)) {
    return(result)
  }
  search <- tune_factors(problem, problem_holdout(problem))
  if (may_be_exact && search$error < 0.1 * survey$spread && search$model$penalty < 0.01) {
    if (!early) result <- find_exact_fit(problem, plain)
    result <- result %||% find_exact_fit(problem, search$model)
  }
  result <- result %||% fit_tuned_factors(problem, search)
  refinable <- !result$exact && is.null(problem$rank) && problem$control$refine
  if (refinable) refine_completion(result, problem) else result
}

#' Complete by nuclear-norm minimisation
#' @param problem List from `new_problem()`.
#' @noRd
complete_by_tnn <- function(problem) {
  transform <- plain_transform(problem)
  result <- solve_tnn(problem$view, transform, problem$control)
  result$outcome <- if (result$converged) "settled" else "exhausted"
  result$holdout <- holdout <- optional_holdout(problem)
  if (!is.null(holdout)) {
    result$trained_dense <- solve_tnn(holdout$train, transform, problem$control)$dense
    result$predictions <- result$trained_dense[holdout$index]
  }
  result
}
