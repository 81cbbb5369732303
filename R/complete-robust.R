# Gross outliers are found from the residuals of a fit under the Cauchy loss, which they cannot
# pull far. Any method then works on the other entries, so a robust fit loses little on clean data.

#' Leave the gross outliers out of a problem
#'
#' The Cauchy loss also ignores true features that are rare, such as peaks and edges. So its
#' suspects are judged again by a least-squares fit to the other entries.
#' @param problem List from `new_problem()`.
#' @noRd
remove_outliers <- function(problem) {
  view <- problem$view
  without <- function(outlying) {
    clean <- subset_observations(view, !outlying)
    new_problem(clean, problem$axes, problem$rank, problem$control, problem$progress)
  }
  ends <- stats::quantile(view$values, c(0.1, 0.9), names = FALSE)
  tamed <- within_bounds(view$values, ends + c(-0.5, 0.5) * diff(ends))
  problem$survey <- survey_view(replace(view, "values", list(tamed)))
  model <- fit_cauchy_loss(problem)
  suspects <- if (!is.null(model)) find_outliers(model, problem)
  if (!any(suspects)) {
    return(without(logical(length(view$values))))
  }
  clean <- without(suspects)
  holdout <- draw_holdout(clean$view, clean$survey)
  if (is.null(holdout) || clean$survey$spread == 0) {
    return(clean)
  }
  result <- fit_tuned_factors(clean, tune_factors(clean, holdout))
  # The suspects were not fitted, so their residuals are larger even if they are sound.
  inside <- !holdout$outside | all(holdout$outside)
  seen <- holdout$values - model_values(result$model, holdout$index, problem$threads)
  unseen <- holdout$values - result$predictions
  optimism <- typical_size(unseen[inside]) / typical_size(seen[inside])
  without(find_outliers(result$model, problem, ifelse(suspects, max(optimism, 1, na.rm = TRUE), 1)))
}

#' Which entries does a model take for outliers?
#' @param model List from `new_model()`.
#' @param problem List from `new_problem()`.
#' @param leniency Numbers, by entry: by how much more than usual a sound one may miss.
#' @noRd
find_outliers <- function(model, problem, leniency = 1) {
  view <- problem$view
  fitted <- model_values(model, view$index, problem$threads)
  residuals <- view$values - fitted
  scales <- residual_scales(model, view, fitted, problem$threads) * leniency
  bins <- bin_values(view$values, mean(scales))
  chances <- outlier_chances(bins, residuals, 1.5 * scales, 3)
  # Heavy tails are assumed first; the entries that pass show whether lighter ones will do.
  seen <- stats::quantile(abs(residuals / scales)[chances < 0.5], c(0.5, 0.95), names = FALSE)
  df <- c(30, 10, 5)
  df <- df[stats::qt(0.975, df) / stats::qt(0.75, df) * seen[1] > seen[2]][1]
  if (!is.na(df)) {
    unit <- max(seen[1], 1) / stats::qt(0.75, df)
    chances <- outlier_chances(bins, residuals, unit * scales, df)
  }
  outlying <- chances > 0.5
  # However rough its place, a sound value does not miss by the whole range of the others.
  outlying <- outlying | abs(residuals) > pmax(sound_range(view$values[!outlying]), 3 * scales)
  ends <- range(fitted)
  plausible <- view$values == within_bounds(view$values, ends + c(-1, 1) * diff(ends))
  doubtful <- which(outlying & plausible)
  outlying[doubtful[is_in_run(doubtful, residuals, problem)]] <- FALSE
  outlying & !(plausible & is_usual_in_slice(outlying, residuals, view$index))
}

#' Is a residual no larger than usual, in a slice that the model misses as a whole?
#'
#' Once the Cauchy loss has given up a slice, nothing draws the fit back to it.
#' @param outlying Logical vector, by entry: the suspects.
#' @param residuals Numeric vector, by entry.
#' @param index Integer matrix, entries x 3.
#' @noRd
is_usual_in_slice <- function(outlying, residuals, index) {
  usual <- logical(length(outlying))
  for (mode in 1:3) {
    slice <- index[, mode]
    counts <- tabulate(slice)
    missed <- (tabulate(slice[outlying], length(counts)) > pmax(counts / 2, 10))[slice]
    sizes <- abs(residuals[missed])
    small <- sizes < 3 * stats::ave(sizes, slice[missed], FUN = typical_size)
    usual[missed] <- usual[missed] | small
  }
  usual
}

