#' A progress bar that lasts until the calling function returns
#' @param name String: what is being done.
#' @param env Environment of the function that owns the bar.
#' @return A function that takes the share done, from 0 to 1. The bindings take it too.
#' @noRd
new_progress <- function(name, env = parent.frame()) {
  shown <- getOption("lowtensor.progress", interactive() && !isTRUE(getOption("knitr.in.progress")))
  if (!isTRUE(shown)) {
    return(function(share) invisible())
  }
  bar <- cli::cli_progress_bar(name, total = 1000, auto_terminate = FALSE, .envir = env)
  function(share) cli::cli_progress_update(set = round(1000 * min(share, 1)), id = bar)
}
