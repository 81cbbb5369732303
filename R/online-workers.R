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
  shards <- split(seq_len(count), ceiling(seq_len(count) * workers / count))
  reader <- future::getGlobalsAndPackages(quote(read), list2env(block$x["read"]), maxSize = Inf)
  globals <- c(as.list(reader$globals)[names(reader$globals) != "read"], .fold_shard = fold_shard)
  lost <- function(error) {
    abort_input("A worker was lost, so nothing was added: {conditionMessage(error)}")
  }
  parts <- withCallingHandlers(FutureError = lost, {
    futures <- lapply(shards, function(shard) {
      arguments <- list(subset_block(block, shard), empty_total(total), fold, ...)
      future::future(
        quote(.fold_shard(.arguments)),
        substitute = FALSE, globals = c(globals, list(.arguments = arguments)),
        packages = reader$packages, seed = NULL
      )
    })
    lapply(futures, future::value)
  })
  for (part in parts) if (inherits(part, "error")) stop(part)
  Reduce(merge_totals, parts, total)
}

#' How many workers the `future` plan has; for a scheduler with no limit, a fair number
#' @noRd
count_workers <- function() {
  planned <- isNamespaceLoaded("future") || nzchar(Sys.getenv("R_FUTURE_PLAN"))
  workers <- if (planned) future::nbrOfWorkers() else 1
  if (is.finite(workers)) workers else 16
}

#' What a worker runs, on one thread. An error is returned, so that every worker is waited for.
#' @param arguments List: those of `fold_chunks()`.
#' @noRd
fold_shard <- function(arguments) {
  old <- options(lowtensor.threads = 1, lowtensor.worker = TRUE)
  on.exit(options(old))
  tryCatch(do.call(fold_chunks, arguments), lowtensor_error = identity)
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
