# The moves of the refinement. Each proposes a change to the estimate at every gap.

#' The moves that suit an array, in the order in which they are first tried
#' @param problem List from `refinement_problem()`.
#' @param ordered Three flags: are neighbours along that mode alike?
#' @return A named list of moves.
#' @noRd
candidate_moves <- function(problem, ordered) {
  dim <- dim(problem$observed)
  low_rank <- function(terms) {
    list(
      kind = "reweighting", terms = terms, low_rank = TRUE, power = 0.6, offset = 0.7, rounds = 2,
      steps = 14
    )
  }
  moves <- list(
    smooth = if (any(ordered[1:2])) {
      list(
        kind = "reweighting", terms = c(0.05, ifelse(ordered[1:2], 1, 0)), low_rank = FALSE,
        power = 1, offset = 0.1, rounds = 8, steps = 25
      )
    },
    "low-rank differences" = if (any(ordered[1:2])) low_rank(c(0, 1, 1)),
    "low-rank slices" = low_rank(c(1, 0, 0))
  )
  patches <- lapply(patch_shapes(dim, ordered), patch_move, dim = dim, ordered = ordered)
  names(patches) <- vapply(patches, function(move) paste("patches", format_shape(move$shape)), "")
  if (dim[3] > 4 && all(ordered[1:2]) && !all(problem$seen_tubes)) {
    reduced <- c(dim[1:2], 4)
    move <- patch_move(pmin(c(4, 4, 4), reduced), reduced, ordered)
    move[c("kind", "stride")] <- list("components", c(2, 2, 4))
    patches <- c(patches[1], list("patches of components" = move), patches[-1])
  }
  Filter(Negate(is.null), c(moves, patches))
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
#' @noRd
patch_shapes <- function(dim, ordered) {
  short <- dim <= 4
  least <- ifelse(short, dim, 1)
  limit <- ifelse(short, dim, pmin(ceiling(dim * 0.4), 16))
  block <- function(size, aspect = c(1, 1, 1)) grow_sides(aspect, limit, size, least)
  spanning <- function(mode, size) {
    side <- ceiling(dim[mode] / ceiling(dim[mode] / if (ordered[mode]) 32 else 100))
    aspect <- ifelse(ordered, 1, 0.4)
    grow_sides(aspect, replace(pmin(limit, 5), mode, side), size, replace(c(1, 1, 1), mode, side))
  }
  shapes <- c(
    list(block(150), block(130, c(4, 4, 1))),
    lapply(which(!short & (!ordered | 1:3 == 3)), spanning, size = 230),
    list(block(75), block(250, c(3, 3, 2)))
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
  window <- grow_sides(reach, pmin(room, ifelse(ordered, 48, 128)), 4000)
  # The search runs along its first mode, 32 places at a time.
  axes <- order(-pmin(room, 32))
  window[axes[1]] <- 32 * max(1, round(window[axes[1]] / 32))
  list(
    kind = "patches", shape = shape, window = window, stride = shape, axes = axes, members = 160,
    predicted = 48, ridge = 0.003
  )
}

#' The change that a move proposes
#' @param move List from `candidate_moves()`.
#' @param estimate Numeric array of order 3, which holds the data where there are some.
#' @param problem List from `refinement_problem()`.
#' @param turn Whole number, which shifts the grid of patches from one call to the next.
#' @param threads Whole number.
#' @return An array like `estimate`, which is zero at observed entries.
#' @noRd
propose_change <- function(move, estimate, problem, turn, threads) {
  move$phase <- 1 + floor((turn * c(0.618, 0.414, 0.732)) %% 1 * max(move$stride, 1))
  switch(move$kind,
    reweighting = call_core(core_reweighting_change(estimate, problem$observed, move, threads)),
    patches = patch_change(move, estimate, problem$observed, threads),
    components = component_change(move, estimate, problem, threads)
  )
}

#' The change that groups of patches propose
#' @param move,estimate,threads As for `propose_change()`.
#' @param observed Logical array like `estimate`.
#' @noRd
patch_change <- function(move, estimate, observed, threads) {
  axes <- move$axes
  sizes <- c("shape", "window", "stride")
  move[sizes] <- lapply(move[sizes], `[`, axes)
  change <- call_core(
    core_patch_change(permute_modes(estimate, axes), permute_modes(observed, axes), move, threads)
  )
  permute_modes(change, order(axes))
}

#' Fill empty tubes from patches of the tubes' leading principal components
#'
#' A tube with any observation counts as known, so wide gaps are crossed at little cost.
#' @param move,estimate,problem,threads As for `propose_change()`.
#' @noRd
component_change <- function(move, estimate, problem, threads) {
  dim <- dim(estimate)
  tubes <- matrix(estimate, ncol = dim[3])
  basis <- eigen(crossprod(tubes), symmetric = TRUE)$vectors[, seq_len(move$shape[3])]
  scores <- array(tubes %*% basis, c(dim[1:2], ncol(basis)))
  change <- patch_change(move, scores, array(problem$seen_tubes, dim(scores)), threads)
  array(tcrossprod(matrix(change, ncol = ncol(basis)), basis), dim)
}

#' `aperm()`, with no copy when the order stays
#' @param x Array.
#' @param axes Permutation of its modes.
#' @noRd
permute_modes <- function(x, axes) {
  if (is.unsorted(axes)) aperm(x, axes) else x
}
