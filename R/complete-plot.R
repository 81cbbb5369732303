#' Plot a completed array, or a pattern of gaps
#'
#' @param x A fit from [tubal_complete()]. Observations and plans give their pattern.
#' @param type What to draw:
#'   * `"completion"`: observed beside completed slices, with the gaps in grey.
#'   * `"pattern"`: the share of each fibre that is observed. Empty ones are grey.
#'   * `"intervals"`: the widths of the prediction intervals in the same slices.
#'   * `"convergence"`: the residual at each iteration of the last fit.
#'   * `"tuning"`: the hold-out error of each setting that was tried, and of each step of the
#'     refinement, beside that of slice means.
#'   * `"residuals"`: observed against fitted values, and the residuals' distribution.
#' @param modes Two modes, by number or name: the rows and the columns of each slice. The default is
#'   the first two, or the two longest if those are very short.
#' @param slices Up to three whole numbers: which slices to draw, counted over the other modes with
#'   the first fastest. The default is the middle one.
#' @param colour Flag: draw three slices as the red, green and blue of one image? By default, this
#'   is done when there are just three and their values lie within 0 to 1, or are bytes.
#' @param level Number between 0 and 1: the intervals' coverage.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' observed <- tccs_sample(landsat[1:48, 1:64, c("red", "green", "blue")], 0.4, prob = 0.6)
#' plot(observed)
#' fit <- tubal_complete(observed)
#' plot(fit)
#' plot(fit, "intervals")
#' plot(fit, "tuning")
#' @export
plot.tubal_fit <- function(x, type = c(
                             "completion", "pattern", "intervals", "convergence", "tuning",
                             "residuals"
                           ), modes = NULL, slices = NULL, colour = NULL, level = 0.95, ...) {
  check_no_dots(...)
  check_tubal_fit(x)
  type <- check_choice(type)
  switch(type,
    pattern = plot(fit_observations(x), modes),
    convergence = plot_convergence(x),
    tuning = plot_tuning(x),
    residuals = plot_completion_residuals(x),
    plot_slices(x, choose_panels(x, modes, slices, colour), if (type == "intervals") level)
  )
  invisible(x)
}

#' @rdname plot.tubal_fit
#' @export
plot.tccs_observations <- function(x, modes = NULL, ...) {
  check_no_dots(...)
  plot_pattern(check_observations(x, "x"), modes)
  invisible(x)
}

#' @rdname plot.tubal_fit
#' @export
plot.tccs_plan <- function(x, modes = NULL, ...) {
  plot(tccs_observe(x, numeric(nrow(x$index))), modes, ...)
  invisible(x)
}

#' The two modes to draw
#' @param modes Any object: the user's choice, or `NULL`.
#' @param x A fit or observations.
#' @noRd
choose_modes <- function(modes, x) {
  usual <- if (min(x$dim[1:2]) < 16) sort(order(-x$dim)[1:2]) else 1:2
  check_two_modes(modes %||% usual, x$dim, x$dimnames)
}

#' The positions along a mode that a picture has room for
#' @param size Whole number: the mode's length.
#' @noRd
pixel_positions <- function(size) {
  round(seq(1, size, length.out = min(size, 600)))
}

#' The dimnames of a picture of two modes
#' @param x A fit or observations.
#' @param modes Two whole numbers.
#' @noRd
pixel_labels <- function(x, modes) {
  labels <- lapply(modes, function(mode) {
    shown <- pixel_positions(x$dim[mode])
    x$dimnames[[mode]][shown] %||% if (length(shown) < x$dim[mode]) shown
  })
  stats::setNames(labels, vapply(modes, mode_label, "", dimnames = x$dimnames))
}

