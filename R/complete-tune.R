# The settings of the factor method, and the order in which they are tuned.

#' Search for the settings with the least hold-out error
#' @param problem List from `new_problem()`.
#' @param holdout List from `draw_holdout()`. With `NULL`, moderate settings are taken.
#' @return A search: a list of the best `model`, its `tube_norms`, `predictions` and `error`, the
#'   `holdout`, and the `record` of all trials.
#' @noRd
tune_factors <- function(problem, holdout) {
  search <- start_search(problem, holdout)
  if (is.null(holdout)) {
    return(search)
  }
  steps <- list(tune_penalty, tune_rank, try_bare_model, tune_smoothness, tune_basis)
  if (is_rough_tuning_enough(problem, holdout)) steps <- steps[1:3]
  for (step in steps) search <- step(search)
  search
}

#' Should only the penalty and the rank be tuned?
#'
#' On large problems each trial takes seconds. And the refinement of an array whose slices are
#' smooth both ways hardly depends on its start.
#' @param problem,holdout As for `tune_factors()`.
#' @noRd
is_rough_tuning_enough <- function(problem, holdout) {
  control <- problem$control
  refined <- is.null(problem$rank) && control$refine &&
    is.null(refinement_obstacle(problem$view, holdout))
  !identical(control$transform, "learnt") &&
    (length(problem$view$values) > 1e6 || (refined && all(problem$survey$roughness[1:2] < 0.35)))
}

#' Settings that suit most data, with a smoothness that would give the roughness seen
#' @param problem List from `new_problem()`.
#' @noRd
starting_model <- function(problem) {
  survey <- problem$survey
  ordered <- survey$ordered[1:2]
  smoothness <- ifelse(ordered, signif(pmin(0.6 / survey$roughness[1:2]^2, 300), 1), 0)
  penalty <- if (is_thin(problem)) 0.8 else if (any(ordered)) 0.05 else 0.15
  new_model(
    problem$view$dim, plain_transform(problem),
    centre = survey$centre, smoothness = problem$control$smoothness %||% smoothness,
    penalty = problem$control$penalty %||% penalty,
    max_rank = problem$rank %||% highest_tuned_rank(problem)
  )
}

#' Are there fewer observations than even tubal rank 1 has unknowns, as in a table of ratings?
#' @param problem List from `new_problem()`.
#' @noRd
is_thin <- function(problem) {
  survey <- problem$survey
  !any(survey$ordered[1:2]) && length(problem$view$values) < degrees_of_freedom(survey$sizes, 1) / 2
}

#' Choose the transform and the offset at a low rank, then let the rank grow
#' @param problem,holdout As for `tune_factors()`.
#' @param model List from `new_model()`: the first settings.
#' @noRd
start_search <- function(problem, holdout, model = starting_model(problem)) {
  search <- list(problem = problem, holdout = holdout, model = model, error = Inf)
  if (is.null(holdout)) {
    return(search)
  }
  survey <- problem$survey
  # On tubes of up to three entries the two transforms hardly differ.
  open <- is.null(problem$control$transform) && model$dim[3] > 3
  if (!open && all(survey$ordered[1:2])) {
    return(try_settings(search, "rank", list(list())))
  }
  search$model$max_rank <- min(model$max_rank, 6)
  cosine <- list(transform = new_transform("dct", model$dim[3]))
  search <- try_settings(search, "transform", c(list(list()), if (open) list(cosine)))
  if (is.null(problem$rank) && !all(survey$ordered[1:2])) {
    changes <- lapply(c(4, if (is_thin(problem)) 0.5), function(shrinkage) {
      effects <- additive_effects(holdout$train, survey$centre, shrinkage)
      list(centre = survey$centre, effects = effects, shrinkage = shrinkage)
    })
    search <- try_settings(search, "offset", changes, cold = TRUE)
  }
  if (is_thin(problem) && model$dim[3] > 1) {
    # Only the first transformed slice, the tubes' mean, is left free.
    flat <- list(slice_weights = c(0.7, rep(100, model$dim[3] - 1)))
    search <- try_settings(search, "slice weights", list(flat), cold = TRUE)
  }
  search$model$max_rank <- model$max_rank
  if (model$max_rank > 6) try_settings(search, "rank", list(list())) else search
}

