#' Check that a Tucker rank is possible, and give one for each mode
#' @param rank Any object. One number stands for that rank in every mode longer than 1.
#' @param dim Integer vector: the tensor's shape.
#' @noRd
check_tucker_rank <- function(rank, dim) {
  rank <- check_count(rank, size = c(1, length(dim)), arg = "rank")
  if (length(rank) == 1) rank <- ifelse(dim > 1 | all(dim == 1), rank, 1L)
  mode <- which(rank > dim)[1]
  if (!is.na(mode)) {
    abort_input(
      "{.arg rank} {describe(rank)} is impossible for shape {format_shape(dim)}:",
      "mode {mode} has length {dim[mode]}, below its rank {rank[mode]}."
    )
  }
  mode <- which(rank > prod(rank) / rank)[1]
  if (!is.na(mode)) {
    abort_input(
      "{.arg rank} {describe(rank)} is impossible: the rank of mode {mode} cannot be above the",
      "product of the others, {prod(rank[-mode])}."
    )
  }
  unname(rank)
}

#' The number of free parameters in a tensor of a given Tucker rank
#' @param dim,rank Integer vectors, one value for each mode.
#' @noRd
tucker_parameters <- function(dim, rank) {
  prod(rank) + sum(as.double(rank) * (dim - rank))
}
