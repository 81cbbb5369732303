#' Confidence region for the subspace of a mode
#'
#' The columns of a mode's factor span the patterns along that mode through which the covariates
#' act. The region holds every subspace of the same dimension whose distance from the estimate is
#' at most `radius`. The distance is the root of the sum of the squared sines of the principal
#' angles.
#'
#' The squared distance of the truth is a weighted sum of chi-squares, and `radius` comes from its
#' quantile. If the mode's weakest component cannot be told from noise, or the fit has no intervals,
#' `radius` is `NA` and `reason` says why.
#'
#' @param fit A fit from [online_tucker()].
#' @param mode The mode's number, or its name in the dimnames.
#' @param level Number between 0 and 1: the confidence level.
#' @param region The result of `subspace_region()`.
#' @param basis Matrix with one row for each position along the mode, and independent columns that
#'   need not be orthonormal. With fewer columns than the mode's rank (a vector is one), the
#'   question is whether some subspace in the region holds them.
#' @return `subspace_region()` gives a list of class `subspace_region`: the estimate's orthonormal
#'   `basis` (length x rank, strongest pattern first), `radius`, `angle` (the largest principal
#'   angle that the radius allows, in degrees), `level`, `mode` and `reason`.
#'
#'   `contains()` gives `TRUE` or `FALSE`, or `NA` if the radius is `NA`.
#' @examples
#' set.seed(1)
#' data <- simulate_tucker(c(6, 5, 4), rank = 2, n = 1000)
#' region <- subspace_region(online_tucker(data$x, data$y, rank = 2), mode = 1)
#' region
#' contains(region, data$factors[[1]])
#' contains(region, rep(1, 6))
#' @export
subspace_region <- function(fit, mode, level = 0.95) {
  state <- inference_state(fit)
  mode <- check_mode(if (!missing(mode)) mode, fit$dim, fit$dimnames)
  level <- check_level(level)
  point <- call_core(core_orthonormalise(state))
  basis <- point$factors[[mode]]
  rownames(basis) <- fit$dimnames[[mode]]
  bound <- subspace_bound(state, point, mode, level)
  radius <- sqrt(min(bound$squared, ncol(basis)))
  structure(
    list(
      basis = basis, radius = radius, angle = asin(min(radius, 1)) * 180 / pi, level = level,
      mode = stats::setNames(mode, mode_label(fit$dimnames, mode)), reason = bound$reason
    ),
    class = "subspace_region"
  )
}

#' Check for the number or name of a mode, and give its number
#' @param mode Any object.
#' @param dim,dimnames Integer vector, and list or `NULL`: the coefficient's.
#' @param arg String: the argument's name.
#' @noRd
check_mode <- function(mode, dim, dimnames, arg = "mode") {
  if (is.character(mode) && !is.null(names(dimnames))) {
    return(match(check_choice(mode, names(dimnames), arg), names(dimnames)))
  }
  check_count(mode, max = length(dim), arg = arg)
}

#' The `squared` radius of a region, or NA and the `reason`
#' @param state List from `inference_state()`.
#' @param point List: its core and factors, orthonormalised.
#' @param mode,level As for `subspace_region()`, checked.
#' @noRd
subspace_bound <- function(state, point, mode, level) {
  unknown <- function(...) list(squared = NA_real_, reason = paste(...))
  basis <- point$factors[[mode]]
  if (nrow(basis) == ncol(basis)) {
    return(list(squared = 0))
  }
  if (is.null(state$covariance)) {
    return(unknown(state$reason))
  }
  if (!is.null(state$paper) && all(state$paper$strengths[[mode]] > 0)) {
    return(list(squared = paper_squared_radius(state$paper, mode, level)))
  }
  rows <- factor_places(state, mode)
  turn <- function(changes) subspace_turns(changes, state$factors[[mode]], basis)
  covariance <- turn(t(turn(state$covariance[rows, rows, drop = FALSE])))
  lost <- if (length(state$unidentified) > 0) turn(state$unidentified[rows, , drop = FALSE])
  if (sum(lost^2) > unidentified_share * sum(diag(covariance))) {
    return(unknown("The data so far do not identify every row of this mode's factor."))
  }
  if (!stands_out(state, point, mode)) {
    return(unknown(
      "The weakest component of this mode cannot yet be told from noise:",
      "add data, or lower the rank."
    ))
  }
  list(squared = squared_norm_quantile(covariance, level, state$df))
}

