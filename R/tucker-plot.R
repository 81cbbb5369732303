#' Plot a streaming regression
#'
#' @param x A fit from [online_tucker()], or the result of [entry_map()].
#' @param type What to draw:
#'   * `"coefficients"`: slices of the coefficient array. Entries that differ from zero are dotted,
#'     or outlined in large slices.
#'   * `"history"`: the first 12 tracked forms over the stream, with pointwise intervals (dark) and
#'     confidence sequences (light).
#'   * `"factors"`: the orthonormal patterns of each mode, strongest first.
#'   * `"residuals"`: the most recent residuals, over time and against the fitted values.
#' @param level Number between 0 and 1: the confidence level.
#' @param adjust How to allow for testing every entry, as in [entry_map()].
#' @param modes Two modes, by number or name: the rows and the columns of each slice.
#' @param slices Whole numbers: which slices to draw, counted over the other modes with the first
#'   fastest. By default all are drawn if there are at most 12, and otherwise the 9 strongest.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(8, 6, 3), rank = 2, n = 1000)
#' fit <- online_tucker(data$x, data$y, rank = 2, track = cbind(1:2, 1, 1))
#' plot(fit)
#' plot(fit, "history")
#' plot(fit, "factors")
#' plot(fit, "residuals")
#' @export
plot.online_tucker <- function(x, type = c("coefficients", "history", "factors", "residuals"),
                               level = 0.95, adjust = "BH", modes = 1:2, slices = NULL, ...) {
  check_no_dots(...)
  check_online_fit(x)
  type <- check_choice(type)
  switch(type,
    coefficients = plot(entry_map(x, level, adjust), modes = modes, slices = slices),
    history = plot_tracked(fit_history(x, level), fit_history(x, level, "sequence")),
    factors = plot_factors(x),
    residuals = plot_recent_residuals(recent_residuals(x))
  )
  invisible(x)
}

#' @rdname plot.online_tucker
#' @export
plot.entry_map <- function(x, modes = 1:2, slices = NULL, ...) {
  check_no_dots(...)
  dim <- dim(x$estimate)
  labels <- dimnames(x$estimate)
  if (is.null(labels)) labels <- vector("list", length(dim))
  modes <- check_two_modes(modes, dim, labels)
  names(labels) <- vapply(seq_along(dim), mode_label, character(1), dimnames = labels)
  rest <- seq_along(dim)[-modes]
  by_slice <- function(values) matrix(aperm(values, c(modes, rest)), prod(dim[modes]))
  values <- by_slice(x$estimate)
  marked <- by_slice(significant_entries(x))
  slices <- choose_slices(values, slices)

  panels <- lapply(slices, function(slice) array(values[, slice], dim[modes], labels[modes]))
  if (length(rest) > 0) names(panels) <- slice_titles(slices, dim, labels, rest)
  old <- graphics::par(oma = c(1.2, 0, 0, 0))
  on.exit(graphics::par(old))
  plot_panels(panels, signed = TRUE, key = "estimate", overlay = function(panel) {
    mark_entries(matrix(marked[, slices[panel]], dim[modes[1]]))
    if (panel == 1) graphics::mtext(marks_caption(x), side = 1, outer = TRUE, cex = 0.75)
  })
  invisible(x)
}

#' The slices to draw
#' @param values Matrix with one column for each slice.
#' @param slices Any object: the user's choice, or `NULL`.
#' @noRd
choose_slices <- function(values, slices) {
  if (!is.null(slices)) {
    if (length(slices) > 25) abort_argument("slices", "at most 25 numbers", slices)
    return(check_count(slices, max = ncol(values), size = NULL))
  }
  strongest <- order(colSums(values^2), decreasing = TRUE)
  sort(if (ncol(values) <= 12) strongest else strongest[1:9])
}

#' Dot the marked cells of a panel, or outline them where the cells are small
#' @param marked Logical matrix.
#' @noRd
mark_entries <- function(marked) {
  if (max(dim(marked)) <= 20) {
    at <- which(marked, arr.ind = TRUE)
    return(graphics::points(at[, 2], at[, 1], pch = 21, bg = "black", col = "white", cex = 0.7))
  }
  across <- which(diff(rbind(0, marked, 0)) != 0, arr.ind = TRUE) - 0.5
  graphics::segments(across[, 2], across[, 1], across[, 2] + 1, across[, 1], lwd = 0.7)
  down <- which(diff(rbind(0, t(marked), 0)) != 0, arr.ind = TRUE) - 0.5
  graphics::segments(down[, 1], down[, 2], down[, 1], down[, 2] + 1, lwd = 0.7)
}

#' What the marks on a map mean
#' @param map Result of `entry_map()`.
#' @noRd
marks_caption <- function(map) {
  significant <- describe_map(map)$Significant
  if (is.null(significant)) "No intervals yet" else paste("Marked as not zero:", significant)
}