#' The highest rank worth trying
#' @param problem List from `new_problem()`.
#' @noRd
highest_tuned_rank <- function(problem) {
  view <- problem$view
  # Smooth data of high rank is better left to the refinement.
  refined <- problem$control$refine && any(problem$survey$ordered[1:2])
  wanted <- problem$control$max_rank %||% if (refined) 24 else 80
  # Past this, unknowns so outnumber observations that components only cost time.
  supported <- 3 * length(view$values) / degrees_of_freedom(problem$survey$sizes, 1)
  min(wanted, max(ceiling(supported), 4), view$dim[1:2], affordable_rank(view$dim))
}

#' Look for a better level of the penalty
#' @param search List from `tune_factors()`.
#' @noRd
tune_penalty <- function(search) {
  if (!is.null(search$problem$control$penalty)) {
    return(search)
  }
  follow_setting(search, "penalty", c(1 / 3, 2.5), function(model, ratio) {
    list(penalty = model$penalty * ratio)
  })
}

#' Where errors are small, try the model of noiseless data: no offset and no smoothness
#'
#' On data that is close to low rank, an offset competes with a component that is nearly constant,
#' and the short trials cannot settle that.
#' @param search List from `tune_factors()`.
#' @noRd
try_bare_model <- function(search) {
  problem <- search$problem
  survey <- problem$survey
  problem$view <- search$holdout$train
  rank <- determined_rank(problem, search$model$max_rank)
  open <- is.null(problem$control$penalty) && all(problem$control$smoothness == 0)
  cheap <- !any(survey$ordered[1:2]) || length(problem$view$values) < 5e4
  near <- search$error < 0.25 * survey$spread && abs(survey$centre) < 1000 * survey$spread
  if (!all(open, cheap, near, rank > 0)) {
    return(search)
  }
  model <- new_model(problem$view$dim, plain_transform(problem), max_rank = rank)
  run <- run_to_exactness(model, problem)
  run$model$penalty <- max(0.05 * last_residual(run) / survey$spread, 1e-9)
  search <- try_settings(search, "offset", list(run$model), slack = -0.03)
  if (search$gain > 0.03) tune_rank(search) else search
}

#' If the singular tubes fall off a cliff, try the rank there, with a lighter penalty
#' @param search List from `tune_factors()`.
#' @noRd
tune_rank <- function(search) {
  problem <- search$problem
  norms <- search$tube_norms
  # The last tubes dwindle to nothing in any fit, which is no cliff.
  norms <- norms + stats::median(norms) / 2
  drops <- norms[-length(norms)] / norms[-1]
  ranks <- utils::head(order(-drops), min(sum(drops > 1.7), 2))
  if (!is.null(problem$rank) || length(ranks) == 0) {
    return(search)
  }
  penalty <- problem$control$penalty %||% (search$model$penalty / 4)
  before <- search$model$max_rank
  # On a cross, spurious tubes can be large enough to lie above the cliff, so the cut moves on.
  for (round in 1:4) {
    changes <- lapply(ranks, function(rank) list(max_rank = rank, penalty = penalty))
    search <- try_settings(search, "rank", changes, slack = 0.01)
    if (search$gain <= -0.01 || search$model$max_rank == 1) break
    ranks <- search$model$max_rank - 1
  }
  if (search$model$max_rank < before) tune_penalty(search) else search
}

#' Try less and more smoothness along each mode that shows some order
#' @param search List from `tune_factors()`.
#' @noRd
tune_smoothness <- function(search) {
  problem <- search$problem
  if (!is.null(problem$control$smoothness)) {
    return(search)
  }
  for (mode in which(problem$survey$roughness[1:2] < 0.92)) {
    ratios <- if (search$model$smoothness[mode] > 0) c(0.2, 5) else 5
    search <- follow_setting(search, "smoothness", ratios, function(model, ratio) {
      value <- max(model$smoothness[mode], 0.2) * ratio
      list(smoothness = replace(model$smoothness, mode, if (value < 0.15) 0 else min(value, 5000)))
    })
  }
  search
}

#' Try a heavier penalty on the transformed slices that hold little of the data
#' @param search List from `tune_factors()`.
#' @noRd
tune_slice_weights <- function(search) {
  model <- search$model
  if (model$dim[3] == 1 || model_rank(model) == 0 || !is.null(model$slice_weights)) {
    return(search)
  }
  sizes <- colSums(component_sizes(model))
  change <- list(slice_weights = (sizes / mean(sizes) + 0.05)^-0.55)
  try_settings(search, "slice weights", list(change))
}

