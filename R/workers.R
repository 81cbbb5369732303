#' How many workers the `future` plan has; for a scheduler with no limit, a fair number
#' @noRd
count_workers <- function() {
  planned <- isNamespaceLoaded("future") || nzchar(Sys.getenv("R_FUTURE_PLAN"))
  workers <- if (planned) future::nbrOfWorkers() else 1
  if (is.finite(workers)) workers else 16
}

#' Apply a function to each item, on the workers of the user's `future` plan if it has several
#' @param items List.
#' @param task Function of this package, which takes an item, `...` and `threads`.
#' @param threads Whole number: the threads to use here. A worker uses one.
#' @param ... Passed to `task`.
#' @param user_function Function or `NULL`: one of the user's that the task calls, whose global
#'   variables and packages must go with it.
#' @noRd
map_workers <- function(items, task, threads, ..., user_function = NULL) {
  if (min(count_workers(), length(items)) < 2) {
    return(lapply(items, task, ..., threads = threads))
  }
  needs <- future::getGlobalsAndPackages(quote(user_function), environment(), maxSize = Inf)
  globals <- as.list(needs$globals)[names(needs$globals) != "user_function"]
  launch <- function(item) {
    job <- list(.run = run_task, .task = task, .arguments = list(item, ..., threads = 1L))
    future::future(
      quote(.run(.task, .arguments)),
      substitute = FALSE, globals = c(globals, job), packages = needs$packages, seed = NULL
    )
  }
  results <- tryCatch(lapply(lapply(items, launch), future::value), error = function(error) {
    abort_input("A worker failed or was lost: {conditionMessage(error)}")
  })
  for (result in results) if (inherits(result, "lowtensor_error")) stop(result)
  results
}

#' What a worker runs. An error is returned, so that every worker is waited for.
#' @param task Function.
#' @param arguments List.
#' @noRd
run_task <- function(task, arguments) {
  old <- options(lowtensor.threads = 1)
  on.exit(options(old))
  tryCatch(do.call(task, arguments, quote = TRUE), lowtensor_error = function(error) {
    replace(error, "call", list(NULL))
  })
}
