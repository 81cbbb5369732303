#' Describe the gaps in an array, and what cannot be recovered
#'
#' Run it on the data before completing, or on the fit afterwards.
#'
#' Low rank cannot recover a slice with no observation, nor the entries that join two groups of
#' slices with no observed tube in common. A horizontal or lateral slice with fewer observations
#' than it has unknowns (the rank times the length of a tube) is filled by the penalty and by
#' smoothness as much as by its own data.
#'
#' @param x A fit from [tubal_complete()], or what that function takes: observations, or an array
#'   with `NA` in the gaps.
#' @param ... Not used.
#' @return A list of class `tubal_diagnosis`, which prints as a short report:
#'   * `pattern`: `"cross"`, `"runs"`, `"scattered"` or `"complete"`.
#'   * `dim`, `n`, `rows`, `cols`: the shape, the number of observations and the cross.
#'   * `modes`: a data frame with each mode's `size`, its number of `empty` slices, the `least` and
#'     the `median` observations in the others, and whether its neighbours are alike (`smooth`) and
#'     its gaps come in `runs`. Modes that are merged into the tubes share a row.
#'   * `groups`: the number of groups of slices with no observed tube in common.
#'   * `supported_rank`: the highest tubal rank with 1.6 observations for each unknown.
#'   * `holdout`: for a fit, its hold-out error beside that of slice means.
#'   * `problems`: a sentence for each thing that cannot be recovered or trusted.
#' @examples
#' diagnose(german_pm10)
#' diagnose(tubal_complete(tccs_sample(volcano, slices = 0.3, prob = 0.6), rank = 4))
#' @export
diagnose.tubal_fit <- function(x, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  view <- as_view(fit_observations(check_tubal_fit(x)), x$axes, x$rows, x$cols)
  survey <- survey_view(view)
  diagnosis <- diagnose_view(view, survey, x)
  diagnosis$holdout <- x$holdout
  diagnosis$problems <- c(diagnosis$problems, problems_of_fit(x, diagnosis, survey))
  diagnosis
}

#' @rdname diagnose.tubal_fit
#' @export
diagnose.tccs_observations <- function(x, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  observations <- as_observations(x)
  if (length(observations$values) == 0) abort_input("{.arg x} has no observed entry.")
  layout <- c(observations[c("dim", "dimnames")], list(axes = seq_along(observations$dim)))
  view <- as_view(observations, layout$axes, observations$rows, observations$cols)
  survey <- survey_view(view)
  layout$empty <- sort_empty_slices(list(survey = survey), "factor")
  diagnose_view(view, survey, layout)
}

#' @rdname diagnose.tubal_fit
#' @export
diagnose.default <- function(x, ...) { # nolint: object_name_linter.
  diagnose(as_observations(x), ...)
}

#' Describe the pattern of a view
#' @param view Observations of order 3.
#' @param survey List from `survey_view()`.
#' @param layout A fit, or a list with its `dim`, `dimnames`, `axes` and `empty`.
#' @noRd
diagnose_view <- function(view, survey, layout) {
  n <- length(view$values)
  seen <- lapply(survey$counts, function(count) count[count > 0])
  names <- vapply(layout$axes, mode_label, "", dimnames = layout$dimnames)
  modes <- data.frame(
    mode = c(names[1:2], paste(names[-(1:2)], collapse = " x ")),
    size = view$dim, empty = view$dim - lengths(seen), least = vapply(seen, min, 0),
    median = vapply(seen, stats::median, 0), smooth = survey$ordered, runs = survey$clumping > 0.15
  )
  pattern <- if (n == prod(view$dim)) "complete" else pattern_kind(view, survey)
  modes$runs <- modes$runs & pattern == "runs"
  ranks <- seq_len(min(survey$sizes[1:2]))
  groups <- count_groups(view)
  empty <- format_empty_slices(layout)
  structure(class = "tubal_diagnosis", list(
    pattern = pattern, dim = layout$dim, n = n, rows = view$rows, cols = view$cols,
    modes = modes[seq_len(min(length(layout$dim), 3)), ], groups = groups,
    supported_rank = sum(1.6 * degrees_of_freedom(survey$sizes, ranks) <= n),
    problems = c(
      character(),
      if (!is.null(empty)) paste0("Low rank cannot recover empty slices: ", empty, "."),
      if (groups > 1) {
        paste(
          "The slices fall into", groups, "groups with no observed tube in common, so low rank",
          "cannot recover the entries that join two groups."
        )
      }
    )
  ))
}

#' The number of connected groups of horizontal and lateral slices, which observed tubes join
#' @param view Observations of order 3.
#' @noRd
count_groups <- function(view) {
  first <- !duplicated(view$index[, 1] + as.double(view$dim[1]) * view$index[, 2])
  row <- view$index[first, 1]
  col <- view$index[first, 2] + view$dim[1]
  group <- seq_len(sum(view$dim[1:2]))
  # Each round hangs every group on a lower one that it touches, and then flattens the trees.
  while (any(group[row] != group[col])) {
    apart <- group[row] != group[col]
    group[pmax(group[row], group[col])[apart]] <- pmin(group[row], group[col])[apart]
    while (any(group != group[group])) group <- group[group]
  }
  length(unique(group[row]))
}

#' What limits the trust in a fit, as sentences
#' @param fit A checked fit.
#' @param diagnosis List from `diagnose_view()`.
#' @param survey List from `survey_view()`.
#' @noRd
problems_of_fit <- function(fit, diagnosis, survey) {
  # Under a penalty, the rank is only a bound: weak components are shrunk away.
  rank <- if (fit$exact || fit$method == "itcurtc") fit$rank else 1
  thin <- count_thin_slices(survey, rank)
  c(
    if (thin > 0) {
      paste0(
        format_count(thin), " of the horizontal and lateral slices have fewer observations than ",
        "unknowns at rank ", rank, ", so low rank alone does not determine their gaps."
      )
    },
    if (fit$method == "tnn" && diagnosis$pattern == "cross") {
      "The nuclear norm cannot recover what lies outside the cross: use the method \"factor\"."
    },
    if (!fit$converged) "The solver did not converge.",
    if (isTRUE(fit$holdout$error > 0.95 * fit$holdout$baseline)) {
      "On held-out entries, the fit does little or no better than slice means."
    },
    if (is.null(fit$holdout) && !fit$exact) {
      "No entry was held out, so the error in the gaps is unknown and there are no intervals."
    }
  )
}

#' @export
print.tubal_diagnosis <- function(x, ...) {
  patterns <- c(
    cross = paste("a cross of", format_cross(x$rows, x$cols, x$modes$size)),
    runs = paste("gaps in runs along", paste(x$modes$mode[x$modes$runs], collapse = " and ")),
    scattered = "scattered gaps", complete = "no gaps"
  )
  print_fields(paste("Gaps in a", format_shape(x$dim), "array"), list(
    Observed = format_share(x$n, x$dim),
    Pattern = patterns[[x$pattern]],
    Supports = if (x$supported_rank == 0) {
      "no exact recovery, even at tubal rank 1"
    } else {
      paste("exact recovery up to about tubal rank", x$supported_rank)
    },
    `Hold-out` = format_holdout(x$holdout),
    Problems = if (length(x$problems) == 0) "none found" else paste(x$problems, collapse = " ")
  ))
  cat("\nObservations in each slice:\n")
  print(x$modes, row.names = FALSE)
  invisible(x)
}
