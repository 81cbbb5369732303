#' How large a sample must be, in theory and in practice
#'
#' Gives the slice counts and sampling chances under which the t-CCS paper proves exact recovery,
#' beside the far smaller plan that [tccs_design()] suggests. The theorems' constants are so large
#' that Theorems 2 and 4 ask for more than the whole array at any common size.
#'
#' Write `r` for the tubal rank, `mu` for the coherence, `kappa` for the condition number, and
#' `L = log((n1 + n2) n3)^2`.
#' * **Theorem 2** (t-CCS) takes `m = 3200 beta mu r kappa^2 L` slices each way. The horizontal ones
#'   are sampled with chance `1600 (m + n2) mu r kappa^2 L / (m n2)`, and the lateral ones likewise
#'   with `n1`.
#' * **Theorem 3** (t-CUR) takes `2 beta mu r log(n1 s)` whole horizontal slices, where `s` is the
#'   sum of the multi-rank, and likewise lateral ones with `n2`.
#' * **Theorem 4** (Bernoulli sampling, solved by the nuclear norm) takes each entry with chance
#'   `256 beta (n1 + n2) mu r L / (n1 n2)`.
#' * **Practice** is the suggested plan. It has no proof, and supposes a coherence near that of
#'   random factors.
#'
#' @param dim Three whole numbers: the array's shape.
#' @param rank Whole number: the tubal rank. Or `n3` whole numbers: the multi-rank.
#' @param coherence,condition Numbers, at least 1: see [tubal_coherence()] and [tubal_condition()].
#' @param beta Number above 1. A larger one buys a surer guarantee with a larger sample.
#' @return A data frame with a row for each rule, and these columns:
#'   * `rule`, `sampling`: its name, and the kind of sample.
#'   * `rows`, `cols`: the numbers of horizontal and of lateral slices.
#'   * `prob_rows`, `prob_cols`: the chance that an entry of those slices is measured.
#'   * `feasible`: whether the array has that many slices, and the chances are at most 1.
#'   * `rate`: the share of the array that is measured, if feasible.
#'   * `guarantee`: the theorem's lower bound on the chance of exact recovery.
#' @references Su, You, Cai and Huang, *Guaranteed Sampling Flexibility for Low-tubal-rank Tensor
#'   Completion*, section 3.1.
#' @examples
#' tccs_bounds(c(768, 768, 256), rank = 2)
#' @export
tccs_bounds <- function(dim, rank, coherence = 1, condition = 1, beta = 2) {
  dim <- as.double(check_count(dim, size = 3))
  multi_rank <- rep_len(check_count(rank, min = 0, size = c(1, dim[3])), dim[3])
  rank <- check_tubal_rank(max(multi_rank), dim)
  coherence <- check_number(coherence, min = 1 - 1e-8)
  condition <- check_number(condition, min = 1)
  beta <- check_number(beta, min = 1, open = TRUE)

  sides <- dim[1:2]
  size <- sum(sides) * dim[3]
  need <- coherence * rank * log(size)^2
  nuclear_failure <- function(size) sum(3 * log(size) / size^(4 * beta - 2))
  slices <- rep(ceiling(3200 * beta * condition^2 * need), 2)
  bernoulli <- 256 * beta * sum(sides) * need / prod(sides)
  planned <- suggest_slices(dim, rank, rate = NULL, prob = NULL)
  bounds <- rbind(
    sampling_rule(
      sides, slices, 1600 * condition^2 * need * (1 / slices + 1 / rev(sides)),
      sum(size^(-800 * beta * condition^2 * log(sides))) +
        nuclear_failure((sides + slices) * dim[3])
    ),
    sampling_rule(sides, cur_slices(dim, multi_rank, coherence, beta), c(1, 1), sum(sides^-beta)),
    sampling_rule(sides, sides, rep(bernoulli, 2), nuclear_failure(size), rate = bernoulli),
    sampling_rule(sides, planned, pmin(1, planned_oversampling * rank / planned), NA)
  )
  rule <- c("Theorem 2", "Theorem 3", "Theorem 4", "Practice")
  cbind(rule, sampling = c("t-CCS", "t-CUR", "Bernoulli", "t-CCS"), bounds)
}

#' The numbers of horizontal and lateral slices in Theorem 3
#' @param dim Numeric vector: the array's shape.
#' @param multi_rank Numeric vector.
#' @param coherence,beta Numbers.
#' @noRd
cur_slices <- function(dim, multi_rank, coherence, beta) {
  total <- sum(as.double(multi_rank))
  pmax(ceiling(2 * beta * coherence * max(multi_rank) * log(dim[1:2] * total)), 1)
}

#' One row of `tccs_bounds()`
#' @param sides,slices,prob Two numbers each: the array's sides, the slices taken, their chances.
#' @param failure Number: the chance that recovery fails.
#' @param rate Number: the share of the array that is measured.
#' @noRd
sampling_rule <- function(sides, slices, prob, failure,
                          rate = 1 - prod(1 - prob * slices / sides)) {
  feasible <- all(slices <= sides, prob <= 1)
  data.frame(
    rows = slices[1], cols = slices[2], prob_rows = prob[1], prob_cols = prob[2], feasible,
    rate = if (feasible) rate else NA_real_, guarantee = max(1 - failure, 0)
  )
}
