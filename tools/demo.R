# Runs both jobs on the shipped data, prints the results and writes lowtensor-demo.png.
library(lowtensor)
set.seed(1)

#' Draw a plot that needs a whole page, and return its pixels
#' @param drawing Expression that plots.
as_picture <- function(drawing) {
  file <- tempfile(fileext = ".png")
  grDevices::png(file, width = 1000, height = 380, res = 110)
  force(drawing)
  grDevices::dev.off()
  png::readPNG(file)[, , 1:3]
}

cat("Tomorrow's wind in Dublin, from the last week at twelve stations\n\n")
days <- lag_tensor(irish_wind, lags = 7)
dublin <- days$y["DUB", ]
wind <- online_tucker(days$x[, , 1:3000], dublin[1:3000])
wind <- update(wind, days$x[, , -(1:3000)], dublin[-(1:3000)])
print(wind)
print(linear_forms(wind, list(Dublin = c("DUB", "1"), Belmullet = c("BEL", "1"))))

cat("\nA satellite image, from a cross of its rows and columns\n\n")
scene <- landsat[, , c("red", "green", "blue")]
filled <- tubal_complete(tccs_sample(scene, slices = 0.3, prob = 0.6))
print(filled)
cat(sprintf("PSNR: %.1f dB\n", psnr(as.array(filled), scene)))

top <- as_picture(plot(wind, modes = 2:1))
bottom <- as_picture(plot(filled))
stacked <- array(rbind(matrix(top, nrow(top)), matrix(bottom, nrow(top))), dim(top) * c(2, 1, 1))
png::writePNG(stacked, "lowtensor-demo.png")
cat("\nWrote lowtensor-demo.png\n")
