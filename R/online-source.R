# The most bytes that a source is asked for at once.
chunk_bytes <- 2^26

#' Observations that are read on demand
#'
#' Stands for `x` in [online_tucker()], `update()` and `predict()` when the arrays are in files, or
#' are too many to hold. They are read a block at a time. Those that fit in the `memory` of
#' [tucker_control()] are read once; the rest are read again whenever the call needs them, so `read`
#' must give the same values each time. A fit never keeps the source.
#'
#' @section Many machines:
#' Under a [future::plan()] with several workers, each worker reads its own shard of the items. It
#' returns only sums, except for arrays that the fit has room for in `memory`; set that to 0 to
#' leave all but the first few where they are. Workers need lowtensor installed, and run one thread
#' each. The result is that of a serial fit, to rounding.
#'
#' @param items Vector or list with one element for each observation, such as file names.
#' @param read Function. Given some of `items`, it returns their arrays, in a list or along a last
#'   axis. A function that cannot do so for the first two items, such as [readRDS()], is called on
#'   one item at a time.
#' @return An object of class `tensor_source`.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(4, 3), rank = 1, n = 100)
#' files <- replicate(100, tempfile(fileext = ".rds"))
#' for (i in 1:100) saveRDS(data$x[, , i], files[i])
#' fit <- online_tucker(tensor_source(files, readRDS), data$y, rank = 1)
#' unlink(files)
#' @export
tensor_source <- function(items, read) {
  if (missing(items) || missing(read)) abort_input("Both {.arg items} and {.arg read} are needed.")
  if (is.null(items) || !(is.atomic(items) || is.list(items)) || length(dim(items)) > 1) {
    abort_argument("items", "a vector or a list", items)
  }
  if (!is.function(read)) abort_argument("read", "a function", read)
  structure(list(items = items, read = read), class = "tensor_source")
}

#' @export
print.tensor_source <- function(x, ...) {
  print_fields("Arrays read on demand", list(Observations = format_count(length(x$items))))
  invisible(x)
}

#' Learn a source's `dim` and `dimnames`, and whether its reader is `vectorised`
#' @param source A source.
#' @noRd
open_source <- function(source) {
  if (length(source$items) == 0 || !is.null(source$vectorised)) {
    return(source)
  }
  attempt <- function(items) {
    tryCatch(suppressWarnings(as_plain_array(source$read(items))), error = function(error) NULL)
  }
  pair <- attempt(source$items[c(1, min(2, length(source$items)))])
  source$vectorised <- length(pair) > 0 && length(pair) == 2 * length(attempt(source$items[1]))
  if (!source$vectorised) pair <- read_items(source, 1)
  modes <- seq_along(dim(pair))[-length(dim(pair))]
  source[c("dim", "dimnames")] <- list(unname(dim(pair)[modes]), dimnames(pair)[modes])
  source
}

#' A source as a block that is not in memory
#' @param source An open source.
#' @param fit A fit.
#' @noRd
source_block <- function(source, fit) {
  source[c("dim", "dimnames")] <- list(fit$dim, fit$dimnames)
  list(kind = "source", x = source, items = seq_along(source$items))
}

#' Call a source's reader, and give a plain array
#' @param source An open source.
#' @param places Integer vector: which items.
#' @noRd
read_items <- function(source, places) {
  read <- function(items, places) {
    withCallingHandlers(source$read(items), error = function(error) {
      abort_input(
        "{.arg read} failed on {name_items(source, places)}: {conditionMessage(error)}"
      )
    })
  }
  arrays <- if (source$vectorised) {
    read(source$items[places], places)
  } else {
    lapply(places, function(place) read(source$items[[place]], place))
  }
  withCallingHandlers(as_plain_array(arrays, arg = "result"), lowtensor_error = function(error) {
    abort_input("In reading {name_items(source, places)}: {conditionMessage(error)}")
  })
}

#' Some of a source's items, for a message
#' @param source,places As for `read_items()`.
#' @noRd
name_items <- function(source, places) {
  if (length(places) > 1) {
    return(paste("items", min(places), "to", max(places)))
  }
  paste0("item ", places, if (is.character(source$items)) paste0(" (", source$items[places], ")"))
}

#' Read the arrays of a source block
#' @param block A source block.
#' @param allow_missing Flag: may they hold `NA`?
#' @return A dense block, which also says which of its arrays are `complete`.
#' @noRd
read_chunk <- function(block, allow_missing = FALSE) {
  source <- block$x
  places <- block$items
  call <- paste0("read(", name_items(source, places), ")")
  chunk <- dense_block(read_items(source, places), source, call)
  if (length(chunk$items) != length(places)) {
    abort_input(
      "{.arg read} must give one array for each item, but gave {length(chunk$items)} for",
      "{name_items(source, places)}."
    )
  }
  size <- prod(source$dim)
  block$complete <- core_finite_rows(list(chunk), size, 1L)
  at <- if (all(block$complete)) 0 else core_first_non_finite(chunk$x, allow_missing)
  if (at > 0) {
    abort_input(
      "{.arg x} must be finite, but {name_items(source, places[(at - 1) %/% size + 1])} holds",
      "{format(chunk$x[at])} at [{toString(arrayInd((at - 1) %% size + 1, source$dim))}]."
    )
  }
  block[names(chunk)] <- chunk
  block
}

#' Fold a function over the parts of a block, reading those of a source in turn
#' @param block A block.
#' @param total Any object: the start.
#' @param fold Function of the total, a block in memory and `...`, which gives the new total.
#' @param ... Passed to `fold`.
#' @param allow_missing Flag: may the arrays of a source hold `NA`?
#' @noRd
fold_chunks <- function(block, total, fold, ..., allow_missing = FALSE) {
  if (block$kind != "source") {
    return(fold(total, block, ...))
  }
  count <- length(block$items)
  size <- max(chunk_bytes %/% (8 * prod(block$x$dim)), 1)
  for (first in seq(1, by = size, length.out = ceiling(count / size))) {
    chunk <- subset_block(block, first:min(first + size - 1, count))
    total <- fold(total, read_chunk(chunk, allow_missing), ...)
  }
  total
}

#' Read a source block into memory, as a list of blocks
#' @param block A source block.
#' @param allow_missing Flag: may its arrays hold `NA`?
#' @noRd
fetch_source <- function(block, allow_missing = FALSE) {
  fold_shards(block, list(), append_chunk, allow_missing = allow_missing)
}

#' Folds that list the chunks, or which arrays of them are complete
#' @param total List.
#' @param chunk Block from `read_chunk()`.
#' @noRd
append_chunk <- function(total, chunk) c(total, list(chunk))
append_complete <- function(total, chunk) c(total, list(chunk$complete))

#' What `usable_rows()` gives for a source. Its arrays are checked whenever they are read.
#' @param block A source block.
#' @param skip Flag: leave out the observations that hold `NA`?
#' @noRd
usable_source_rows <- function(block, skip) {
  if (!skip) {
    return(block)
  }
  block <- subset_block(block, which(has_scalar_values(block)))
  complete <- fold_shards(block, list(), append_complete, allow_missing = TRUE)
  subset_block(block, which(as.logical(unlist(complete))))
}
