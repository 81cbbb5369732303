expect_refused <- function(object, regexp = NULL, ...) {
  testthat::expect_error({{ object }}, regexp, ..., class = "lowtensor_error")
}

relative_error <- function(estimate, truth) {
  sqrt(sum(Mod(estimate - truth)^2) / sum(Mod(truth)^2))
}

random_array <- function(dim, complex = FALSE) {
  values <- stats::rnorm(prod(dim))
  array(if (complex) values + 1i * stats::rnorm(prod(dim)) else values, dim)
}

# Calls `check()` under each instruction set that this processor has.
for_each_kernel <- function(check) {
  on.exit(use_kernels(Sys.getenv("LOWTENSOR_KERNELS", "avx512")))
  for (kernels in c("baseline", "avx2", "avx512")) {
    if (use_kernels(kernels) == kernels) check()
  }
}
