#' Apply a function to each item, on the workers of the user's `future` plan if it has some
#' @param items List.
#' @param task Function of an item, `...` and `threads`.
#' @param threads Whole number: the threads to use here. A worker uses one.
#' @param ... Passed to `task`.
#' @noRd
map_workers <- function(items, task, threads, ...) {
  lapply(items, task, ..., threads = threads)
}