#' Draw where the observations lie
#' @param observations Observations.
#' @param modes Any object: the user's choice.
#' @noRd
plot_pattern <- function(observations, modes) {
  dim <- observations$dim
  modes <- choose_modes(modes, observations)
  bins <- lapply(dim[modes], function(size) findInterval(seq_len(size), pixel_positions(size)))
  sides <- vapply(bins, max, 0)
  index <- observations$index
  cells <- bins[[1]][index[, modes[1]]] + sides[1] * (bins[[2]][index[, modes[2]]] - 1)
  room <- outer(tabulate(bins[[1]]), tabulate(bins[[2]])) * prod(dim[-modes])
  shares <- array(tabulate(cells, length(room)) / room, sides, pixel_labels(observations, modes))
  title <- paste("Observed:", format_share(nrow(index), dim))
  panels <- stats::setNames(list(100 * replace(shares, shares == 0, NA)), title)
  plot_panels(panels, limits = c(0, max(100 * shares, 1e-6)), key = "% seen")
}

#' Check which slices to draw
#' @param fit A checked fit.
#' @param modes,slices,colour Any objects: the user's choices.
#' @return A list: the `modes`, the `index` of the entries to draw, their `shape`, the slices'
#'   `titles` and the flag `colour`.
#' @noRd
choose_panels <- function(fit, modes, slices, colour) {
  modes <- choose_modes(modes, fit)
  rest <- seq_along(fit$dim)[-modes]
  count <- prod(fit$dim[rest])
  is_image <- function(values) {
    length(values) > 0 && min(values) >= 0 && (max(values) <= 1 || all(values %in% 0:255))
  }
  colour <- colour %||% (is.null(slices) && count == 3 && is_image(fit$observations$values))
  colour <- check_flag(colour)
  if (colour && count < 3) abort_input("A colour image needs three slices, not {count}.")
  slices <- slices %||% if (colour) 1:3 else ceiling(count / 2)
  slices <- check_count(slices, max = count, size = if (colour) 3 else 1:3)

  sides <- c(lapply(fit$dim[modes], pixel_positions), list(slices))
  grid <- as.matrix(expand.grid(sides))
  storage.mode(grid) <- "integer"
  titles <- if (length(rest) > 0) slice_titles(slices, fit$dim, fit$dimnames, rest)
  list(
    modes = modes, index = unname(array_index(grid, fit$dim, c(modes, rest))),
    shape = lengths(sides), titles = titles, colour = colour
  )
}

#' Draw observed and completed slices, or the widths of their intervals
#' @param fit A checked fit.
#' @param chosen List from `choose_panels()`.
#' @param level Number, or `NULL` for no intervals.
#' @noRd
plot_slices <- function(fit, chosen, level) {
  index <- chosen$index
  observed <- as.double(fit$observations$values)[find_observed(fit, index)]
  gaps <- which(is.na(observed))
  labels <- pixel_labels(fit, chosen$modes)
  panels <- function(values, titles) {
    values <- matrix(values, prod(chosen$shape[1:2]))
    slices <- apply(values, 2, array, chosen$shape[1:2], labels, simplify = FALSE)
    stats::setNames(slices, titles)
  }
  if (!is.null(level)) {
    limits <- interval_columns(fit, index, check_level(level), gaps)
    widths <- matrix(limits[[2]] - limits[[1]], ncol = chosen$shape[3])
    if (chosen$colour) widths <- rowMeans(widths, na.rm = TRUE)
    # A few very wide intervals would leave the rest one colour.
    top <- stats::quantile(widths, 0.99, na.rm = TRUE, names = FALSE)
    shown <- panels(widths, title_slices(paste0(100 * level, "% intervals"), chosen))
    return(plot_panels(shown, limits = scale_limits(c(0, top), FALSE), key = "width"))
  }
  completed <- replace(observed, gaps, fit_values(fit, index[gaps, , drop = FALSE]))
  scale <- scale_limits(completed, FALSE)
  titles <- c(title_slices("Observed", chosen), title_slices("Completed", chosen))
  shown <- panels(c(observed, completed), titles)
  if (chosen$colour) {
    # A pixel that is seen in part shows the channels that it has.
    seen <- rowSums(matrix(!is.na(observed), ncol = 3)) > 0
    observed[is.na(observed) & seen] <- scale[1]
    images <- lapply(list(observed, completed), array, chosen$shape, c(labels, list(NULL)))
    shown <- stats::setNames(images, titles)
  }
  plot_panels(shown, limits = scale, key = "value")
}