#' Divide the device into panels, and give the old settings
#' @param count,across Whole numbers: how many in all, and side by side.
#' @noRd
open_panels <- function(count, across = if (count <= 3) count else ceiling(sqrt(count))) {
  old <- graphics::par(c("mfrow", "cex", "mar", "oma", "mgp", "tcl", "font.main", "cex.main"))
  graphics::par(mfrow = c(ceiling(count / across), across))
  graphics::par(
    cex = if (count > across) 0.7 else 0.85, mar = c(3, 3, 2, 0.8), mgp = c(1.8, 0.5, 0),
    tcl = -0.25, font.main = 1, cex.main = 1.05
  )
  old
}

#' Draw the tracked forms over time
#' @param pointwise,sequence Data frames from `fit_history()`.
#' @noRd
plot_tracked <- function(pointwise, sequence) {
  terms <- utils::head(unique(pointwise$term), 12)
  old <- open_panels(length(terms))
  on.exit(graphics::par(old))
  graphics::par(oma = c(1.2, 0, 0, 0))
  colour <- series_colours(1)
  for (term in terms) {
    rows <- pointwise$term == term & pointwise$n > 0
    backed <- rows & !is.na(pointwise$conf.low)
    if (any(backed)) rows <- rows & pointwise$n >= min(pointwise$n[backed])
    if (!any(rows)) abort_input("This fit has seen no observations, so it has no history to draw.")
    n <- pointwise$n[rows]
    wide <- sequence[rows, c("estimate", "conf.low", "conf.high")]
    plot(
      range(n), range(wide, na.rm = TRUE),
      type = "n", log = "x", main = term, xlab = "observations", ylab = "estimate"
    )
    draw_band(sequence[rows, ], grDevices::adjustcolor(colour, 0.15))
    draw_band(pointwise[rows, ], grDevices::adjustcolor(colour, 0.3))
    graphics::abline(h = 0, lty = 3, col = "grey40")
    graphics::lines(n, wide$estimate, type = if (length(n) > 1) "l" else "p", col = colour, lwd = 2)
  }
  caption <- "Dark: pointwise intervals. Light: confidence sequences."
  graphics::mtext(caption, side = 1, outer = TRUE, cex = 0.75)
}

#' Shade the intervals of one form, with gaps where they are NA
#' @param history Data frame: that form's rows of `fit_history()`.
#' @param colour String.
#' @noRd
draw_band <- function(history, colour) {
  known <- !is.na(history$conf.low)
  for (run in split(history[known, ], cumsum(!known)[known])) {
    graphics::polygon(
      c(run$n, rev(run$n)), c(run$conf.low, rev(run$conf.high)),
      col = colour, border = if (nrow(run) == 1) colour else NA, lwd = 4
    )
  }
}

#' Draw the patterns of each mode
#' @param fit A fit.
#' @noRd
plot_factors <- function(fit) {
  factors <- call_core(core_orthonormalise(inference_state(fit, variance = FALSE)))$factors
  old <- open_panels(length(factors), across = ceiling(length(factors) / 3))
  on.exit(graphics::par(old))
  graphics::par(mar = c(3, 3, 0.6, 0.8))
  for (mode in seq_along(factors)) {
    patterns <- factors[[mode]]
    patterns <- sweep(patterns, 2, apply(patterns, 2, function(u) sign(u[which.max(abs(u))])), "*")
    shown <- seq_len(ncol(patterns))
    style <- list(
      lty = shown, col = series_colours(length(shown)),
      pch = if (nrow(patterns) <= 30) rep_len(15:18, length(shown)) else NA
    )
    limits <- range(patterns, 0)
    graphics::matplot(
      patterns,
      type = "o", lty = style$lty, pch = style$pch, col = style$col, lwd = 1.5, xaxt = "n",
      xlab = mode_label(fit$dimnames, mode), ylab = "loading",
      ylim = limits + c(0, 0.25 * (length(shown) > 1) * diff(limits))
    )
    mode_axis(1, nrow(patterns), fit$dimnames[[mode]])
    graphics::abline(h = 0, lty = 3, col = "grey40")
    if (length(shown) > 1) {
      key <- list("top", legend = paste0(shown, "  "), horiz = TRUE, bty = "n", x.intersp = 0.4)
      do.call(graphics::legend, c(key, style))
    }
  }
}

#' Draw residuals over time and against fitted values
#' @param recent Data frame from `recent_residuals()`.
#' @noRd
plot_recent_residuals <- function(recent) {
  recent <- recent[is.finite(recent$residual), ]
  if (nrow(recent) == 0) abort_input("This fit holds no recent residuals to draw.")
  old <- open_panels(2)
  on.exit(graphics::par(old))
  colours <- series_colours(2)
  for (against in c("observation", "fitted")) {
    plot(
      recent[[against]], recent$residual,
      pch = 16, cex = 0.5, col = grDevices::adjustcolor(colours[1], 0.4),
      xlab = if (against == "fitted") "fitted value" else against, ylab = "residual"
    )
    graphics::abline(h = 0, lty = 3, col = "grey40")
    trend <- stats::lowess(recent[[against]], recent$residual, f = 0.3, iter = 0)
    graphics::lines(trend, col = colours[2], lwd = 2)
  }
}
