# A coordinate search on a hold-out. Each trial changes a setting of the best model so far and takes
# a few iterations from it, so the whole search costs about as much as a few fits.

#' Try some changes to the best model, and keep the best of them if it gains
#' @param search List from `tune_factors()`.
#' @param step String: what is being tuned.
#' @param changes List of named lists: fields of the model to replace.
#' @param cold Flag: start from no components?
#' @param slack Number: the share by which the error may rise; if negative, must fall.
#' @return The search, with the number of the `winner` among the changes, and `gain`: the share by
#'   which the error fell.
#' @noRd
try_settings <- function(search, step, changes, cold = FALSE, slack = 0) {
  models <- lapply(changes, function(change) {
    model <- replace(search$model, names(change), change)
    truncate_model(model, if (cold) 0 else model$max_rank)
  })
  problem <- search$problem
  trials <- map_workers(
    models, run_trial, problem$threads,
    holdout = search$holdout, scale = problem$survey$spread, bounds = problem$control$bounds
  )
  errors <- vapply(trials, `[[`, 0, "error")
  search$record <- rbind(search$record, do.call(rbind, lapply(trials, describe_trial, step = step)))
  search$winner <- which.min(errors)
  search$gain <- if (search$error > 0) 1 - min(errors) / search$error else 0
  if (search$gain > -slack) search[names(trials[[1]])] <- trials[[search$winner]]
  problem$progress(0.9 * (1 - exp(-nrow(search$record) / 8)))
  search
}

#' Scale a setting down and up, then go on in the better direction for as long as that gains
#' @param search List from `tune_factors()`.
#' @param step String: what is being tuned.
#' @param ratios Numbers: the scalings to try first.
#' @param rescale Function of a model and a ratio, which gives a change.
#' @noRd
follow_setting <- function(search, step, ratios, rescale) {
  for (round in 1:12) {
    search <- try_settings(search, step, lapply(ratios, rescale, model = search$model))
    if (search$gain < 0.02 || search$error < 1e-7 * search$problem$survey$spread) break
    ratios <- ratios[search$winner]
    # An error that halves is far from its floor.
    if (search$gain > 0.5) ratios <- max(ratios^2, 0.1)
  }
  search
}

#' Train a model for a few iterations, and judge it on the hold-out
#' @param model List from `new_model()`.
#' @param holdout List from `draw_holdout()`.
#' @param scale Number: the data's spread.
#' @param bounds Two numbers.
#' @param threads Whole number.
#' @noRd
run_trial <- function(model, holdout, scale, bounds, threads) {
  run <- train_briefly(model, holdout$train, scale, threads)
  c(judge_model(run$model, holdout, bounds, threads), run["tube_norms"])
}

#' Bring a model near its optimum: grow its rank, and lower the penalty by steps to its own
#' @param model,view,scale,threads As for `run_factor_solver()`.
#' @param ... Passed to `run_factor_solver()`.
#' @return The last run.
#' @noRd
train_briefly <- function(model, view, scale, threads, ...) {
  # From no components, a light penalty would find a poor optimum.
  level <- if (model_rank(model) == 0) max(model$penalty, 0.05) else model$penalty
  repeat {
    full <- model_rank(model) + 3 * max(model_rank(model), 3)
    last <- full >= model$max_rank && level == model$penalty
    run <- run_factor_solver(
      model, view, scale, threads,
      level = level, growth = 3, iterations = if (last || model_rank(model) > 0) 10 else 7, ...
    )
    model <- run$model
    if (last || (model_rank(model) < full && level == model$penalty)) {
      return(run)
    }
    level <- max(level / 8, model$penalty)
  }
}

#' One row of the tuning record
#' @param trial List from `judge_model()`.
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