#' Try slice weights, under the transform so far and under the tubes' principal axes
#'
#' The principal axes gain most once they have weights, so the two are compared only then.
#' @param search List from `tune_factors()`.
#' @noRd
tune_basis <- function(search) {
  length <- search$model$dim[3]
  chosen <- search$problem$control$transform
  train <- search$holdout$train
  forced <- identical(chosen, "learnt")
  suits <- is.null(chosen) && length %in% 2:256 && length(train$values) > 10 * length^2 &&
    model_rank(search$model) > 0 && !is_thin(search$problem)
  search <- tune_slice_weights(search)
  if (!forced && !suits) {
    return(search)
  }
  change <- list(transform = learn_transform(search$model, train), slice_weights = NULL)
  learnt <- try_settings(replace(search, "error", Inf), "transform", list(change), cold = TRUE)
  if (learnt$error < 1.5 * search$error) learnt <- tune_slice_weights(learnt)
  if (forced || learnt$error < search$error) learnt else replace(search, "record", learnt["record"])
}

#' The principal axes of a sample of tubes from the cross, with the model's values in their gaps
#' @param model List from `new_model()`.
#' @param view Observations of order 3.
#' @noRd
learn_transform <- function(model, view) {
  check_dense(view$dim[c(3, 3)], 6)
  some <- function(slices) slices[unique(round(seq(1, length(slices), length.out = 64)))]
  rows <- some(view$rows)
  cols <- some(seq_len(view$dim[2]))
  block <- model_array(model, rows, cols)
  cells <- arrayInd(seq_along(block), dim(block))
  found <- find_entries(view, cbind(rows[cells[, 1]], cols[cells[, 2]], cells[, 3]))
  block[found > 0] <- view$values[found]
  offsets <- model_array(truncate_model(model, 0), rows, cols)
  tubes <- matrix(block - offsets, ncol = view$dim[3])
  basis <- eigen(crossprod(tubes / max(abs(tubes), 1e-300)), symmetric = TRUE)$vectors
  list(kind = "matrix", name = "learnt", basis = basis)
}

#' Fit the chosen settings to all the observations
#' @param problem List from `new_problem()`.
#' @param search List from `tune_factors()`.
#' @return A result, as for `complete_by_factors()`.
#' @noRd
fit_tuned_factors <- function(problem, search) {
  view <- problem$view
  survey <- problem$survey
  model <- search$model
  if (!is.null(model$effects)) {
    model$effects <- additive_effects(view, survey$centre, model$shrinkage)
  }
  if (is.null(search$holdout)) {
    model <- train_briefly(model, view, survey$spread, problem$threads)$model
  }
  run <- run_factor_solver(
    model, view, survey$spread, problem$threads,
    growth = 0, tolerance = 3e-3,
    iterations = problem$control$iterations %||% 500
  )
  run$model <- bridge_empty_slices(run$model, problem)
  c(run, list(
    exact = FALSE, holdout = search$holdout, trained = bridge_empty_slices(search$model, problem),
    predictions = search$predictions, tuning = search$record
  ))
}

#' Choose the modes of the tubes, by a short search under each choice
#' @param problem List from `new_problem()`, with the tubes along the last modes.
#' @param observations Observations, in the user's layout.
#' @return The problem that did best, with its `holdout`.
#' @noRd
tune_tube <- function(problem, observations) {
  dim <- observations$dim
  if (is.matrix(problem$control$transform)) {
    abort_input("A matrix as {.arg transform} needs a fixed {.arg tube}, not {.val auto}.")
  }
  holdout <- problem$holdout <- problem_holdout(problem)
  if (is.null(holdout) || length(dim) == 2 || problem$survey$spread == 0) {
    return(problem)
  }
  choices <- lapply(utils::combn(length(dim), length(dim) - 2, simplify = FALSE), tube_axes, dim)
  allowed <- function(axes) is.unsorted(axes) && min(dim[axes[1:2]]) >= problem$rank %||% 1
  others <- lapply(Filter(allowed, choices), function(axes) {
    view <- as_view(observations, axes)
    other <- new_problem(view, axes, problem$rank, problem$control, problem$progress)
    other$view[c("rows", "cols")] <- whole_cross(view$dim)
    other$holdout <- turn_holdout(holdout, dim, axes)
    other
  })
  problems <- c(list(problem), others)
  errors <- vapply(problems, function(one) start_search(one, one$holdout)$error, 0)
  problems[[which.min(errors)]]
}
