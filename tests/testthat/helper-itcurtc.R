# Algorithm 2 of the t-CCS paper in plain R. Like the paper, it holds only C, U and R, and it uses
# the conjugate symmetry of real data.

to_spectrum <- function(x) {
  t(stats::mvfft(t(matrix(x, ncol = dim(x)[3]))))
}

from_spectrum <- function(spectrum, dim) {
  mirrored <- which(seq_len(dim[3]) > dim[3] %/% 2 + 1)
  spectrum[, mirrored] <- Conj(spectrum[, dim[3] + 2 - mirrored])
  array(t(Re(stats::mvfft(t(spectrum), inverse = TRUE))) / dim[3], dim)
}

# Truncates U, and projects the arms on its singular vectors (equations 7 and 9 to 11).
project_blocks <- function(blocks, rank) {
  spectra <- lapply(blocks, to_spectrum)
  for (k in seq_len(dim(blocks$U)[3] %/% 2 + 1)) {
    slice <- function(name) matrix(spectra[[name]][, k], nrow(blocks[[name]]))
    parts <- svd(slice("U"), rank, rank)
    spectra$U[, k] <- parts$u %*% (parts$d[seq_len(rank)] * Conj(t(parts$v)))
    spectra$C[, k] <- slice("C") %*% parts$v %*% Conj(t(parts$v))
    spectra$R[, k] <- parts$u %*% (Conj(t(parts$u)) %*% slice("R"))
  }
  Map(from_spectrum, spectra, lapply(blocks, dim))
}

# `x` has NA in its gaps. `steps` are for R, C and U, and by default are `pace` over each block's
# observed share. Returns the paper's C, U and R, and the root of its e_k after each iteration.
reference_itcurtc <- function(x, rows, cols, rank, steps = NULL, pace = 0.5, iterations = 25,
                              tolerance = 0) {
  data <- list(
    R = x[rows, -cols, , drop = FALSE], C = x[-rows, cols, , drop = FALSE],
    U = x[rows, cols, , drop = FALSE]
  )
  seen <- lapply(data, function(block) which(!is.na(block)))
  values <- Map(`[`, data, seen)
  if (is.null(steps)) steps <- pace * lengths(data) / lengths(seen)
  blocks <- lapply(data, function(block) array(0, dim(block)))
  squares <- function(parts) sum(vapply(parts, function(part) sum(part^2), 0))
  residuals <- values
  errors <- numeric()
  for (iteration in seq_len(iterations)) {
    for (b in 1:3) blocks[[b]][seen[[b]]] <- blocks[[b]][seen[[b]]] + steps[b] * residuals[[b]]
    blocks <- project_blocks(blocks, rank)
    residuals <- Map(function(value, block, at) value - block[at], values, blocks, seen)
    errors[iteration] <- sqrt(squares(residuals) / squares(values))
    if (!isTRUE(errors[iteration] > tolerance)) break
  }
  lateral <- array(0, c(nrow(x), length(cols), dim(x)[3]))
  lateral[rows, , ] <- blocks$U
  lateral[-rows, , ] <- blocks$C
  horizontal <- array(0, c(length(rows), dim(x)[2:3]))
  horizontal[, cols, ] <- blocks$U
  horizontal[, -cols, ] <- blocks$R
  list(C = lateral, U = blocks$U, R = horizontal, errors = errors)
}

reference_array <- function(parts, rank) {
  tubal_product(parts$C, tubal_pinv(parts$U, rank), parts$R)
}
