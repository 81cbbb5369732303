#' Plan and draw a cross-concentrated sample
#'
#' Tensor cross-concentrated sampling (t-CCS) picks some horizontal slices `x[rows, , ]` and some
#' lateral slices `x[, cols, ]`, the *cross*, and measures a random share of the entries in each.
#' `tccs_design()` plans which entries to measure, `tccs_observe()` joins a plan to the measured
#' values, and `tccs_sample()` does both on an array that is at hand.
#'
#' The two sets of slices are sampled independently, and an entry drawn in both counts once. With
#' `slices = 1` the sample is a Bernoulli one: every entry has two draws, so give `rate` to set its
#' overall chance. With `prob = 1` it is the t-CUR sample of whole slices.
#'
#' Given a `rank`, whatever else is left open is suggested. The cross gets at least `3 * rank + 5`
#' slices each way, and enough that a budget `rate` fills at most half of it. With no budget, a
#' slice outside the cross gets five observations for each of its unknowns. A plan warns if it is
#' too thin for its rank. [tccs_bounds()] gives the sizes that theory guarantees.
#'
#' @param dim Whole numbers: the array's shape, of order 2 or more.
#' @param slices Numbers in (0, 1]: the share of horizontal and of lateral slices in the cross; one
#'   value, or one for each. Whole numbers above 1 are counts of slices.
#' @param prob Numbers in (0, 1]: the chance that an entry of the horizontal and of the lateral
#'   slices is measured; one value, or one for each.
#' @param rate Number in (0, 1]: the expected share of the whole array that is measured, in place
#'   of `prob`.
#' @param rows,cols The horizontal and lateral slices of the cross, in place of `slices`: positions,
#'   logical vectors, or names from the array's dimnames.
#' @param rank Whole number or `NULL`: the tubal rank that the plan should recover.
#' @return `tccs_design()` gives a `tccs_plan`: a list of `index` (an integer matrix with a row for
#'   each entry to measure), `dim`, `rows`, `cols` and `prob`. The others give
#'   [observations][tccs_observations] for [tubal_complete()].
#' @references *Guaranteed Sampling Flexibility for Low-tubal-rank Tensor Completion*, Procedure 1.
#' @examples
#' plan <- tccs_design(c(60, 50, 8), rank = 2, rate = 0.25)
#' plan
#' tccs_observe(plan, function(index) sin(index[, 1] / 9) * cos(index[, 2] / 7 + index[, 3]))
#'
#' tccs_sample(volcano, slices = 0.3, prob = 0.6)
#' @export
tccs_design <- function(dim, slices = NULL, prob = NULL, rate = NULL, rows = NULL, cols = NULL,
                        rank = NULL) {
  dim <- check_count(dim, size = NULL)
  if (length(dim) < 2) abort_argument("dim", "the lengths of two or more modes", dim)
  if (!is.null(rank)) rank <- check_tubal_rank(rank, dim)
  if (!is.null(rate)) rate <- check_number(rate, 0, 1, open = c(TRUE, FALSE))
  if (!is.null(prob)) prob <- rep_len(check_number(prob, 0, 1, c(TRUE, FALSE), size = 1:2), 2)
  if (!is.null(rate) && !is.null(prob)) abort_input("Give {.arg prob} or {.arg rate}, not both.")
  if (is.null(c(prob, rate, rank))) {
    abort_input("Give {.arg prob}, or the overall {.arg rate}, or a {.arg rank} to plan for.")
  }
  cross <- plan_cross(dim, slices, rows, cols, suggest_slices(dim, rank, rate, prob))
  sizes <- lengths(cross, use.names = FALSE)
  if (!is.null(rate)) prob <- rep(prob_for_rate(rate, sizes / dim[1:2]), 2)
  if (is.null(prob)) prob <- pmin(1, planned_oversampling * rank / sizes)
  if (!is.null(rank)) warn_if_thin(sizes, prob, dim, rank)
  index <- draw_entries(dim, cross$rows, cross$cols, prob)
  structure(c(list(index = index, dim = dim), cross, list(prob = prob)), class = "tccs_plan")
}

# Observations for each unknown of a slice outside the cross, in a suggested plan.
planned_oversampling <- 5

