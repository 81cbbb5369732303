# Default tubal_complete(x) on data and patterns beyond the fixed cases, beside TNN.
source("bench/common.R")
source("bench/gap-common.R")

#' A data set, by its name in the shared folder
#' @param name String.
read_shared <- function(name) readRDS(shared_data(paste0(name, ".rds")))

arrays <- list(
  "porch photograph" = function() {
    jpeg::readJPEG(shared_data("photo_large_porch.jpg"))[seq(1500, 2695, 5), seq(500, 1495, 5), ]
  },
  "grey photograph" = function() {
    png::readPNG(shared_data("formats/coffee.png"))[61:310, 151:450, 2]
  },
  "Landsat scene" = function() landsat,
  "functional MRI" = function() {
    RNifti::readNifti(shared_data("formats/example4d.nii.gz"))[33:96, 13:84, 7:18, ]
  },
  "noisy MRI" = function() {
    scan <- read_shared("mri_head_ch2")[41:120, 61:150, 110:125]
    scan + stats::rnorm(length(scan), sd = 10)
  },
  "Irish wind" = function() array(irish_wind[, 1:6570], c(12, 365, 18)),
  "Beijing air" = function() read_shared("beijing_air")[, 1:6, 8001:9440],
  "Birmingham parking" = function() read_shared("traffic_birmingham_parking"),
  "German PM10" = function() german_pm10
)

patterns <- list(
  "30% seen" = function(x) replace(x, stats::runif(length(x)) < 0.7, NA),
  "90% seen" = function(x) replace(x, stats::runif(length(x)) < 0.1, NA),
  "cross, 30% seen" = function(x) as.array(tccs_sample(x, slices = 0.3, rate = 0.3)),
  # The array's own gaps, moved to other stations and times.
  "real gaps" = function(x) {
    shifted <- lapply(dim(x), function(size) (seq_len(size) + size %/% 3) %% size + 1)
    replace(x, is.na(do.call(`[`, c(list(x), shifted))), NA)
  }
)

#' One row of the table
#' @param data,pattern Strings: names in `arrays` and in `patterns`.
score_pattern <- function(data, pattern) {
  set.seed(1)
  truth <- arrays[[data]]()
  x <- patterns[[pattern]](truth)
  fit <- suppressWarnings(tubal_complete(x))
  control <- tubal_control(holdout = 0, tolerance = 1e-3)
  tnn <- suppressWarnings(tubal_complete(x, method = "tnn", control = control))
  # Slices with no observation get no estimate or no interval, so they are not scored.
  for (mode in seq_along(dim(x))) {
    truth[slice.index(x, mode) %in% which(!apply(!is.na(x), mode, any))] <- NA
  }
  shape <- paste(dim(x), collapse = " x ")
  data.frame(data, pattern, shape, score_gaps(fit, x, truth), tnn = psnr(tnn, truth))
}

grid <- rbind(
  expand.grid(pattern = c("30% seen", "cross, 30% seen"), data = names(arrays)[1:6]),
  data.frame(pattern = "90% seen", data = "Landsat scene"),
  expand.grid(pattern = c("30% seen", "real gaps"), data = names(arrays)[7:9])
)
rows <- Map(score_pattern, as.character(grid$data), as.character(grid$pattern))
save_result("reconstruction-other", do.call(rbind, rows))
