# A block is a list that points at some observations, without copying them:
#   kind     "dense", "entries" or "source"
#   x        arrays along a last axis; an index matrix with a column for each; or an open source
#   items    which of those it holds
#   y        their responses, or absent
#   scalars  a matrix with a column for each: a one for the intercept, then the covariates
#   cluster  their places among the fit's clusters, or absent
#   unchecked  present if `x` may hold values that are not finite, which `add_rows()` then refuses

#' Some of a block's observations
#' @param block A block.
#' @param rows Integer vector, rising: their places in it.
#' @noRd
subset_block <- function(block, rows) {
  if (length(rows) == length(block$items)) {
    return(block)
  }
  block$items <- block$items[rows]
  block$y <- block$y[rows]
  block$scalars <- block$scalars[, rows, drop = FALSE]
  block$cluster <- block$cluster[rows]
  block
}

#' One vector field of some blocks, joined
#' @param blocks List of blocks.
#' @param field String.
#' @noRd
join_field <- function(blocks, field) {
  unlist(lapply(blocks, `[[`, field), use.names = FALSE)
}

#' The number of observations in each of some blocks
#' @param blocks List of blocks.
#' @noRd
block_sizes <- function(blocks) {
  lengths(lapply(blocks, `[[`, "items"))
}

#' Some of the observations of several blocks, as a list of blocks
#' @param blocks List of blocks.
#' @param rows Numeric vector, rising: places among all their observations.
#' @noRd
subset_blocks <- function(blocks, rows) {
  starts <- cumsum(c(0, block_sizes(blocks)))
  owners <- findInterval(rows - 1, starts)
  lapply(unique(owners), function(i) subset_block(blocks[[i]], rows[owners == i] - starts[i]))
}

#' The indices of blocks of entries, with a column for each
#' @param blocks List of blocks.
#' @noRd
join_index <- function(blocks) {
  do.call(cbind, lapply(blocks, function(block) block$x[, block$items, drop = FALSE]))
}

#' Copy blocks into one that holds nothing else
#' @param blocks List of blocks in memory.
#' @param dim Integer vector: the coefficient's shape.
#' @noRd
bind_blocks <- function(blocks, dim) {
  kind <- blocks[[1]]$kind
  y <- join_field(blocks, "y")
  block <- list(
    kind = kind, x = if (kind == "dense") core_gather(blocks, prod(dim)) else join_index(blocks),
    items = seq_along(y), y = y, scalars = do.call(cbind, lapply(blocks, `[[`, "scalars"))
  )
  block$cluster <- join_field(blocks, "cluster")
  block
}

#' The same observations, in blocks that keep no source and no other observation alive
#' @param blocks List of blocks.
#' @param dim Integer vector: the coefficient's shape.
#' @noRd
own_blocks <- function(blocks, dim) {
  unlist(recursive = FALSE, lapply(blocks, function(block) {
    if (block$kind == "source") {
      return(fetch_source(block))
    }
    size <- if (block$kind == "dense") prod(dim) else length(dim)
    list(if (length(block$x) > size * length(block$items)) bind_blocks(list(block), dim) else block)
  }))
}

#' The linear predictors of a block
#' @param block A block in memory.
#' @param point List of a `core`, `factors` and `scalars`.
#' @noRd
linear_predictor <- function(block, point) {
  count <- length(point$scalars)
  frame <- list(scalar_shift = numeric(count), scalar_scale = rep(1, count), offset = 0)
  call_core(
    core_add_rows(list(), list(block), point, frame, "gaussian", list(), resolve_threads())
  )$predictor
}

#' The gradients of a block's linear predictors in the core, factors and scalars, as columns
#' @param block,point As for `linear_predictor()`.
#' @noRd
block_gradients <- function(block, point) {
  count <- length(point$scalars)
  gradients <- call_core(core_gradients(list(block), point, count, resolve_threads()))
  gradients[nrow(gradients) - count + seq_len(count), ] <- block$scalars
  gradients
}
