# Sums hold those of src/regression/pass.h that are wanted (`score`, `gram`, `meat`, `residual`),
# with the `count` of observations, their `deviance` and the `squares` of their residuals. With
# clusters, the meat holds only those that are closed; the scores of the rest are in `pages`, each
# a list of cluster `ids` and a matrix of `scores`. Moments hold their meat and pages likewise.

#' What a pass over observations needs to know of a fit
#' @param fit A fit with a frame.
#' @noRd
new_context <- function(fit) {
  c(unclass(fit)[c("kind", "dim", "family", "intercept")], list(
    frame = fit$state$frame, clustered = !is.null(fit$clusters),
    threads = resolve_threads(fit$control$threads)
  ))
}

#' Sums of no observation
#' @param context A context.
#' @param meat Flag: is the meat wanted?
#' @noRd
empty_sums <- function(context, meat = TRUE) {
  c(
    list(score = 0, gram = 0, count = 0, deviance = 0, squares = 0),
    if (context$kind == "dense") list(residual = 0),
    if (meat) empty_meat(context)
  )
}

#' A meat of no observation
#' @param context A context.
#' @noRd
empty_meat <- function(context) {
  if (context$clustered) list(pages = list()) else list(meat = 0)
}

#' The number of open coordinates of a model
#' @param model A model.
#' @noRd
open_width <- function(model) {
  length(model$core) + sum(lengths(model$factors)) + length(model$scalars)
}

#' Call a binding that adds to sums, with the scores of the blocks' clusters as a new page
#' @param sums Sums or moments.
#' @param blocks List of blocks in memory.
#' @param width Whole number: the length of a score.
#' @param add Function of the sums, the blocks and their clusters' ids. It gives a list with `sums`.
#' @noRd
add_by_cluster <- function(sums, blocks, width, add) {
  if (is.null(sums$pages)) {
    return(call_core(add(sums, blocks, NULL)))
  }
  ids <- unique(join_field(blocks, "cluster"))
  for (i in seq_along(blocks)) blocks[[i]]$cluster <- match(blocks[[i]]$cluster, ids)
  wanted <- c(sums[names(sums) != "meat"], list(clusters = matrix(0, width, length(ids))))
  pass <- call_core(add(wanted, blocks, ids))
  pass$sums$pages <- c(sums$pages, list(list(ids = ids, scores = pass$sums$clusters)))
  pass$sums$clusters <- NULL
  pass$sums$meat <- sums$meat
  pass
}

#' Add observations to sums, and give their `predictor` and `residual` too
#' @param sums Sums.
#' @param blocks List of blocks in memory.
#' @param model A model.
#' @param context A context.
#' @param leverage List from `leverage_of()`, or an empty one.
#' @noRd
add_rows <- function(sums, blocks, model, context, leverage = list()) {
  pass <- add_by_cluster(sums, blocks, open_width(model), function(sums, blocks, ids) {
    if (!is.null(leverage$moves)) leverage$moves <- leverage$moves[, ids, drop = FALSE]
    core_add_rows(sums, blocks, model, context$frame, context$family, leverage, context$threads)
  })
  if (!is.finite(sum(pass$predictor))) {
    for (block in blocks) if (!is.null(block$unchecked)) check_finite(block$x, arg = "x")
  }
  pass$sums$count <- sums$count + length(pass$residual)
  pass$sums$deviance <- sums$deviance + pass$deviance
  pass$sums$squares <- sums$squares + sum(pass$residual^2)
  pass
}

#' Add observations to moments
#' @param moments Moments.
#' @param residuals Numeric vector: one for each observation.
#' @param blocks,model,context As for `add_rows()`.
#' @noRd
add_moments <- function(moments, blocks, residuals, model, context) {
  width <- prod(context$dim) + length(model$scalars) + 1
  moments$count <- moments$count + length(residuals)
  add_by_cluster(moments, blocks, width, function(moments, blocks, ids) {
    list(sums = core_add_moments(moments, blocks, residuals, model, context$frame, context$threads))
  })$sums
}

#' One pass: at once over the blocks in memory, and by shards over those of a source
#' @param blocks List of blocks, with any source blocks last.
#' @param total List of sums for each of `models`, and perhaps `moments` and `errors`: a list of the
#'   residuals in pieces. Both take the residuals of the first model.
#' @param models Named list of models.
#' @param context,leverage As for `add_rows()`.
#' @noRd
pass_over <- function(blocks, total, models, context, leverage = list()) {
  unread <- join_field(blocks, "kind") == "source"
  if (!all(unread)) total <- add_pass(total, blocks[!unread], models, context, leverage)
  for (block in blocks[unread]) {
    if (count_workers() > 1) context$threads <- 1L
    total <- fold_shards(block, total, add_chunk, models, context, leverage)
  }
  total
}

