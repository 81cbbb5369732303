# SGD's debiasing and variances hold only if the entries of a covariate array are uncorrelated and
# of one variance. Each check allows a small departure, plus six times its own sampling error.

#' Refuse covariates that are plainly not isotropic
#' @param sums List: those of src/regression/isotropy.h.
#' @param dim,dimnames Integer vector, and list or `NULL`: a covariate array's.
#' @param intercept Flag: were the covariates centred?
#' @noRd
check_isotropy <- function(sums, dim, dimnames, intercept) {
  variance <- mean(sums$squares) / sums$count
  if (sums$count < 30 || variance == 0) {
    return(invisible())
  }
  cause <- c(uneven_variances(sums, variance, dim), correlations(sums, variance, dim, dimnames))
  if (length(cause) > 0) {
    abort_sgd(
      "needs isotropic covariates (uncorrelated entries with one variance{if (!intercept)",
      "' and mean zero' else ''}), but in {.arg x} {cause[1]}"
    )
  }
}

#' How the entries' variances differ, in words, or `NULL`
#' @param sums,dim As for `check_isotropy()`.
#' @param variance Number: the mean variance.
#' @noRd
uneven_variances <- function(sums, variance, dim) {
  relative <- array(sums$squares / (sums$count * variance), dim)
  kurtosis <- sums$fourth_powers / (sums$count * prod(dim) * variance^2)
  noise <- max(kurtosis - 1, 2) / sums$count
  slices_differ <- vapply(seq_along(dim), function(mode) {
    gaps <- abs(rowMeans(core_unfold(relative, mode)) - 1)
    any(gaps > 0.15 + 6 * sqrt(noise * dim[mode] / prod(dim)))
  }, logical(1))
  spread <- mean((relative - 1)^2)
  if (any(slices_differ) || spread > 0.04 + noise * (1 + 6 * sqrt(2 / prod(dim)))) {
    ends <- signif(sqrt(range(relative) * variance), 2)
    paste("their standard deviations run from", ends[1], "to", ends[2])
  }
}

#' How the entries are correlated, in words, or `NULL`
#' @param sums,dim,dimnames As for `check_isotropy()`.
#' @param variance Number: the mean variance.
#' @noRd
correlations <- function(sums, variance, dim, dimnames) {
  pairs <- pmax(sums$count * prod(dim) * (1 - 1 / dim), 1)
  adjacent <- sums$neighbours / (pairs * variance)
  mode <- which(abs(adjacent) > 0.02 + 6 / sqrt(pairs))[1]
  if (!is.na(mode)) {
    return(paste(
      "neighbours along", mode_label(dimnames, mode), "have correlation", signif(adjacent[mode], 2)
    ))
  }
  # Both ratios are 1 under isotropy: tr(S^2) P / tr(S)^2, and the variance of the entries' sum.
  ratios <- c(sums$overlap_squares / variance, sums$total_squares) /
    (sums$count * prod(dim) * variance)
  allowed <- 0.2 + 6 * sqrt(2 / sums$count)
  if (ratios[1] > 1 + allowed || abs(ratios[2] - 1) > allowed) {
    "the entries, or successive arrays, are correlated"
  }
}
