# Tuning of the factor method, by coordinate search on a hold-out. Each trial changes a setting of
# the best model so far and takes a few iterations from it, so the whole search costs about as much
# as a few fits.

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
  search <- tune_penalty(search)
  for (step in if (is_large(problem)) list(tune_rank) else later_steps) search <- step(search)
  search
}

#' Is a problem so large that only the settings that matter most are tuned?
#' @param problem List from `new_problem()`.
#' @noRd
is_large <- function(problem) {
  length(problem$view$values) > 1e6
}

#' Compare the transforms and offsets, each from no components
#' @param problem,holdout As for `tune_factors()`.
#' @noRd
start_search <- function(problem, holdout) {
  survey <- problem$survey
  control <- problem$control
  train <- holdout$train %||% problem$view
  model <- new_model(
    train$dim, plain_transform(problem),
    centre = survey$centre, smoothness = control$smoothness %||% ifelse(survey$ordered[1:2], knob("SM", 30), 0),
    penalty = control$penalty %||% if (is.null(holdout)) 0.05 else knob("L0", 0.2),
    max_rank = problem$rank %||% highest_tuned_rank(problem)
  )
  search <- list(problem = problem, holdout = holdout, model = model, error = Inf)
  if (is.null(holdout)) {
    return(search)
  }
  starts <- list(list())
  # The two transforms are the same on tubes of one or two entries.
  if (is.null(control$transform) && train$dim[3] > 2) {
    starts <- c(starts, list(list(transform = new_transform("dct", train$dim[3]))))
  }
  search <- try_settings(search, "transform", starts)
  if (is.null(problem$rank) && !all(survey$ordered[1:2])) {
    search <- try_settings(search, "offset", list(list(
      effects = additive_effects(train, survey$centre), centre = survey$centre
    )), cold = TRUE)
  }
  search
}

#' The highest rank worth trying
#' @param problem List from `new_problem()`.
#' @noRd
highest_tuned_rank <- function(problem) {
  view <- problem$view
  wanted <- problem$control$max_rank %||% if (problem$control$refine) knob("CAP", 24) else 64
  # Past this, unknowns so outnumber observations that components only cost time.
  supported <- max(2, ceiling(3 * length(view$values) / degrees_of_freedom(problem$survey$sizes, 1)))
  min(wanted, supported, view$dim[1:2], affordable_rank(view$dim))
}

#' Try some changes to the best model, and keep the best of them if it gains
#' @param search List from `tune_factors()`.
#' @param step String: what is being tuned.
#' @param changes List of named lists: fields of the model to replace.
#' @param cold Flag: start from no components?
#' @return The search, with `gain`: the share by which its error fell.
#' @noRd
try_settings <- function(search, step, changes, cold = FALSE) {
  models <- lapply(changes, function(change) {
    model <- replace(search$model, names(change), change)
    truncate_model(model, if (cold) 0 else model$max_rank)
  })
  problem <- search$problem
  trials <- map_workers(
    models, run_trial, problem$threads,
    holdout = search$holdout, scale = problem$survey$spread, bounds = problem$control$bounds,
    reach = if (cold) model_rank(search$model) else 0
  )
  errors <- vapply(trials, `[[`, 0, "error")
  search$record <- rbind(search$record, do.call(rbind, lapply(trials, describe_trial, step = step)))
  search$gain <- if (search$error > 0) 1 - min(errors) / search$error else 0
  if (search$gain > 0) search[names(trials[[1]])] <- trials[[which.min(errors)]]
  problem$progress(0.9 * (1 - exp(-nrow(search$record) / 8)))
  search
}

#' Train a model for a few iterations, and judge it on the hold-out
#' @param model List from `new_model()`.
#' @param holdout List from `draw_holdout()`.
#' @param scale Number: the data's spread.
#' @param bounds Two numbers.
#' @param reach Whole number: the rank to which a model with no components is first grown.
#' @param threads Whole number.
#' @noRd
run_trial <- function(model, holdout, scale, bounds, reach, threads) {
  model <- grow_model(model, holdout$train, scale, reach, threads)
  run <- run_factor_solver(model, holdout$train, scale, threads, iterations = knob("ITS", 12))
  c(judge_model(run$model, holdout, bounds, threads), run["tube_norms"])
}

#' Grow a model with no components, lowering the penalty to its own on the way
#' @param model,scale,threads As for `run_factor_solver()`.
#' @param view Observations of order 3.
#' @param reach Whole number: about the rank to end at.
#' @param ... Passed to `run_factor_solver()`.
#' @noRd
grow_model <- function(model, view, scale, reach, threads, ...) {
  stages <- ceiling(log2(max(reach, 3) / 3))
  for (stage in rev(seq_len(stages))) {
    level <- model$penalty^(1 - stage / (stages + 1)) * max(model$penalty, 0.3)^(stage / (stages + 1))
    model <- run_factor_solver(model, view, scale, threads, level = level, iterations = 8, ...)$model
  }
  model
}

#' One row of the tuning record
#' @param trial List from `run_trial()`.
#' @param step String.
#' @noRd
describe_trial <- function(trial, step) {
  model <- trial$model
  list2DF(list(
    step = step, transform = model$transform$name, offset = offset_name(model),
    penalty = model$penalty, smoothness1 = model$smoothness[1], smoothness2 = model$smoothness[2],
    rank = model_rank(model), error = trial$error
  ))
}

