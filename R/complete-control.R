#' Settings for tubal completion
#'
#' Whatever is left `NULL` is tuned on held-out entries, or set to suit the method.
#'
#' @param transform The transform along the tubes: `"fft"` (that of the t-product), `"dct"`,
#'   `"learnt"` (the tubes' principal axes), or an orthogonal matrix whose columns are the basis.
#'   `NULL` tunes it for the factor method, and is `"fft"` for the others.
#' @param tube Whole numbers: the modes along which the tubes run, which are all but two. The
#'   default is mode 3 and any later ones. `"auto"` tunes it.
#' @param penalty Positive number: the level of the factor method's ridge penalty, as a share of the
#'   data's standard deviation. It is the least that would fit nothing to noise of that size.
#' @param smoothness Numbers: the weight of differences between neighbouring horizontal, and
#'   lateral, slices of the factors, beside the ridge; one value, or one for each. Zero suits a mode
#'   with no order.
#' @param max_rank Whole number: the highest rank that tuning may choose.
#' @param refine Flag: may a factor fit of open rank be refined as a dense array?
#' @param robust Flag: should gross outliers be found with a Cauchy loss, and left out of the fit?
#' @param bounds Two numbers: the limits of the fitted values, such as `c(0, Inf)`.
#' @param holdout Number from 0 to 0.5: the share of the observations that is held out for tuning
#'   and for intervals. The last fit always uses them all. Zero gives no tuning and no intervals.
#'   `NULL` holds out about a tenth, and a fifth of the slices of a cross; but where nothing is
#'   tuned, as for `"tnn"`, only up to 100,000 observations, since it doubles the time.
#' @param iterations Whole number: the most iterations of the last fit.
#' @param tolerance Positive number: the root mean square residual, as a share of the data's, at
#'   which a fit counts as exact. It is the square root of the t-CCS paper's \eqn{e_k}.
#' @param steps Numbers: the step sizes of `"itcurtc"` for `R`, `C` and `U`; one value, or three.
#'   With these it follows the paper to the letter. `NULL` adapts them.
#' @param threads Whole number: the threads to use; see [lowtensor-package].
#' @return A list of class `tubal_control`, for [tubal_complete()].
#' @examples
#' observed <- tccs_sample(volcano, slices = 0.4, prob = 0.6)
#' tubal_complete(observed, control = tubal_control(smoothness = 30, bounds = c(90, 200)))
#' @export
tubal_control <- function(transform = NULL, tube = NULL, penalty = NULL, smoothness = NULL,
                          max_rank = NULL, refine = TRUE, robust = FALSE, bounds = c(-Inf, Inf),
                          holdout = NULL, iterations = NULL, tolerance = NULL, steps = NULL,
                          threads = NULL) {
  bounds <- check_number(bounds, size = 2, infinite = TRUE)
  if (bounds[1] >= bounds[2]) abort_argument("bounds", "a lower and a higher limit", bounds)
  control <- list(
    transform = if (!is.null(transform)) check_transform(transform),
    tube = if (is.null(tube) || identical(tube, "auto")) tube else check_count(tube, size = NULL),
    penalty = if (!is.null(penalty)) check_number(penalty, 0, open = TRUE),
    smoothness = if (!is.null(smoothness)) rep_len(check_number(smoothness, 0, 1e6, size = 1:2), 2),
    max_rank = if (!is.null(max_rank)) check_count(max_rank),
    refine = check_flag(refine),
    robust = check_flag(robust),
    bounds = bounds,
    holdout = if (!is.null(holdout)) check_number(holdout, 0, 0.5),
    iterations = if (!is.null(iterations)) check_count(iterations),
    tolerance = if (!is.null(tolerance)) check_number(tolerance, 0, 1, open = TRUE),
    steps = if (!is.null(steps)) rep_len(check_number(steps, 0, open = TRUE, size = c(1, 3)), 3),
    threads = if (!is.null(threads)) resolve_threads(threads)
  )
  structure(control, class = "tubal_control")
}

#' Check for the name of a transform, or an orthogonal matrix
#' @param transform Any object.
#' @noRd
check_transform <- function(transform) {
  if (!is.matrix(transform)) {
    return(check_choice(transform, c("fft", "dct", "learnt")))
  }
  basis <- check_finite(as_plain_array(transform), arg = "transform")
  if (nrow(basis) != ncol(basis) || any(abs(crossprod(basis) - diag(ncol(basis))) > 1e-8)) {
    abort_input(
      "A matrix given as {.arg transform} must be square and orthogonal, but this",
      "{format_shape(dim(basis))} one is not."
    )
  }
  matrix(as.double(basis), nrow(basis))
}

#' Check settings, and that the method has a use for each
#' @param control Any object: a result of `tubal_control()`, or a list of its arguments.
#' @param method String.
#' @noRd
check_tubal_control <- function(control, method) {
  if (!is.list(control) || (is.object(control) && !inherits(control, "tubal_control"))) {
    abort_argument("control", "a result of tubal_control()", control)
  }
  unknown <- setdiff(names(control) %||% rep("", length(control)), names(formals(tubal_control)))
  if (length(unknown) > 0) abort_input("{.arg control} has no setting {.val {unknown}}.")
  control <- do.call(tubal_control, unclass(control))
  owners <- c(penalty = "factor", smoothness = "factor", steps = "itcurtc")
  given <- lengths(control[names(owners)]) > 0
  if (identical(control$transform, "learnt")) {
    owners[["transform = \"learnt\""]] <- "factor"
    given <- c(given, TRUE)
  }
  for (setting in names(owners)[given & owners != method]) {
    abort_input("{.arg {setting}} needs the method {.val {owners[setting]}}, not {.val {method}}.")
  }
  control
}

#' A transform as the core takes it
#' @param transform `"fft"`, `"dct"` or an orthogonal matrix.
#' @param length Whole number: that of the tubes.
#' @return A list: the `kind` of transform, its `name` for users, and any `basis`.
#' @noRd
new_transform <- function(transform, length) {
  if (!is.matrix(transform)) {
    return(list(kind = transform, name = transform))
  }
  if (nrow(transform) != length) {
    needed <- paste(format_shape(c(length, length)), "for tubes of that length")
    abort_argument("transform", needed, transform)
  }
  list(kind = "matrix", name = "given", basis = transform)
}
