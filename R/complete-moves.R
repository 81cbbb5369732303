# The moves of the refinement. Each proposes a change to the estimate at every gap, and sees the
# array with its modes in its own order, `axes`.

#' The moves that suit an array, in the order in which they are first tried
#' @param known List from `frame_observations()`.
#' @param survey List from `survey_view()`.
#' @return A named list of moves.
#' @noRd
candidate_moves <- function(known, survey) {
  ordered <- survey$ordered
  dim <- dim(known$observed)
  # The cost of a patch grows as the cube of its observed entries.
  size <- min(150, 60 * prod(dim) / length(known$at))
  patches <- lapply(patch_shapes(dim, ordered, size), patch_move, dim = dim, ordered = ordered)
  names(patches) <- vapply(patches, function(move) paste("patches", format_shape(move$shape)), "")
  if (dim[3] > 4 && all(ordered[1:2]) && mean(known$seen_tubes) < 0.9) {
    reduced <- c(dim[1:2], 4)
    move <- patch_move(pmin(reduced, 4), reduced, ordered)
    move[c("kind", "stride")] <- list("components", c(3, 3, 4))
    patches <- append(patches, list("patches of components" = move), min(length(patches), 1))
  }
  c(reweighting_moves(dim, survey), patches)
}

#' The moves that act on whole slices, in a learnt transform of the tubes
#' @param dim Three whole numbers.
#' @param survey List from `survey_view()`.
#' @noRd
reweighting_moves <- function(dim, survey) {
  ordered <- survey$ordered
  # A transform can be learnt only from many more tubes than it has entries.
  learnable <- dim <= 256 & prod(dim) >= 8 * dim^2
  tube <- if (learnable[3] && (dim[3] <= 4 || min(dim) > 4)) 3 else which.min(dim)
  move <- function(tube, ...) list(kind = "reweighting", axes = c(setdiff(1:3, tube), tube), ...)
  low_rank <- function(tube) {
    move(
      tube,
      terms = c(0, 1, 1), low_rank = TRUE, power = 0.6, offset = 0.7, rounds = 2, steps = 14
    )
  }
  smooth <- move(
    tube,
    terms = c(0.05, ordered[-tube]), low_rank = FALSE, power = 1, offset = 0.1,
    rounds = 5, steps = 16
  )
  # In a table, unlike a picture, no mode is the natural tube.
  tubes <- union(tube, if (!all(is_smooth(survey)[-tube]) && min(dim) > 1) which(learnable))
  moves <- stats::setNames(lapply(tubes, low_rank), paste("low rank, tubes along", tubes))
  if (any(ordered[-tube])) c(list(smooth = smooth), moves) else moves
}

#' Along which modes is an array as smooth as a picture, and not merely ordered?
#' @param survey List from `survey_view()`.
#' @noRd
is_smooth <- function(survey) {
  survey$roughness < 0.55
}

#' Whole sides in given proportions, with about a given product
#' @param aspect Three positive numbers.
#' @param limit Three whole numbers: the longest sides.
#' @param size Number: the largest product.
#' @param sides Three whole numbers: the shortest sides.
#' @noRd
grow_sides <- function(aspect, limit, size, sides = c(1, 1, 1)) {
  repeat {
    open <- sides < limit & prod(sides) / sides * (sides + 1) <= size
    if (!any(open)) {
      return(sides)
    }
    mode <- which.min(ifelse(open, (sides + 1) / aspect, Inf))
    sides[mode] <- sides[mode] + 1
  }
}

#' Patch shapes to try: blocks of three sizes, sheets, tubes, and whole unordered modes
#' @param dim Three whole numbers.
#' @param ordered Three flags.
#' @param size Number: the entries of a middling block.
#' @noRd
patch_shapes <- function(dim, ordered, size) {
  short <- dim <= 4
  least <- ifelse(short, dim, 1)
  limit <- ifelse(short, dim, pmin(ceiling(dim * 0.4), 16))
  block <- function(share, aspect = c(1, 1, 1)) grow_sides(aspect, limit, share * size, least)
  spanning <- function(mode) {
    side <- ceiling(dim[mode] / ceiling(dim[mode] / if (ordered[mode]) 32 else 100))
    aspect <- ifelse(ordered, 1, 0.4)
    sides <- replace(c(1, 1, 1), mode, side)
    grow_sides(aspect, pmax(pmin(limit, 5), sides), 1.54 * size, sides)
  }
  shapes <- c(
    list(block(1)), lapply(which(!short & (!ordered | 1:3 == 3)), spanning),
    list(block(0.87, c(4, 4, 1)), block(0.5), block(1.67, c(3, 3, 2)))
  )
  unique(Filter(function(shape) prod(shape) > 1 && prod(dim - shape + 1) >= 24, shapes))
}

#' A move that predicts from groups of similar patches
#' @param shape Three whole numbers: the patch.
#' @param dim Three whole numbers: the array.
#' @param ordered Three flags.
#' @noRd
patch_move <- function(shape, dim, ordered) {
  room <- dim - shape + 1
  reach <- ifelse(ordered, c(1, 1, if (shape[3] <= 2) 0.5 else 0.2), 3)
  window <- grow_sides(reach, pmin(room, ifelse(ordered, 48, 128)), 2400)
  # The search runs along its first mode, 32 places at a time.
  axes <- order(-pmin(room, 32))
  window[axes[1]] <- 32 * max(1, round(window[axes[1]] / 32))
  list(
    kind = "patches", axes = axes, shape = shape, window = window, stride = shape,
    members = 112, predicted = 32, ridge = 0.002
  )
}

#' The change that a move proposes
#' @param move List from `candidate_moves()`.
#' @param estimate Numeric array of order 3, which holds the data where there are some.
#' @param known List from `frame_observations()`.
#' @param turn Whole number, which shifts the grid of patches from one call to the next.
#' @param threads Whole number.
#' @return An array like `estimate`, which is zero at observed entries.
#' @noRd
propose_change <- function(move, estimate, known, turn, threads) {
  move$phase <- 1 + floor((turn * c(0.618, 0.414, 0.732)) %% 1 * max(move$stride, 1))
  if (move$kind != "components") {
    return(run_move(move, estimate, known$observed, threads))
  }
  # Empty tubes are filled from patches of the tubes' leading principal components. A tube with any
  # observation counts as known, so wide gaps are crossed at little cost.
  dim <- dim(estimate)
  tubes <- matrix(estimate, ncol = dim[3])
  some <- tubes[even_sample(nrow(tubes), 1500), , drop = FALSE]
  basis <- svd(some, nu = 0, nv = move$shape[3])$v
  scores <- array(tubes %*% basis, c(dim[1:2], ncol(basis)))
  change <- run_move(move, scores, array(known$seen_tubes, dim(scores)), threads)
  array(tcrossprod(matrix(change, ncol = ncol(basis)), basis), dim)
}

#' Run a move in the core
#' @param move,estimate,threads As for `propose_change()`.
#' @param observed Logical array like `estimate`.
#' @noRd
run_move <- function(move, estimate, observed, threads) {
  axes <- move$axes
  turn <- function(x, axes) if (is.unsorted(axes)) aperm(x, axes) else x
  sizes <- intersect(c("shape", "window", "stride"), names(move))
  move[sizes] <- lapply(move[sizes], `[`, axes)
  core <- if (move$kind == "reweighting") core_reweighting_change else core_patch_change
  turn(call_core(core(turn(estimate, axes), turn(observed, axes), move, threads)), order(axes))
}