#' Lower the penalty while that gains; if it never does, raise it
#' @param search List from `tune_factors()`.
#' @noRd
tune_penalty <- function(search) {
  open <- is.null(search$problem$control$penalty)
  start <- search$model$penalty
  # With a given penalty, these trials only let the rank grow.
  for (ratio in if (open) c(1 / 3, 2.5) else 1) {
    search$gain <- 0
    for (trial in 1:14) {
      # An error that falls almost as fast as the penalty is far from its floor.
      penalty <- search$model$penalty * ratio^(1 + (search$gain > 0.5))
      search <- try_settings(search, "penalty", list(list(penalty = penalty)))
      if (search$gain < knob("GAIN", 0.01) || search$error < 1e-7 * search$problem$survey$spread) break
    }
    if (search$model$penalty != start) break
  }
  search
}

#' Try more and less smoothness along each mode that shows some order
#' @param search List from `tune_factors()`.
#' @noRd
tune_smoothness <- function(search) {
  problem <- search$problem
  if (!is.null(problem$control$smoothness)) {
    return(search)
  }
  for (mode in which(problem$survey$roughness[1:2] < 0.92)) {
    for (round in 1:2) {
      now <- search$model$smoothness
      values <- if (now[mode] == 0) 1 else if (round == 1) now[mode] * c(1 / 6, 6) else
        if (now[mode] > start) now[mode] * 6 else c(0, now[mode] / 6)
      start <- now[mode]
      changes <- lapply(values, function(value) list(smoothness = replace(now, mode, value)))
      search <- try_settings(search, "smoothness", changes)
      if (search$gain < 0.01) break
    }
  }
  search
}

#' Try a heavier penalty on the transformed slices that hold little of the data
#' @param search List from `tune_factors()`.
#' @noRd
tune_slice_weights <- function(search) {
  model <- search$model
  if (model$dim[3] == 1 || model_rank(model) == 0) {
    return(search)
  }
  changes <- lapply(c(0.25, 0.5, 1), function(p) list(slice_weights = slice_weights(model, p)))
  try_settings(search, "slice weights", changes)
}

#' Weights for the penalty that fall with the size of each transformed slice
#' @param model List from `new_model()`.
#' @param power Number.
#' @return A number for each column of coefficients.
#' @noRd
slice_weights <- function(model, power) {
  sizes <- sqrt(colSums(model$left^2, dims = 2) * colSums(model$right^2, dims = 2))
  if (model$transform$kind == "fft") {
    slice <- seq_along(sizes) %/% 2
    sizes <- stats::ave(sizes, slice)
  }
  sizes <- sizes / mean(sizes) + 0.05
  sizes^-power
}

#' Try the transform along the tubes' principal axes
#' @param search List from `tune_factors()`.
#' @noRd
tune_basis <- function(search) {
  dim <- search$model$dim
  chosen <- search$problem$control$transform
  train <- search$holdout$train
  suits <- dim[3] %in% 2:256 && length(train$values) > 10 * dim[3]^2 && model_rank(search$model) > 0
  if (!identical(chosen, "learnt") && !(is.null(chosen) && suits)) {
    return(search)
  }
  if (!is.null(chosen)) search$error <- Inf
  change <- list(transform = learn_transform(search$model, train), slice_weights = NULL)
  try_settings(search, "transform", list(change), cold = TRUE)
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

#' If the singular tubes fall off a cliff, try the rank there, with a lighter penalty
#' @param search List from `tune_factors()`.
#' @noRd
tune_rank <- function(search) {
  norms <- search$tube_norms
  drops <- norms[-length(norms)] / norms[-1]
  if (!is.null(search$problem$rank) || !any(drops > 2)) {
    return(search)
  }
  change <- list(max_rank = which.max(drops))
  if (is.null(search$problem$control$penalty)) change$penalty <- search$model$penalty / 4
  search <- try_settings(search, "rank", list(change))
  if (search$gain > 0) tune_penalty(search) else search
}

later_steps <- list(tune_rank, tune_smoothness, tune_basis, tune_slice_weights, tune_penalty)
knob <- function(name, value) as.numeric(Sys.getenv(name, value))

#' Fit the chosen settings to all the observations
#' @param problem List from `new_problem()`.
#' @param search List from `tune_factors()`.
#' @return A result, as for `complete_by_factors()`.
#' @noRd
fit_tuned_factors <- function(problem, search) {
  view <- problem$view
  survey <- problem$survey
  trained <- search$model
  if (survey$ordered[3]) trained$bridges <- plan_bridges(survey$counts[[3]])
  model <- trained
  if (!is.null(model$effects)) model$effects <- additive_effects(view, survey$centre)
  if (is.null(search$holdout)) {
    model <- grow_model(model, view, survey$spread, model$max_rank, problem$threads)
  }
  run <- run_factor_solver(
    model, view, survey$spread, problem$threads,
    growth = if (is.null(search$holdout)) 1 else 0, tolerance = knob("FTOL", 3e-3),
    iterations = problem$control$iterations %||% 500
  )
  c(run, list(
    exact = FALSE, holdout = search$holdout, trained = trained, predictions = search$predictions,
    tuning = search$record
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
  errors <- vapply(problems, function(one) tune_penalty(start_search(one, one$holdout))$error, 0)
  problems[[which.min(errors)]]
}
