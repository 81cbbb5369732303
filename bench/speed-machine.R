# Records the machine and the libraries on which the speed tables are measured (Linux).
source("bench/common.R")

processor <- grep("^model name", readLines("/proc/cpuinfo"), value = TRUE)
# OpenBLAS names its kernel as it loads. It can take a new processor for an old one.
loading <- system("OPENBLAS_VERBOSE=2 Rscript -e 1 2>&1", intern = TRUE)
kernel <- sub("Core: ", "", grep("^Core: ", loading, value = TRUE)[1])
save_result("machine", data.frame(
  processor = sub(".*: ", "", processor[1]), cores = length(processor),
  kernels = lowtensor:::use_kernels("avx512"), r = format(getRversion()),
  blas = if (is.na(kernel)) basename(sessionInfo()$BLAS) else paste("OpenBLAS for", kernel)
))