#' The turns of a subspace, as tangents of angles, that changes to its factor make
#' @param changes Matrix whose columns are changes to the vectorised factor.
#' @param factor,basis Matrices of one shape: the factor, and an orthonormal basis of its span.
#' @noRd
subspace_turns <- function(changes, factor, basis) {
  count <- ncol(changes)
  dim(changes) <- c(nrow(basis), ncol(basis) * count)
  outside <- changes - basis %*% crossprod(basis, changes)
  rescale <- t(solve(crossprod(basis, factor), tol = 0))
  turns <- rescale %*% core_unfold(array(outside, c(dim(basis), count)), 2)
  matrix(aperm(array(turns, c(rev(dim(basis)), count)), c(2, 1, 3)), ncol = count)
}

#' Is the weakest component of a mode stronger than any that noise alone would give?
#' @param state,point,mode As for `subspace_bound()`.
#' @noRd
stands_out <- function(state, point, mode) {
  rank <- dim(point$core)
  point$core[slice.index(point$core, mode) < rank[mode]] <- 0
  component <- list(kind = "dense", x = matrix(expand_tucker(point)), names = "weakest")
  reading <- read_block(state[names(state) != "guard"], forms_block(component, state))
  noise <- noise_reach(vapply(point$factors, nrow, integer(1)))
  isTRUE(reading$estimate > noise * sqrt(reading$variance))
}

#' A quantile of the squared norm of a centred normal vector
#'
#' It is that of the shifted and scaled chi-square with the same first three cumulants (Hall,
#' Buckley and Eagleson), or of the matching F where the covariance has few degrees of freedom.
#' @param covariance Symmetric matrix.
#' @param level,df Numbers: the probability, and the degrees of freedom or `Inf`.
#' @noRd
squared_norm_quantile <- function(covariance, level, df) {
  mean <- sum(diag(covariance))
  if (mean <= 0) {
    return(0)
  }
  covariance <- covariance / mean
  second <- sum(covariance^2)
  third <- sum(crossprod(covariance) * covariance)
  shape <- second^3 / third^2
  # Averaging over many directions steadies an estimated covariance, as in Satterthwaite's rule.
  variate <- shape * stats::qf(level, shape, df / second)
  mean * max(1 + (variate - shape) * third / second, 0)
}

#' @rdname subspace_region
#' @export
contains <- function(region, basis) {
  if (!inherits(region, "subspace_region")) {
    abort_argument("region", "the result of subspace_region()", region)
  }
  basis <- as_plain_array(basis)
  estimate <- region$basis
  rank <- ncol(estimate)
  if (length(dim(basis)) < 2) basis <- as.matrix(basis)
  if (!is.matrix(basis) || nrow(basis) != nrow(estimate) || !ncol(basis) %in% seq_len(rank)) {
    needed <- paste("a matrix with", nrow(estimate), "rows and at most", rank, "columns")
    abort_argument("basis", needed, basis)
  }
  check_finite(basis)
  names(dimnames(basis)) <- NULL
  parts <- qr(match_slices(basis, list(rownames(estimate), NULL), "basis"))
  if (parts$rank < ncol(basis)) abort_input("The columns of {.arg basis} must be independent.")
  basis <- qr.Q(parts)
  sqrt(sum((basis - estimate %*% crossprod(estimate, basis))^2)) <= region$radius + 1e-10
}

#' @export
print.subspace_region <- function(x, ...) {
  title <- paste0(format(100 * x$level), "% confidence region for the subspace of ", names(x$mode))
  print_fields(title, list(
    Dimension = paste(ncol(x$basis), "of", nrow(x$basis)),
    Radius = paste0(
      format(x$radius, digits = 3),
      if (!is.na(x$radius)) paste0(" (no angle above ", format(x$angle, digits = 3), " degrees)")
    ),
    Note = x$reason
  ))
  invisible(x)
}
