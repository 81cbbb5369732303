# Nuclear-norm completion by ADMM in plain R, with the settings of Lu's tensor completion toolbox.

# Shrinks the singular values of each Fourier slice, using the conjugate symmetry of real data.
reference_shrink <- function(x, threshold) {
  dim <- dim(x)
  spectrum <- t(stats::mvfft(t(matrix(x, ncol = dim[3]))))
  for (k in seq_len(dim[3] %/% 2 + 1)) {
    mirror <- (dim[3] + 1 - k) %% dim[3] + 1
    slice <- matrix(spectrum[, k], dim[1])
    parts <- La.svd(if (mirror == k) Re(slice) else slice)
    kept <- parts$d > threshold
    spectrum[, k] <- parts$u[, kept, drop = FALSE] %*%
      ((parts$d[kept] - threshold) * parts$vt[kept, , drop = FALSE])
    if (mirror != k) spectrum[, mirror] <- Conj(spectrum[, k])
  }
  array(t(Re(stats::mvfft(t(spectrum), inverse = TRUE))) / dim[3], dim)
}

reference_tnn <- function(x, tolerance = 1e-8, max_iterations = 500, penalty = 1e-4) {
  seen <- which(!is.na(x))
  data <- x[seen]
  estimate <- array(0, dim(x))
  multiplier <- numeric(length(seen))
  for (iteration in seq_len(max_iterations)) {
    previous <- estimate
    estimate <- reference_shrink(replace(estimate, seen, data + multiplier / penalty), 1 / penalty)
    residual <- data - estimate[seen]
    if (max(abs(estimate - previous), abs(residual)) < tolerance) break
    multiplier <- multiplier + penalty * residual
    penalty <- min(1.1 * penalty, 1e10)
  }
  list(estimate = estimate, iterations = iteration)
}
