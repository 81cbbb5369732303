# The t-product algebra from its block-circulant definitions.

unfold_tubes <- function(x) {
  matrix(aperm(x, c(1, 3, 2)), ncol = ncol(x))
}

block_circulant <- function(x) {
  depth <- dim(x)[3]
  shifted <- lapply(seq_len(depth), function(k) {
    unfold_tubes(x[, , (seq_len(depth) - k) %% depth + 1, drop = FALSE])
  })
  do.call(cbind, shifted)
}

circulant_product <- function(x, y) {
  unfolded <- block_circulant(x) %*% unfold_tubes(y)
  aperm(array(unfolded, c(nrow(x), dim(x)[3], ncol(y))), c(1, 3, 2))
}

fourier_slices <- function(x) {
  spectrum <- t(stats::mvfft(t(matrix(x, ncol = dim(x)[3]))))
  lapply(seq_len(dim(x)[3]), function(k) matrix(spectrum[, k], nrow(x)))
}
