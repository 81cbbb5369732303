#' The number of threads to use
#' @param threads Whole number, or `NULL` for the option, the environment variable or 2.
#' @noRd
resolve_threads <- function(threads = NULL) {
  if (is.null(threads)) threads <- getOption("lowtensor.threads")
  if (is.null(threads)) {
    threads <- Sys.getenv("LOWTENSOR_THREADS")
    if (!nzchar(threads)) {
      return(2L)
    }
    threads <- utils::type.convert(threads, as.is = TRUE)
  }
  check_count(threads, max = 1024)
}

#' The most bytes that one request may need
#' @noRd
memory_limit <- function() {
  limit <- getOption("lowtensor.max_memory")
  if (is.null(limit)) {
    return(core_physical_memory())
  }
  check_number(limit, min = 0, infinite = TRUE, arg = "lowtensor.max_memory")
}

#' Refuse a request that cannot fit in memory
#' @param bytes Number: what it needs.
#' @param what String that opens the message, such as "The completed array".
#' @noRd
check_memory <- function(bytes, what) {
  if (bytes > memory_limit()) {
    abort_input(
      "{what} needs {format_bytes(bytes)} of memory, but the limit is",
      "{format_bytes(memory_limit())} (see the option {.code lowtensor.max_memory})."
    )
  }
  invisible(bytes)
}

#' Use no wider kernels than the given ones, and name those now in use
#' @param kernels String: "baseline", "avx2" or "avx512".
#' @noRd
use_kernels <- function(kernels) {
  variants <- c("baseline", "avx2", "avx512")
  kernels <- check_choice(kernels, variants, arg = "LOWTENSOR_KERNELS")
  invisible(variants[core_limit_kernels(match(kernels, variants) - 1L) + 1L])
}
