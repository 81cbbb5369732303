#' Streaming regression on arrays, with a coefficient of low Tucker rank
#'
#' Fits \eqn{g(E y) = a + z'b + \langle X, T \rangle}{g(E y) = a + z'b + <X, T>}, where each
#' observation has an array \eqn{X} of order 2 or more, and the coefficient \eqn{T} has low Tucker
#' rank. `update()` adds one observation or many, and intervals can be read at any time. Arrays may
#' be uncentred, correlated and in any units. An update is all or nothing: after an error or an
#' interrupt, the old fit is as it was.
#'
#' @section How the past is held:
#' The default method gives the estimate that a fit to all the data at once would give, or one
#' within a small part of a standard error of it. It holds the past in one of three ways, which
#' [diagnose()] names:
#'
#' * **Rows**: the observations themselves, while they fit in the `memory` of [tucker_control()].
#'   Within one call, the caller's array or source is read again at no cost in memory.
#' * **Moments**: their sums of products, for the gaussian family and up to 2,000 entries.
#' * **Linearised** sums, whose size depends on the number of free parameters. They take over once
#'   the estimate is precise enough. If rows run out of room before then, the fit searches on fresh
#'   blocks of observations, which it discards, and its intervals are `NA` until it settles.
#'
#' All work is done at counts that are fixed in advance. So the way a stream is cut into calls does
#' not change the result, unless observations had to be discarded.
#'
#' @section Raw observations in a fit:
#' A fit holds raw observations while it holds rows, and may hold the latest few at any stage. It
#' also holds up to 1,000 recent fitted values and residuals. [drop_observations()] removes them
#' all. A fit never holds a source, a function or an environment.
#'
#' @param x The covariate arrays, in one of these forms:
#'   * an array of shape `c(dim, n)`, with the observations along its **last** axis (numeric,
#'     integer or logical, a NIfTI image or an rTensor tensor);
#'   * one array of shape `dim`, or a list of them;
#'   * a [tensor_source()] or [tensor_entries()].
#'
#'   Dimnames label the results. In later calls they are matched to the fit's, in any order.
#' @param y The `n` responses. For the binomial family they are 0 or 1, logical, or a factor whose
#'   second level is the event; for the poisson family they are counts.
#' @param rank Whole numbers: the rank of each mode, or one for all. With `NULL` it is chosen from
#'   the data, and chosen again as evidence grows. Intervals then also span those of a fit one rank
#'   higher, so that a component too weak to be chosen does not spoil them.
#' @param covariates Scalar covariates: a vector, or a matrix or data frame with `n` rows. Factors
#'   and text become indicator columns; a level that the first call did not declare is an error.
#' @param family `gaussian()`, `binomial()` or `poisson()` with its canonical link, or its name.
#' @param intercept Flag: fit an intercept?
#' @param method `"newton"`, or `"sgd"` for the stochastic gradient method of Wen, Sun and Zhang,
#'   which needs a given rank, the gaussian family and isotropic arrays.
#' @param track Linear forms, as for [linear_forms()], to record for [fit_history()].
#' @param control Settings from [tucker_control()].
#' @param ... Not used.
#' @param cluster Vector of `n` labels. Errors may be correlated within a cluster: a subject, say,
#'   or a stretch of time much longer than the errors' memory. A cluster may go on in later calls.
#'   Give it in every call or in none. The fit keeps an 8-byte digest of each label, and a score
#'   for as many of the latest clusters as `memory` holds; an older one that returns is an error.
#' @param batch_id A string, number or date that names this batch. A batch whose name the fit has
#'   seen is not added again, so a report can be knitted twice.
#' @param na_action What to do with an observation that holds `NA` or `NaN`: raise an `"error"`, or
#'   `"skip"` it and count it in `fit$skipped`. `update()` keeps the first call's choice by default.
#' @return A fit of class `online_tucker`: a plain list that [saveRDS()] keeps whole. Its `rank`,
#'   `dim`, `n` and `skipped` may be read; a fit whose parts were changed is refused.
#' @references Wen, Sun and Zhang, *Online Tensor Inference*.
#' @seealso [coef.online_tucker()], [linear_forms()], [entry_map()], [predict.online_tucker()],
#'   [diagnose.online_tucker()].
#' @examples
#' set.seed(1)
#' first <- simulate_tucker(c(6, 5, 4), rank = 2, n = 500)
#' fit <- online_tucker(first$x, first$y)
#' fit$rank
#'
#' later <- simulate_tucker(n = 500, coefficient = first$coefficient)
#' fit <- update(fit, later$x, later$y, batch_id = "day 2")
#' max(abs(coef(fit) - first$coefficient))
#' @export
online_tucker <- function(x, y, rank = NULL, covariates = NULL, family = gaussian(),
                          intercept = TRUE, method = c("newton", "sgd"), track = NULL,
                          control = tucker_control(), ..., cluster = NULL, batch_id = NULL,
                          na_action = c("error", "skip")) {
  check_no_dots(...)
  if (missing(x) || missing(y)) abort_input("Both {.arg x} and {.arg y} are needed.")
  method <- check_choice(method)
  intercept <- check_flag(intercept)
  x <- open_observations(x)
  layout <- first_layout(x, length(y))
  design <- covariate_design(covariates, length(y))
  fit <- new_fit(class = "online_tucker", list(
    method = method, kind = layout$kind, dim = layout$dim, dimnames = layout$dimnames,
    rank = check_tucker_rank(if (is.null(rank)) 1 else rank, layout$dim), automatic = is.null(rank),
    family = family_name(family), outcomes = levels(y), intercept = intercept, design = design,
    scalar_names = design_names(design, intercept), na_action = check_choice(na_action),
    n = 0, skipped = 0, clusters = if (!is.null(cluster)) numeric(), batches = character(),
    control = check_tucker_control(control, method),
    track = check_track(track, layout$dim, layout$dimnames)
  ))
  fit$state <- method_of(fit)$start(fit)
  add_batch(fit, x, y, covariates, cluster, batch_id, fit$na_action)
}