#' Check a tubal rank against an array's shape
#' @param rank Any object.
#' @param dim Integer vector: the shape, whose first two modes bound the rank.
#' @noRd
check_tubal_rank <- function(rank, dim) {
  rank <- check_count(rank)
  if (rank > min(dim[1:2])) {
    abort_input(
      "{.arg rank} must be at most {min(dim[1:2])} for slices of {format_shape(dim[1:2])},",
      "not {rank}."
    )
  }
  rank
}

#' Suggest how many horizontal and lateral slices to take, or `NULL` with no rank
#' @param dim,rank,rate,prob As for `tccs_design()`, checked.
#' @noRd
suggest_slices <- function(dim, rank, rate, prob) {
  if (is.null(rank)) {
    return(NULL)
  }
  wanted <- if (is.null(rate)) {
    planned_oversampling * rank / if (is.null(prob)) 0.5 else prob
  } else {
    # Equal counts give the outside slices of both modes as many observations.
    covered <- min(2 * rate, 1) * prod(dim[1:2])
    (sum(dim[1:2]) - sqrt(max(sum(dim[1:2])^2 - 4 * covered, 0))) / 2
  }
  pmin(dim[1:2], pmax(ceiling(wanted), 3 * rank + 5))
}

#' Choose the slices of a cross
#' @param dim,slices,rows,cols As for `tccs_design()`.
#' @param suggested Two counts of slices, or `NULL`.
#' @noRd
plan_cross <- function(dim, slices, rows, cols, suggested) {
  counts <- suggested
  if (!is.null(slices)) {
    if (!is.null(rows) && !is.null(cols)) {
      abort_input("Give {.arg slices}, or {.arg rows} and {.arg cols}, not all three.")
    }
    shares <- rep_len(check_number(slices, 0, open = TRUE, size = 1:2), 2)
    counts <- ifelse(shares > 1, shares, pmax(1, ceiling(shares * dim[1:2] - 1e-9)))
    if (any(counts != round(counts) | counts > dim[1:2])) {
      needed <- paste("shares up to 1, or whole counts up to", format_shape(dim[1:2]))
      abort_argument("slices", needed, slices)
    }
  }
  if (is.null(counts) && (is.null(rows) || is.null(cols))) {
    abort_input("Give {.arg slices}, or {.arg rows} and {.arg cols}, or a {.arg rank} to plan for.")
  }
  choose <- function(given, mode, arg) {
    if (is.null(given)) given <- sample.int(dim[mode], counts[mode])
    check_slices(given, dim[mode], NULL, arg)
  }
  list(rows = choose(rows, 1, "rows"), cols = choose(cols, 2, "cols"))
}

#' Check a choice of slices, and return their sorted positions, each once
#' @param slices Any object: positions, a logical vector or names.
#' @param size Whole number: the mode's length.
#' @param labels Character vector or `NULL`: the mode's names.
#' @param arg String: the argument's name.
#' @noRd
check_slices <- function(slices, size, labels, arg) {
  if (is.logical(slices) && length(slices) == size && !anyNA(slices)) slices <- which(slices)
  if (is.character(slices) || is.factor(slices)) slices <- match_labels(slices, labels, arg)
  sort(unique(check_count(slices, max = size, size = NULL, arg = arg)))
}

#' The positions of names along a mode
#' @param keys Vector that reads as names.
#' @param labels Character vector or `NULL`: the mode's names.
#' @param arg String: the argument's name.
#' @noRd
match_labels <- function(keys, labels, arg) {
  positions <- match(as.character(keys), labels)
  if (anyNA(positions)) {
    abort_input(
      "{.arg {arg}} holds {.val {as.character(keys[is.na(positions)][1])}}, which is not among",
      "the dimnames of that mode."
    )
  }
  positions
}

#' The chance within a cross that gives an overall rate
#' @param rate Number.
#' @param shares Two numbers: the shares of slices in the cross.
#' @noRd
prob_for_rate <- function(rate, shares) {
  covered <- sum(shares) - prod(shares)
  if (rate > covered + 1e-12) {
    abort_input(
      "{.arg rate} must be at most {signif(covered, 3)}, the share of the array that the cross",
      "covers, not {rate}. Take more slices."
    )
  }
  # The smaller root of rate = p (a + b) - p^2 a b.
  min(1, 2 * rate / (sum(shares) + sqrt(max(sum(shares)^2 - 4 * prod(shares) * rate, 0))))
}

