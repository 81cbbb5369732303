#' A value, or a default if it is `NULL`, as in base R from version 4.4
#' @param x,default Any objects.
#' @noRd
`%||%` <- function(x, default) {
  if (is.null(x)) default else x
}
