# Observations on their way into the sums.

#' A state with one more block pending
#' @param state A state.
#' @param block A block.
#' @noRd
hold_rows <- function(state, block) {
  state$pending <- c(state$pending, list(block))
  state$waiting <- state$waiting + length(block$y)
  state$seen <- state$seen + length(block$y)
  state
}

#' May the pending blocks wait? Adding them copies the sums, which a few rows do not repay.
#' @param fit A fit.
#' @param count Number: the observations that the present call brought.
#' @noRd
may_wait <- function(fit, count) {
  state <- fit$state
  bytes <- state$waiting * row_bytes(fit)
  moments <- 16 * length(state$moments$products)
  few <- count < 8 && state$waiting < 32 && bytes < chunk_bytes
  small <- few || bytes < (moments + 16 * length(state$points$main$sums$gram)) / 8
  small && (!is.null(state$rows) || bytes + moments <= fit$control$memory)
}

#' Add the pending blocks to the points' sums
#' @param fit A fit.
#' @param lasting Flag: will the fit be kept, and not only read?
#' @noRd
add_pending <- function(fit, lasting = TRUE) {
  state <- fit$state
  if (state$waiting == 0) {
    return(fit)
  }
  if (!is.null(state$points)) state <- sum_pending(state, new_context(fit), lasting)
  if (!is.null(state$rows) && lasting) {
    small <- length(state$pending) > 4 && !"source" %in% join_field(state$pending, "kind")
    if (small) state$pending <- list(bind_blocks(state$pending, fit$dim))
    state$rows <- c(state$rows, state$pending)
  }
  state[c("pending", "waiting")] <- list(list(), 0)
  fit$state <- state
  fit
}

#' The pass over the pending blocks, which also records their one-step-ahead errors
#' @param state A state with points.
#' @param context A context.
#' @param lasting Flag, as for `add_pending()`.
#' @noRd
sum_pending <- function(state, context, lasting) {
  # The residual tensor of entries is a list of them, which stays as it was at the last refit.
  fixed <- if (context$kind == "entries") c("residual", "index")
  total <- lapply(state$points, function(point) point$sums[!names(point$sums) %in% fixed])
  total$errors <- list()
  if (lasting) total$moments <- state$moments
  total <- pass_over(state$pending, total, lapply(state$points, `[[`, "model"), context)
  tidy_pages <- function(sums) {
    if (length(sums$pages) > 32) close_clusters(sums, state$closed) else sums
  }
  for (name in names(state$points)) {
    point <- state$points[[name]]
    point$sums[names(total[[name]])] <- total[[name]]
    point$sums <- tidy_pages(point$sums)
    point[c("used", "fresh")] <- list(point$used + state$waiting, point$fresh + state$waiting)
    state$points[[name]] <- point
  }
  if (!is.null(total$moments)) state$moments <- tidy_pages(total$moments)
  errors <- last_values(unlist(total$errors))
  y <- last_values(join_field(state$pending, "y"))
  state$recent <- keep_recent(state$recent, y - errors, errors)
  state
}