#' Warn of a plan that cannot recover a rank
#' @param sizes Two counts of slices.
#' @param prob Two numbers.
#' @param dim,rank As for `tccs_design()`, checked.
#' @noRd
warn_if_thin <- function(sizes, prob, dim, rank) {
  ratio <- min(prob * sizes) / rank
  if (ratio < 1 || (ratio < 2 && any(prob < 1))) {
    warn_user(
      "This plan is too thin for rank {rank}: some slices get only {signif(ratio, 2)} observations",
      "for each of their unknowns. Raise the budget until that is 2 or more."
    )
  }
}

#' Draw the entries of a cross, in the array's order
#' @param dim Integer vector.
#' @param rows,cols Sorted integer vectors.
#' @param prob Two numbers: the chances in the horizontal and in the lateral slices.
#' @noRd
draw_entries <- function(dim, rows, cols, prob) {
  shares <- c(length(rows), length(cols)) / dim[1:2]
  expected <- prod(dim) * (sum(prob * shares) - prod(prob * shares))
  check_memory(8 * length(dim) * expected, paste("A plan of", format_count(expected), "entries"))
  if (expected > 0.99 * .Machine$integer.max) {
    abort_input("A plan can hold up to 2^31 entries, not {format_count(expected)}.")
  }
  call_core(core_draw_entries(dim, rows, cols, prob))
}

#' @rdname tccs_design
#' @param x Numeric array of order 2 or more. Its `NA` entries stay unobserved.
#' @export
tccs_sample <- function(x, slices = NULL, prob = NULL, rate = NULL, rows = NULL, cols = NULL,
                        rank = NULL) {
  if (inherits(x, "tccs_observations")) x <- as.array(x)
  x <- check_gapped_array(x, "x")
  if (!is.null(rows)) rows <- check_slices(rows, nrow(x), rownames(x), "rows")
  if (!is.null(cols)) cols <- check_slices(cols, ncol(x), colnames(x), "cols")
  plan <- tccs_design(dim(x), slices, prob, rate, rows, cols, rank)
  tccs_observe(plan, x[plan$index], dimnames(x))
}

#' @rdname tccs_design
#' @param plan A plan from `tccs_design()`.
#' @param values Numeric vector with one value for each row of `plan$index` (`NA` where a
#'   measurement failed), or a function that takes that index matrix and returns such a vector.
#' @param dimnames List or `NULL`: the array's dimnames.
#' @export
tccs_observe <- function(plan, values, dimnames = NULL) {
  if (!inherits(plan, "tccs_plan")) abort_argument("plan", "a plan from tccs_design()", plan)
  if (is.function(values)) values <- values(plan$index)
  values <- as_plain_array(values)
  if (length(values) != nrow(plan$index)) {
    needed <- paste(format_count(nrow(plan$index)), "numbers, one for each row of plan$index")
    abort_argument("values", needed, values)
  }
  check_finite(values, allow_missing = TRUE)
  if (!is_dimnames(dimnames, plan$dim)) {
    abort_argument("dimnames", paste("a list that labels", format_shape(plan$dim)), dimnames)
  }
  new_observations(plan$index, values, plan$dim, dimnames, plan$rows, plan$cols, sorted = TRUE)
}

#' Could these be the dimnames of an array?
#' @param dimnames Any object.
#' @param dim Integer vector: the array's shape.
#' @noRd
is_dimnames <- function(dimnames, dim) {
  is.null(dimnames) || (is.list(dimnames) && length(dimnames) == length(dim) &&
    all(lengths(dimnames) == 0 | lengths(dimnames) == dim))
}

#' @export
print.tccs_plan <- function(x, ...) {
  print_fields(paste("A t-CCS plan for a", format_shape(x$dim), "array"), list(
    Cross = format_cross(x$rows, x$cols, x$dim),
    Chance = paste(unique(signif(x$prob, 3)), collapse = " and "),
    Measure = paste0(format_share(nrow(x$index), x$dim), ", listed in $index")
  ))
  invisible(x)
}
