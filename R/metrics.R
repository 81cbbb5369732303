#' The quality of a reconstruction
#'
#' `psnr()` is the peak signal-to-noise ratio in decibels, `10 * log10(peak^2 / mse)`. Entries
#' that are missing in `truth` are left out. `ssim()` is the structural similarity, averaged over
#' the frontal slices, with the usual constants and an 11 x 11 Gaussian window of deviation 1.5.
#' The window shrinks to fit smaller slices.
#'
#' @param estimate Numeric array, or a fit from [tubal_complete()].
#' @param truth Numeric array of the same shape.
#' @param peak Positive number: the largest possible value, such as 1 or 255 for images. `NULL`
#'   takes the largest absolute value of `truth` for `psnr()`, and for `ssim()` the width of the
#'   range that holds `truth` and zero.
#' @return A number: `Inf` and 1 for a perfect reconstruction, and `NA` if a value that is needed
#'   is missing.
#' @references Wang, Bovik, Sheikh and Simoncelli, *Image Quality Assessment: From Error Visibility
#'   to Structural Similarity*.
#' @examples
#' noisy <- landsat + rnorm(length(landsat), sd = 10)
#' psnr(noisy, landsat, peak = 255)
#' ssim(noisy, landsat, peak = 255)
#' @export
psnr <- function(estimate, truth, peak = NULL) {
  pair <- check_comparable(estimate, truth)
  peak <- check_peak(peak, max(-min(pair$truth, na.rm = TRUE), pair$truth, na.rm = TRUE))
  squares <- (pair$estimate / peak - pair$truth / peak)^2
  -10 * log10(mean(if (anyNA(pair$truth)) squares[!is.na(pair$truth)] else squares))
}

#' @rdname psnr
#' @export
ssim <- function(estimate, truth, peak = NULL) {
  pair <- check_comparable(estimate, truth)
  truth <- pair$truth
  if (length(dim(truth)) < 2) abort_argument("truth", "a matrix or an array", truth)
  peak <- check_peak(peak, max(truth, 0, na.rm = TRUE) - min(truth, 0, na.rm = TRUE))
  if (anyNA(pair$estimate) || anyNA(truth)) {
    return(NA_real_)
  }
  threads <- resolve_threads()
  mean(call_core(core_ssim(pair$estimate, truth, nrow(truth), ncol(truth), peak, threads)))
}

#' Check a reconstruction and its truth
#' @param estimate,truth As for `psnr()`.
#' @return A list of the two as plain arrays.
#' @noRd
check_comparable <- function(estimate, truth) {
  if (inherits(estimate, "tubal_fit")) estimate <- as.array(estimate)
  estimate <- as_plain_array(estimate)
  truth <- as_plain_array(truth)
  if (length(estimate) != length(truth) || !identical(unname(dim(estimate)), unname(dim(truth)))) {
    abort_input(
      "{.arg estimate} is {describe(estimate)}, but {.arg truth} is {describe(truth)}:",
      "they must have one shape."
    )
  }
  if (all(is.na(truth))) abort_input("{.arg truth} has no value that is not missing.")
  list(
    estimate = check_finite(estimate, allow_missing = TRUE),
    truth = check_finite(truth, allow_missing = TRUE)
  )
}

#' Check a peak, or take that of the data
#' @param peak Number or `NULL`.
#' @param default Number: the data's own peak.
#' @noRd
check_peak <- function(peak, default) {
  if (is.null(peak) && default == 0) abort_input("{.arg truth} is all zero, so give {.arg peak}.")
  if (is.null(peak)) default else check_number(peak, min = 0, open = TRUE)
}