#' @rdname online_tucker
#' @param object A fit from `online_tucker()`.
#' @importFrom stats gaussian update
#' @export
update.online_tucker <- function(object, x, y, covariates = NULL, ..., cluster = NULL,
                                 batch_id = NULL, na_action = NULL) {
  check_no_dots(...)
  check_online_fit(object)
  if (missing(x) || missing(y)) abort_input("Both {.arg x} and {.arg y} are needed.")
  if (!is.null(na_action)) na_action <- check_choice(na_action, c("error", "skip"))
  add_batch(object, x, y, covariates, cluster, batch_id, na_action %||% object$na_action)
}

#' The functions that make up a fit's method
#'
#' `start` gives the state of an empty fit. `advance` adds a block, whose observations `fit$n` does
#' not count yet, and `finish` ends a call. `state` is `inference_state()`, and `forget` removes raw
#' observations.
#' @param fit A fit.
#' @noRd
method_of <- function(fit) {
  switch(fit$method,
    newton = list(
      start = start_newton, advance = advance_newton, finish = finish_newton, state = state_newton,
      forget = forget_newton
    ),
    sgd = list(
      start = start_sgd, finish = identity, state = state_sgd, forget = forget_sgd,
      advance = function(fit, block) fold_chunks(block, fit, advance_sgd)
    )
  )
}

#' Check a batch and add it to a fit
#' @param fit A fit.
#' @param x,y,covariates,cluster,batch_id As for `online_tucker()`.
#' @param na_action String: "error" or "skip".
#' @noRd
add_batch <- function(fit, x, y, covariates, cluster, batch_id, na_action) {
  check_same_order(x, list(
    y = names(y), covariates = rownames(covariates), cluster = names(cluster)
  ))
  y <- check_response(y, fit$family, fit$outcomes)
  if (!is.null(batch_id)) {
    batch <- batch_record(batch_id, y)
    if (is_repeated(batch, fit$batches)) {
      return(fit)
    }
    fit$batches <- c(fit$batches, batch)
  }
  fit <- unclass(fit) # `$` is several times slower on an object
  block <- observation_block(fit, x, covariates, length(y))
  block$y <- y
  block$cluster <- check_cluster(cluster, length(y), !is.null(fit$clusters))
  block$unchecked <- if (na_action == "error" && checks_in_passing(fit, block)) TRUE
  block <- usable_rows(block, fit, na_action)
  fit$skipped <- fit$skipped + length(y) - length(block$y)
  if (!is.null(fit$clusters)) {
    digests <- core_digest_labels(enc2utf8(as.character(block$cluster)))
    fit$clusters <- union(fit$clusters, digests)
    block$cluster <- match(digests, fit$clusters)
  }
  run_method(fit, block)
}

#' Is a block better checked for bad values by the pass that adds it, than by a pass of its own?
#' @param fit A fit.
#' @param block A block.
#' @noRd
checks_in_passing <- function(fit, block) {
  !is.null(fit$state$points) && block$kind == "dense" && length(block$y) >= 8 &&
    length(block$x) > 2^18
}

#' Pass a block to the method, pausing wherever tracked forms must be recorded
#' @param fit A fit.
#' @param block A block of usable observations.
#' @noRd
run_method <- function(fit, block) {
  method <- method_of(fit)
  tracking <- !is.null(fit$track)
  left <- length(block$y)
  while (left > 0) {
    size <- if (tracking) min(next_checkpoint(fit) - fit$n, left) else left
    fit <- method$advance(fit, subset_block(block, length(block$y) - left + seq_len(size)))
    fit$n <- fit$n + size
    left <- left - size
    if (left > 0) fit <- record_checkpoint(seal_fit(fit))
  }
  fit <- seal_fit(method$finish(fit))
  if (tracking) record_checkpoint(fit) else fit
}

#' A batch's fingerprint, named by its id
#' @param batch_id Any object.
#' @param y Numeric vector: its responses.
#' @noRd
batch_record <- function(batch_id, y) {
  if (inherits(batch_id, "POSIXt")) batch_id <- format(as.POSIXct(batch_id), "%F %H:%M:%OS3", "UTC")
  if (!is.atomic(batch_id) || length(batch_id) != 1 || is.na(batch_id) || !nzchar(batch_id)) {
    abort_argument("batch_id", "one string, number or date", batch_id)
  }
  fingerprint <- sum(abs(y) * sqrt(seq_along(y)), na.rm = TRUE)
  stats::setNames(sprintf("%d %.10g", length(y), fingerprint), as_labels(batch_id))
}

#' Has a batch been added before?
#' @param batch,batches Named character vectors from `batch_record()`: this one, and those seen.
#' @noRd
is_repeated <- function(batch, batches) {
  earlier <- batches[names(batch)]
  if (is.na(earlier)) {
    return(FALSE)
  }
  if (earlier != batch) {
    abort_input(
      "{.arg batch_id} {.val {names(batch)}} has been used before, for a batch with other",
      "responses. Give each batch its own id."
    )
  }
  message("Batch ", encodeString(names(batch), quote = "\""), " is in the fit already.")
  TRUE
}
