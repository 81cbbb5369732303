#' Print a title and aligned fields
#' @param title String.
#' @param fields Named character vector or list of strings; `NULL` ones are left out.
#' @noRd
print_fields <- function(title, fields) {
  fields <- unlist(fields)
  labels <- format(paste0("  ", names(fields), ": "))
  cat(title, "\n", sep = "")
  for (i in seq_along(fields)) {
    margin <- nchar(labels[i], "width")
    lines <- strwrap(fields[[i]], max(getOption("width") - margin, 30))
    cat(paste0(c(labels[i], rep(strrep(" ", margin), length(lines) - 1)), lines), sep = "\n")
  }
}
