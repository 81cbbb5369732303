#' Minimise the tubal nuclear norm among the arrays that match the observations
#' @param view Observations of order 3.
#' @param transform List from `new_transform()`.
#' @param control List from `tubal_control()`.
#' @return A list: the `dense` array, the `residuals` of each iteration, `converged` and `rank`.
#' @noRd
solve_tnn <- function(view, transform, control) {
  check_dense(view$dim, 4)
  moments <- core_mean_and_spread(view$values)
  scale <- max(abs(moments), .Machine$double.xmin)
  # On data far from zero, a residual that is small beside the mean may not be small at all.
  tolerance <- (control$tolerance %||% 1e-7) * max(moments[2] / scale, 1e-6)
  call_core(core_minimise_nuclear_norm(
    view, transform, scale, control$iterations %||% 500, tolerance,
    resolve_threads(control$threads), new_progress("Minimising the nuclear norm")
  ))
}
