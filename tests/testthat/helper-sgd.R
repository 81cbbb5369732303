# Algorithms 1 to 3 of Wen, Sun and Zhang, "Online Tensor Inference", in plain R.

reference_bases <- function(factors) {
  lapply(factors, function(factor) qr.Q(qr(factor)))
}

# The state at step 0, from a start whose factors are orthonormal. `forms` is a list of arrays.
reference_sgd_start <- function(core, factors, forms) {
  iterate <- reference_expand(core, factors)
  list(
    core = core, factors = factors, iterate = iterate, average = 0 * iterate, bases = factors,
    forms = lapply(forms, function(form) lapply(seq_along(factors), reference_unfold, x = form)),
    steps = 0, lambda = list(), sigma2 = 0, s2 = numeric(length(forms))
  )
}

# Algorithm 1, on the unfoldings of one covariate array.
reference_descend <- function(state, unfoldings, residual, step) {
  factors <- state$factors
  core <- state$core
  for (k in seq_along(factors)) {
    projected <- unfoldings[[k]] %*% reference_kronecker(factors[-k])
    if (k == 1) state$core <- core + step * residual * c(crossprod(factors[[1]], projected))
    imbalance <- crossprod(factors[[k]]) - diag(ncol(factors[[k]]))
    state$factors[[k]] <- factors[[k]] - step / 2 * factors[[k]] %*% imbalance +
      step * residual * tcrossprod(projected, reference_unfold(core, k))
  }
  state$iterate <- reference_expand(state$core, state$factors)
  state
}

# One pass of the loop of Algorithm 3.
reference_sgd_step <- function(state, x, y, step, warmup) {
  t <- state$steps <- state$steps + 1
  modes <- seq_along(state$factors)
  unfoldings <- lapply(modes, reference_unfold, x = x)
  residual <- y - sum(state$iterate * x)
  state$average <- (t - 1) / t * state$average + (state$iterate + residual * x) / t
  state <- reference_descend(state, unfoldings, residual, step)
  state$sigma2 <- (t - 1) / t * state$sigma2 + (y - sum(state$iterate * x))^2 / t

  bases <- state$bases
  state$s2 <- (t - 1) / t * state$s2
  for (k in modes) {
    others <- reference_kronecker(bases[-k])
    outside <- unfoldings[[k]] %*% others
    outside <- outside - bases[[k]] %*% crossprod(bases[[k]], outside)
    terms <- vapply(state$forms, function(form) sum(outside * (form[[k]] %*% others)), numeric(1))
    state$s2 <- state$s2 + terms^2 / t
    parts <- svd(reference_unfold(state$average, k) %*% others, nu = ncol(bases[[k]]), nv = 0)
    state$bases[[k]] <- parts$u
    state$lambda[[k]] <- parts$d[seq_len(ncol(bases[[k]]))]
  }
  if (t <= warmup) state$bases <- reference_bases(state$factors)

  others <- reference_kronecker(state$bases[-1])
  core <- crossprod(state$bases[[1]], reference_unfold(state$average, 1) %*% others)
  state$estimate <- vapply(state$forms, function(form) {
    sum(core * crossprod(state$bases[[1]], form[[1]] %*% others))
  }, numeric(1))
  state$std_error <- sqrt(state$sigma2 * state$s2 / t)
  state
}

# Algorithm 3 over arrays x, with observations on the last axis, and responses y.
reference_sgd <- function(state, x, y, step_size, decay = 0.501, warmup = 0) {
  dim <- dim(state$iterate)
  plateau <- (length(state$core) + sum(lengths(state$factors)))^(1 / decay)
  dim(x) <- c(prod(dim), length(y))
  for (i in seq_along(y)) {
    observation <- x[, i]
    dim(observation) <- dim
    step <- step_size * max(state$steps + 1, plateau)^-decay
    state <- reference_sgd_step(state, observation, y[i], step, warmup)
  }
  state
}
