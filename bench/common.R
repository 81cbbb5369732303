# What the benchmarks share. Run each from the project's root, with the package installed.
library(lowtensor)

source(file.path(Sys.getenv("LOWTENSOR_SHARED", "../shared"), "cases.R"), chdir = TRUE)

#' Load a plain-R reference from the tests' helpers
#' @param name String: the part of the file's name after "helper-".
load_reference <- function(name) {
  source(file.path("tests", "testthat", paste0("helper-", name, ".R")))
}

#' The shortest elapsed time of one call, in seconds
#' @param run Function with no arguments.
#' @param budget Number: the seconds after which no further repeat starts.
best_time <- function(run, budget = 1) {
  gc()
  times <- numeric()
  while (sum(times) < budget && length(times) < 200) {
    start <- Sys.time()
    run()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}

#' One row of a speed table
#' @param work,baseline Strings: what was timed, and beside what.
#' @param baseline_seconds,seconds Numbers: the two times.
#' @param target Number: the ratio that is aimed at, or `NA`.
speed_row <- function(work, baseline, baseline_seconds, seconds, target = NA) {
  data.frame(work, baseline, baseline_seconds, seconds, ratio = baseline_seconds / seconds, target)
}

#' Print a table, and store it for the benchmarks vignette
#' @param name String: the file's name in inst/results, without its extension.
#' @param table Data frame.
save_result <- function(name, table) {
  real <- vapply(table, is.double, logical(1))
  table[real] <- lapply(table[real], signif, digits = 4)
  print(table, row.names = FALSE)
  dir.create("inst/results", recursive = TRUE, showWarnings = FALSE)
  utils::write.csv(table, file.path("inst/results", paste0(name, ".csv")), row.names = FALSE)
}
