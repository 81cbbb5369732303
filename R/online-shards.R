# A total is what a fold over observations adds to: a number, an array, a named list of totals, or
# an unnamed list of pieces in the order of the stream.

#' `fold_chunks()` for a source block, with one shard for each worker of the `future` plan
#' @param block A source block.
#' @param total A total.
#' @param fold Function of this package, as for `fold_chunks()`.
#' @param ... Passed to `fold_chunks()`.
#' @noRd
fold_shards <- function(block, total, fold, ...) {
  count <- length(block$items)
  workers <- min(count_workers(), count %/% 2)
  if (workers < 2) {
    return(fold_chunks(block, total, fold, ...))
  }
  rows <- split(seq_len(count), ceiling(seq_len(count) * workers / count))
  shards <- lapply(rows, subset_block, block = block)
  parts <- map_workers(
    shards, fold_shard, 1L, empty_total(total), fold, ...,
    user_function = block$x$read
  )
  Reduce(merge_totals, parts, total)
}

#' `fold_chunks()` as a task for `map_workers()`
#' @param ... Passed to `fold_chunks()`.
#' @param threads Whole number, not used: a fold's own arguments set its threads.
#' @noRd
fold_shard <- function(..., threads) {
  fold_chunks(...)
}

#' A total of the same form, with nothing in it. A single zero stands for an array of them.
#' @param total A total.
#' @noRd
empty_total <- function(total) {
  if (!is.list(total)) 0 else if (is.null(names(total))) list() else lapply(total, empty_total)
}

#' The sum of two totals of one form
#' @param total,later Totals.
#' @noRd
merge_totals <- function(total, later) {
  if (!is.list(total)) {
    total + later
  } else if (is.null(names(total))) {
    c(total, later)
  } else {
    Map(merge_totals, total, later[names(total)])
  }
}
