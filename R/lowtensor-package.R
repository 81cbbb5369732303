#' @section Options:
#' * `lowtensor.threads`: the number of threads. A `threads` argument comes first, then this
#'   option, then the environment variable `LOWTENSOR_THREADS`; the default is 2. A forked child,
#'   as in [parallel::mclapply()], always uses one.
#' * `lowtensor.max_memory`: the most bytes that one request may need. A larger one is refused
#'   before anything is allocated. The default is the machine's memory.
#' * `lowtensor.progress`: whether long work shows a progress bar. By default it does in an
#'   interactive session, except while a report is knitted.
#'
#' The environment variable `LOWTENSOR_KERNELS` (`baseline`, `avx2` or `avx512`), read when the
#' package loads, limits the instruction set. The default is the widest that the processor has.
#'
#' @section Conventions:
#' Arrays are plain R arrays, and observations of a stream run along the last axis. `NA` is missing
#' and zero is data. Fits are plain lists that are never changed in place, so [saveRDS()] keeps
#' them whole. Errors have class `lowtensor_error`, and warnings `lowtensor_warning`. Randomness
#' follows [set.seed()].
#'
#' @keywords internal
#' @useDynLib lowtensor, .registration = TRUE
#' @importFrom Rcpp evalCpp
"_PACKAGE"

#' Apply the limit on the instruction set
#' @param libname,pkgname Strings, unused.
#' @noRd
.onLoad <- function(libname, pkgname) {
  kernels <- Sys.getenv("LOWTENSOR_KERNELS")
  if (nzchar(kernels)) use_kernels(kernels)
}
