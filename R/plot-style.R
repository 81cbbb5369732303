# What the plots share. All colours are safe for colour-blind readers.

#' Colours for lines and points (Okabe and Ito)
#' @param count Whole number.
#' @noRd
series_colours <- function(count) {
  rep_len(c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"), count)
}

#' The name of a mode, from dimnames if they have one
#' @param dimnames List or `NULL`.
#' @param mode Whole number.
#' @noRd
mode_label <- function(dimnames, mode) {
  name <- names(dimnames)[mode]
  if (length(name) == 1 && !is.na(name) && nzchar(name)) name else paste("mode", mode)
}

#' Draw an axis along a mode
#' @param side Whole number: 1 below, 2 left.
#' @param size Whole number: the mode's length.
#' @param labels Character vector of that length, or `NULL` for positions.
#' @noRd
mode_axis <- function(side, size, labels = NULL) {
  at <- seq_len(size)
  if (size > 20 || (is.null(labels) && size > 8)) at <- intersect(c(1, pretty(at)), at)
  labels <- if (is.null(labels)) at else labels[at]
  long <- which(nchar(labels, "width") > 12)
  labels[long] <- paste0(strtrim(labels[long], 10), "..")
  graphics::axis(side, at, as.character(labels), las = 1, cex.axis = 0.85, gap.axis = 0.25)
}

#' Draw matrices side by side, as they print, with one colour key
#' @param panels Named list of matrices, whose dimnames label the axes. `NA` is grey. A panel may
#'   also be a rows x columns x 3 colour image with values within `limits`.
#' @param signed Flag: centre a diverging scale on zero?
#' @param limits Two numbers: the range of the scale, or `NULL` for that of the values.
#' @param key String: the key's title.
#' @param overlay `NULL`, or a function of the panel's number that draws on it (x is the column
#'   and y the row).
#' @noRd
plot_panels <- function(panels, signed = FALSE, limits = NULL, key = "", overlay = NULL) {
  if (is.null(limits)) limits <- scale_limits(unlist(panels, use.names = FALSE), signed)
  colours <- grDevices::hcl.colors(101, if (signed) "Blue-Red 3" else "viridis")
  keyed <- any(vapply(panels, is.matrix, logical(1)))
  across <- if (length(panels) <= 3) length(panels) else ceiling(sqrt(length(panels)))
  down <- ceiling(length(panels) / across)
  cells <- matrix(seq_len(across * down), down, across, byrow = TRUE)
  cells[cells > length(panels)] <- 0

  old <- graphics::par(c("mar", "mgp", "tcl", "mfrow", "cex"))
  on.exit(graphics::par(old))
  if (keyed) cells <- cbind(cells, length(panels) + 1)
  graphics::layout(cells, widths = c(rep(1, across), if (keyed) graphics::lcm(2.2)))
  graphics::par(cex = if (down > 1) 0.7 else 0.85, mgp = c(1.8, 0.5, 0), tcl = -0.25)
  for (i in seq_along(panels)) {
    draw_panel(panels[[i]], names(panels)[i], limits, colours)
    if (!is.null(overlay)) overlay(i)
  }
  if (keyed) draw_key(limits, colours, key)
  invisible()
}

#' The range of a colour scale
#' @param values Numeric vector.
#' @param signed Flag: centre it on zero?
#' @noRd
scale_limits <- function(values, signed) {
  limits <- if (any(is.finite(values))) range(values, finite = TRUE) else c(0, 0)
  if (signed) limits <- c(-1, 1) * max(abs(limits))
  if (limits[1] == limits[2]) limits + c(-1, 1) else limits
}

#' Draw one matrix or colour image
#' @param values Matrix, or rows x columns x 3 array.
#' @param title String or `NULL`.
#' @param limits Two numbers: the range of the scale.
#' @param colours Character vector: the scale.
#' @noRd
draw_panel <- function(values, title, limits, colours) {
  shape <- dim(values)
  labels <- dimnames(values)
  share <- pmin(pmax((values - limits[1]) / diff(limits), 0), 1)
  share <- matrix(share, shape[1] * shape[2])
  known <- stats::complete.cases(share)
  pixels <- matrix("grey75", shape[1], shape[2])
  pixels[known] <- if (is.matrix(values)) {
    colours[1 + round(share[known, ] * (length(colours) - 1))]
  } else {
    grDevices::rgb(share[known, , drop = FALSE])
  }
  label_lines <- 0.45 * min(max(nchar(c(labels[[1]], shape[1]), "width")), 12) + 0.9
  graphics::par(mar = c(3, label_lines + 1.3, 2, 0.6))
  graphics::plot.new()
  if (min(shape[1:2]) >= 32 && max(shape[1:2]) <= 3 * min(shape[1:2])) keep_pixels_square(shape)
  graphics::plot.window(c(0.5, shape[2] + 0.5), c(shape[1] + 0.5, 0.5), xaxs = "i", yaxs = "i")
  graphics::rasterImage(pixels, 0.5, shape[1] + 0.5, shape[2] + 0.5, 0.5, interpolate = FALSE)
  mode_axis(1, shape[2], labels[[2]])
  mode_axis(2, shape[1], labels[[1]])
  room <- graphics::par("pin")[1] + 2 * graphics::par("mai")[4]
  size <- min(1.05, 0.95 * room / graphics::strwidth(title %||% "", "inches"))
  graphics::title(main = title, xlab = mode_label(labels, 2), font.main = 1, cex.main = size)
  graphics::title(ylab = mode_label(labels, 1), line = label_lines)
  graphics::box(col = "grey40")
}

#' Shrink the plotting region to the proportions of a picture
#' @param shape Whole numbers: its rows and columns come first.
#' @noRd
keep_pixels_square <- function(shape) {
  pixel <- graphics::par("pin") / shape[2:1]
  region <- matrix(graphics::par("plt"), 2)
  half <- (region[2, ] - region[1, ]) / 2 * min(pixel) / pixel
  graphics::par(plt = rep(colMeans(region), each = 2) + c(-1, 1) * rep(half, each = 2))
}

#' Draw a colour key
#' @param limits Two numbers: the range of the scale.
#' @param colours Character vector: the scale.
#' @param title String.
#' @noRd
draw_key <- function(limits, colours, title) {
  graphics::par(mar = c(3, 0.6, 2, 3.6))
  graphics::plot.new()
  graphics::plot.window(c(0, 1), limits, xaxs = "i", yaxs = "i")
  graphics::rasterImage(matrix(rev(colours)), 0, limits[1], 1, limits[2])
  graphics::axis(4, las = 1, cex.axis = 0.85)
  graphics::mtext(title, side = 3, line = 0.5, adj = 0, cex = 0.85 * graphics::par("cex"))
  graphics::box(col = "grey40")
}

#' Check for the two modes of a picture, by number or name
#' @param modes Any object.
#' @param dim,dimnames Integer vector, and list or `NULL`: the array's.
#' @noRd
check_two_modes <- function(modes, dim, dimnames) {
  checked <- vapply(unname(modes), check_mode, 0L, dim, dimnames, "modes", USE.NAMES = FALSE)
  if (length(checked) != 2 || checked[1] == checked[2]) abort_argument("modes", "two modes", modes)
  checked
}

#' Titles for slices, such as "day: Monday, band: 2"
#' @param slices Whole numbers, counted over the modes `rest` with the first fastest.
#' @param dim,dimnames As for `check_two_modes()`.
#' @param rest Whole numbers: the modes that are not drawn.
#' @noRd
slice_titles <- function(slices, dim, dimnames, rest) {
  places <- entry_labels(arrayInd(slices, dim[rest]), dimnames[rest])
  names <- vapply(rest, mode_label, "", dimnames = dimnames)
  do.call(paste, c(unname(Map(paste0, names, ": ", places)), sep = ", "))
}