#' `add_pass()` as a fold over the chunks of a source
#' @param chunk A block in memory.
#' @param total,... As for `add_pass()`.
#' @noRd
add_chunk <- function(total, chunk, ...) {
  add_pass(total, list(chunk), ...)
}

#' `pass_over()` for blocks in memory
#' @param total,blocks,models,context,leverage As for `pass_over()`.
#' @noRd
add_pass <- function(total, blocks, models, context, leverage) {
  for (name in rev(names(models))) {
    pass <- add_rows(total[[name]], blocks, models[[name]], context, leverage)
    total[[name]] <- pass$sums
  }
  if (!is.null(total$moments)) {
    total$moments <- add_moments(total$moments, blocks, pass$residual, models[[1]], context)
  }
  if (!is.null(total$errors)) total$errors <- c(total$errors, list(pass$residual))
  total
}

#' The sums of all of the past, at a model
#' @param past List of `rows` (blocks) or `moments`, with the `context`.
#' @param model A model.
#' @param sums Empty sums: those wanted.
#' @param leverage As for `add_rows()`.
#' @noRd
sum_past <- function(past, model, sums = empty_sums(past$context, FALSE), leverage = list()) {
  context <- past$context
  if (!is.null(past$moments)) {
    return(sum_moments(past$moments, model, context, any(c("meat", "pages") %in% names(sums))))
  }
  total <- c(list(main = sums), if (context$kind == "entries") list(errors = list()))
  total <- pass_over(past$rows, total, list(main = model), context, leverage)
  if (context$kind == "dense") {
    return(total$main)
  }
  c(total$main, list(residual = unlist(total$errors), index = past$index))
}

#' What `sum_past()` gives for moments
#' @param moments Moments.
#' @param model,context As for `add_rows()`.
#' @param meat Flag: is the meat wanted?
#' @noRd
sum_moments <- function(moments, model, context, meat) {
  sums <- call_core(core_moment_sums(moments, model, context$threads))
  sums[c("count", "squares")] <- list(moments$count, sums$deviance)
  open <- function(x, square) call_core(core_open_moments(x, model, square, context$threads))
  if (meat && !is.null(moments$meat)) sums$meat <- open(moments$meat, TRUE)
  if (meat && context$clustered) {
    sums$pages <- lapply(moments$pages, function(page) {
      list(ids = page$ids, scores = open(page$scores, FALSE))
    })
  }
  sums
}

#' Pages of cluster scores as one page, in the order of the ids
#' @param pages List of pages, not empty.
#' @noRd
merge_pages <- function(pages) {
  ids <- join_field(pages, "ids")
  scores <- rowsum(t(do.call(cbind, lapply(pages, `[[`, "scores"))), ids)
  list(ids = sort(unique(ids)), scores = t(unname(scores)))
}

#' Merge the pages of some sums, and move the scores of closed clusters into the meat
#' @param sums Sums or moments.
#' @param closed Number: the id of the last closed cluster.
#' @noRd
close_clusters <- function(sums, closed = Inf) {
  if (length(sums$pages) == 0) {
    return(sums)
  }
  page <- merge_pages(sums$pages)
  open <- page$ids > closed
  if (!all(open)) {
    meat <- tcrossprod(page$scores[, !open, drop = FALSE])
    sums$meat <- if (is.null(sums$meat)) meat else sums$meat + meat
    sums$clusters_closed <- sum(sums$clusters_closed, !open)
  }
  page <- list(ids = page$ids[open], scores = page$scores[, open, drop = FALSE])
  sums$pages <- if (any(open)) list(page) else list()
  sums
}

#' Give the observations in some sums a lower weight
#' @param sums Sums.
#' @param weight Number between 0 and 1.
#' @noRd
discount_sums <- function(sums, weight) {
  for (name in intersect(c("gram", "score", "residual", "count", "deviance"), names(sums))) {
    sums[[name]] <- sums[[name]] * weight
  }
  sums$squares <- sums$squares * weight^2
  scale_meat(sums, weight)
}

#' Sums whose meat is that of scaled residuals
#' @param sums Sums.
#' @param scale Number.
#' @noRd
scale_meat <- function(sums, scale) {
  if (!is.null(sums$meat)) sums$meat <- sums$meat * scale^2
  for (i in seq_along(sums$pages)) sums$pages[[i]]$scores <- sums$pages[[i]]$scores * scale
  sums
}