#' Does the model miss four of an entry's six nearest neighbours along a mode as it misses it?
#'
#' That marks a true feature, such as a holiday's traffic or a thin line.
#' @param entries Integer vector: places among the observations.
#' @param residuals Numeric vector, for all the observations.
#' @param problem List from `new_problem()`.
#' @noRd
is_in_run <- function(entries, residuals, problem) {
  view <- problem$view
  agreeing <- function(mode, direction) {
    index <- view$index[entries, , drop = FALSE]
    met <- count <- 0
    for (step in 1:12) {
      index[, mode] <- index[, mode] + direction
      found <- find_entries(view, index)
      met <- met + (found > 0)
      count <- count + (met <= 3 & found > 0 & residuals[pmax(found, 1)] / residuals[entries] > 0.3)
    }
    count
  }
  in_run <- logical(length(entries))
  for (mode in which(problem$survey$ordered)) {
    in_run <- in_run | agreeing(mode, -1L) + agreeing(mode, 1L) >= 4
  }
  in_run
}

#' A size for errors that a minority of outliers cannot upset
#' @param errors Numeric vector.
#' @noRd
typical_size <- function(errors) {
  stats::quantile(abs(errors), 0.75, names = FALSE)
}

#' Tune and fit a factor model under the Cauchy loss, whose scale follows the hold-out's errors
#' @param problem List from `new_problem()`, with a survey that the outliers have not upset.
#' @return A model, or `NULL` if the data is too small or too nearly constant to have outliers.
#' @noRd
fit_cauchy_loss <- function(problem) {
  view <- problem$view
  survey <- problem$survey
  holdout <- if (survey$spread > 0) draw_holdout(view, survey)
  if (is.null(holdout)) {
    return(NULL)
  }
  holdout$robust <- TRUE
  model <- replace(starting_model(problem), "robust_scale", 1.5 * survey$spread)
  search <- tune_rank(tune_penalty(start_search(problem, holdout, model)))
  run_factor_solver(search$model, view, survey$spread, problem$threads, iterations = 20)$model
}

#' The size that each residual would have if its entry were sound
#'
#' Residuals are larger where the model changes fast, and in some slices than in others.
#' @param model List from `new_model()`.
#' @param view Observations of order 3.
#' @param fitted Numeric vector: the model's values at the observed entries.
#' @param threads Whole number.
#' @noRd
residual_scales <- function(model, view, fitted, threads) {
  change <- 0
  for (mode in 1:3) {
    for (lag in c(-1L, 1L)) {
      index <- view$index
      index[, mode] <- within_bounds(index[, mode] + lag, c(1L, view$dim[mode]))
      change <- change + abs(model_values(model, index, threads) - fitted)
    }
  }
  sizes <- abs(view$values - fitted)
  least <- max(0.05 * typical_size(sizes), 1e-9 * stats::IQR(view$values), .Machine$double.xmin)
  sizes <- log(sizes + least)
  # Groups narrow towards the fastest changes, down to about 50 entries.
  group <- floor(3 * log(rank(-change, ties.method = "first") + 150))
  level <- stats::ave(sizes, group, FUN = stats::median)
  view$values <- within_bounds(sizes - level, c(-2, 2))
  exp(level + effects_at(additive_effects(view, mean(view$values)), view$index))
}

#' The span of some values, less their most extreme thousandth at each end
#' @param values Numeric vector.
#' @noRd
sound_range <- function(values) {
  diff(stats::quantile(values, c(0.001, 0.999), names = FALSE))
}

#' Sort values into bins that widen away from their centre, so as to span outliers of any size
#' @param values Numeric vector.
#' @param least Positive number: about four times the narrowest width allowed.
#' @return A list: each value's `bin`, numbered from 1, and its `width`.
#' @noRd
bin_values <- function(values, least) {
  centre <- stats::median(values)
  unit <- max(typical_size(values - centre), least)
  bin <- floor(4 * asinh((values - centre) / unit))
  list(bin = match(bin, unique(bin)), width = unit * (sinh((bin + 1) / 4) - sinh(bin / 4)))
}

#' The chance that each entry is an outlier, from a mixture fitted by EM
#'
#' A sound entry has a residual from Student's t. An outlier has a value from a histogram that is
#' learnt too, so it may be a spike, a stuck sensor's code or plain noise.
#' @param bins List from `bin_values()`.
#' @param residuals,scales Numeric vectors, by entry.
#' @param df Number: the degrees of freedom of the t.
#' @noRd
outlier_chances <- function(bins, residuals, scales, df) {
  sound <- stats::dt(residuals / scales, df) / scales
  chances <- as.double(abs(residuals) > 4 * scales)
  for (round in 1:20) {
    outlying <- rowsum(chances, bins$bin)[bins$bin] / length(chances) / bins$width
    chances <- 1 / (1 + (1 - mean(chances)) * sound / pmax(outlying, .Machine$double.xmin))
  }
  chances * (abs(residuals) > 3 * scales)
}

#' Which of the user's observations were left out as outliers?
#' @param observations Observations, in the user's layout.
#' @param problem List from `new_problem()`.
#' @return A logical vector, or `NULL` if the fit is not robust.
#' @noRd
flag_observations <- function(observations, problem) {
  if (problem$control$robust) {
    find_entries(problem$view, view_index(observations$index, observations$dim, problem$axes)) == 0
  }
}
