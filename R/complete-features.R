# What may tell how large the error at an entry is. The same features are taken from the fit to the
# training part, to calibrate intervals, and from the last fit, to give them.

#' A function that reads a fit's view at some positions
#' @param fit List with a `dense` view or a `model`, and its `control`.
#' @param reads Number: about how many entries will be read.
#' @noRd
view_reader <- function(fit, reads) {
  threads <- fit$control$threads
  dense <- fit$dense %||% if (reads > prod(fit$model$dim)) model_array(fit$model, threads = threads)
  function(at) if (is.null(dense)) model_values(fit$model, at, threads) else dense[at]
}

#' What the features need to know of the observations, which a fit may later drop
#' @param fit As for `view_reader()`.
#' @param view Observations of order 3: those that it was fitted to.
#' @param survey List from `survey_view()`.
#' @return A list: the values' `unit` and their `lowest`, the `counts` and the size of the residuals
#'   in `slices`, the same in `blocks`, and the `distances` to the cross.
#' @noRd
profile_fit <- function(fit, view, survey) {
  some <- subset_observations(view, even_sample(length(view$values), 2e5))
  sizes <- abs(some$values - view_reader(fit, 0)(some$index))
  farthest <- ifelse(is_smooth(survey)[1:2], Inf, 1)
  list(
    unit = max(survey$spread, .Machine$double.xmin),
    # Not the least value itself, which would outlast `drop_observations()`.
    lowest = survey$centre - signif(survey$centre - min(view$values), 2),
    counts = slice_counts(view),
    slices = lapply(1:3, function(mode) group_sizes(sizes, some$index[, mode], view$dim[mode])),
    blocks = profile_blocks(some, sizes, survey$ordered, length(view$values) / length(sizes)),
    distances = unname(Map(distances_to, view[c("rows", "cols")], view$dim[1:2], farthest))
  )
}

#' Cut a view into blocks of about two dozen observations, and describe each
#' @param some Observations of order 3: a sample of all.
#' @param sizes Numeric vector: their absolute residuals.
#' @param ordered Three flags: may a block extend along that mode?
#' @param thinning Number: how many observations each in the sample stands for.
#' @return A list: the blocks' `sides`, and the logs of their residuals' `sizes` and of their
#'   observed `shares`.
#' @noRd
profile_blocks <- function(some, sizes, ordered, thinning) {
  dim <- some$dim
  longest <- ifelse(ordered | dim <= 4, pmin(dim, 200), 1)
  sides <- grow_sides(c(1, 1, 1), longest, 24 * prod(dim) / length(sizes))
  # With too few ordered modes to gather observations along, there is one block.
  if (prod(ceiling(dim / sides)) > length(sizes)) sides <- as.double(dim)
  cuts <- Map(function(size, side) diff(c(seq(0, size - 1, by = side), size)), dim, sides)
  volumes <- c(Reduce(outer, cuts))
  block <- block_of(some$index, sides, dim)
  list(
    sides = sides, sizes = group_sizes(sizes, block, length(volumes)),
    shares = log(thinning * (tabulate(block, length(volumes)) + 1) / volumes)
  )
}

#' The log of each group's mean size over that of all, shrunk towards zero in small groups
#' @param sizes Numeric vector, not negative.
#' @param groups Whole numbers from 1 to `count`, one for each size.
#' @param count Whole number.
#' @noRd
group_sizes <- function(sizes, groups, count) {
  members <- tabulate(groups, count)
  seen <- members > 0
  means <- drop(rowsum(sizes, groups)) / members[seen] / max(mean(sizes), .Machine$double.xmin)
  replace(numeric(count), seen, log(means + 0.01) * members[seen] / (members[seen] + 3))
}

#' The block that holds each entry, counted in the array's order
#' @param at Integer matrix, entries x 3.
#' @param sides,dim Three numbers each: the shapes of a block and of the view.
#' @noRd
block_of <- function(at, sides, dim) {
  place <- function(mode) (at[, mode] - 1L) %/% as.integer(sides[mode])
  grid <- as.integer(ceiling(dim / sides))
  1L + place(1) + grid[1] * (place(2) + grid[2] * place(3))
}

#' How far each slice of a mode is from the nearest of some
#' @param slices Sorted whole numbers.
#' @param size Whole number: the mode's length.
#' @param farthest Number: the most that counts.
#' @noRd
distances_to <- function(slices, size, farthest) {
  ends <- c(-Inf, slices, Inf)
  before <- findInterval(seq_len(size), ends)
  pmin(seq_len(size) - ends[before], ends[before + 1] - seq_len(size), farthest)
}

#' Features of some entries, on a log scale
#'
#' They are the estimate's level, its roughness along each mode, the size of the residuals nearby,
#' and how well the entry's block and slices are observed. Held entries outside the cross lie in a
#' few slices, which the last would merely tell apart; the distances to the cross take their place.
#' @param fit As for `view_reader()`.
#' @param profile List from `profile_fit()`.
#' @param at Integer matrix, entries x 3.
#' @param outside Flag: do the entries lie outside the cross?
#' @return A matrix, entries x features.
#' @noRd
error_features <- function(fit, profile, at, outside) {
  dim <- lengths(profile$counts)
  read <- view_reader(fit, 13 * nrow(at))
  estimate <- read(at)
  roughness <- lapply(1:3, function(mode) {
    total <- numeric(nrow(at))
    for (lag in if (dim[mode] > 1) c(-3L, -1L, 1L, 3L)) {
      moved <- at
      moved[, mode] <- within_bounds(at[, mode] + lag, c(1L, dim[mode]))
      total <- total + abs(read(moved) - estimate) / sqrt(abs(lag))
    }
    total
  })
  sizes <- c(list(pmax(estimate - profile$lowest, 0), Reduce(`+`, roughness)), roughness)
  by_slice <- function(values, mode) values[at[, mode]]
  block <- block_of(at, profile$blocks$sides, dim)
  sampling <- if (outside) {
    distances <- Map(by_slice, profile$distances, 1:2)
    lapply(c(distances, list(do.call(pmin, distances))), log1p)
  } else {
    counts <- lapply(profile$counts, function(count) log1p(count) - log1p(mean(count)))
    slices <- Map(by_slice, c(counts, profile$slices[1:2]), c(1:3, 1:2))
    c(slices, list(profile$blocks$shares[block]))
  }
  logs <- lapply(sizes, function(size) log(size / profile$unit + 0.003))
  residuals <- list(profile$blocks$sizes[block], by_slice(profile$slices[[3]], 3))
  do.call(cbind, c(logs, residuals, sampling))
}
