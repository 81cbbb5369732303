#' Check how far a result can be trusted
#'
#' Reports the state of a streaming regression, or the pattern of gaps in a completion problem
#' and what cannot be recovered from it.
#'
#' @param x A fit from [online_tucker()] or [tubal_complete()], or observations to complete.
#' @param ... Passed to the method.
#' @return A list of diagnostics that prints as a short report; see each method.
#' @examples
#' methods(diagnose)
#' @export
diagnose <- function(x, ...) {
  UseMethod("diagnose")
}

#' Remove raw observations from a fit
#'
#' Call this before sharing a fit whose data must stay private. The help pages of
#' [online_tucker()] and [tubal_complete()] say when a fit holds observations.
#'
#' @param fit A fit from [online_tucker()] or [tubal_complete()].
#' @param ... Passed to the method.
#' @return The fit, without its observations.
#' @examples
#' methods(drop_observations)
#' @export
drop_observations <- function(fit, ...) {
  UseMethod("drop_observations")
}

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment
