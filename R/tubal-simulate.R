#' Simulate an array of low tubal rank
#'
#' Draws the t-product of two arrays of independent normal values, scaled so that its entries have
#' variance 1, and adds normal noise.
#'
#' @param dim Three whole numbers: `n1`, `n2` and `n3`.
#' @param rank Whole number, at most `min(n1, n2)`: the tubal rank.
#' @param noise Number: the standard deviation of the noise.
#' @return An `n1 x n2 x n3` array.
#' @family t-product algebra
#' @examples
#' x <- simulate_tubal(c(20, 15, 6), rank = 3)
#' tubal_rank(x)
#' @export
simulate_tubal <- function(dim, rank, noise = 0) {
  dim <- check_count(dim, size = 3)
  rank <- check_count(rank, max = min(dim[1:2]))
  noise <- check_number(noise, min = 0)
  check_memory(16 * prod(dim), "This array")
  draw <- function(shape, sd) array(stats::rnorm(prod(shape), sd = sd), shape)
  left <- draw(c(dim[1], rank, dim[3]), 1)
  x <- tubal_product(left, draw(c(rank, dim[2], dim[3]), 1 / sqrt(prod(rank, dim[3]))))
  if (noise > 0) x + draw(dim, noise) else x
}
