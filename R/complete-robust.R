#' Which of the user's observations were left out as outliers?
#' @param observations Observations, in the user's layout.
#' @param problem List from `new_problem()`.
#' @return A logical vector, or `NULL` if the fit is not robust.
#' @noRd
flag_observations <- function(observations, problem) {
  if (problem$control$robust) {
    find_entries(problem$view, view_index(observations$index, observations$dim, problem$axes)) == 0
  }
}