#' A title for each chosen slice, or one for a colour image
#' @param what String.
#' @param chosen List from `choose_panels()`.
#' @noRd
title_slices <- function(what, chosen) {
  if (chosen$colour || is.null(chosen$titles)) what else paste0(what, ", ", chosen$titles)
}

#' Draw the residual at each iteration
#' @param fit A checked fit.
#' @noRd
plot_convergence <- function(fit) {
  residuals <- fit$history$residual
  if (length(residuals) == 0) abort_input("This fit took no iterations, so there is none to draw.")
  old <- open_panels(1)
  on.exit(graphics::par(old))
  plot(
    fit$history$iteration, residuals,
    type = "o", pch = if (length(residuals) <= 60) 16 else NA, lwd = 2, col = series_colours(1),
    log = if (all(residuals > 0)) "y" else "", xlab = "iteration",
    ylab = "root mean square residual", main = if (fit$converged) "Converged" else "Not converged"
  )
}

#' Draw the hold-out error of each trial and of each step of the refinement
#' @param fit A checked fit.
#' @noRd
plot_tuning <- function(fit) {
  if (NROW(fit$tuning) == 0) abort_input("Nothing was tuned in this fit, so there is none to draw.")
  refinement <- fit$refinement$steps$error[-1]
  errors <- c(fit$tuning$error, refinement)
  steps <- c(fit$tuning$step, rep("refinement", length(refinement)))
  kinds <- factor(steps, unique(steps))
  symbols <- rep_len(c(16, 17, 15, 18, 1, 2, 0), nlevels(kinds))
  colours <- series_colours(nlevels(kinds))
  old <- open_panels(1)
  on.exit(graphics::par(old))
  graphics::par(mar = c(3, 3, 2, 8))
  limits <- range(errors, fit$holdout$baseline, finite = TRUE)
  plot(
    cummin(errors),
    type = "s", col = "grey60", ylim = limits, log = if (limits[1] > 0) "y" else "",
    xlab = "trial", ylab = "root mean square error", main = "Error on held-out entries"
  )
  graphics::abline(h = fit$holdout$baseline, lty = 2, col = "grey40")
  graphics::points(errors, pch = symbols[kinds], col = colours[kinds])
  graphics::legend(
    "topleft", c(levels(kinds), "best so far", "slice means"),
    pch = c(symbols, NA, NA), lty = c(rep(NA, nlevels(kinds)), 1, 2),
    col = c(colours, "grey60", "grey40"), bty = "n", inset = c(1, 0), xpd = TRUE, seg.len = 1.2
  )
}

#' Draw observed against fitted values, and the residuals
#' @param fit A checked fit.
#' @noRd
plot_completion_residuals <- function(fit) {
  some <- even_sample(fit$n, 5000)
  observations <- subset_observations(fit_observations(fit), some)
  fitted <- fit_values(fit, observations$index)
  outlier <- fit$outliers[some] %||% FALSE
  colours <- grDevices::adjustcolor(series_colours(2), 0.4)
  old <- open_panels(2)
  on.exit(graphics::par(old))
  plot(
    fitted, observations$values,
    pch = ifelse(outlier, 4, 16), cex = 0.6, col = colours[1 + outlier], ylab = "observed",
    main = if (any(outlier)) "Crosses are outliers"
  )
  graphics::abline(0, 1, col = "grey40")
  graphics::hist(
    observations$values - fitted, 40,
    col = colours[1], border = "white", main = NULL, xlab = "residual", ylab = "entries"
  )
}
