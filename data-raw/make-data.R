# Makes the shipped data sets. Run from the project's root, after
#   apt-get install r-cran-gstat r-cran-spacetime r-cran-stars r-cran-tiff

source_data <- new.env()
utils::data("wind", package = "gstat", envir = source_data)
utils::data("air", package = "spacetime", envir = source_data)

wind <- source_data$wind
irish_wind <- t(as.matrix(wind[setdiff(names(wind), c("year", "month", "day"))]))
dimnames(irish_wind) <- list(
  station = rownames(irish_wind),
  day = format(ISOdate(1900 + wind$year, wind$month, wind$day), "%Y-%m-%d")
)

years <- 2005:2009
day <- format(source_data$dates, "%m-%d")
kept <- format(source_data$dates, "%Y") %in% years & day != "02-29"
air <- source_data$air[, kept]
air <- air[rowSums(!is.na(air)) > 0, ]
german_pm10 <- array(
  air, c(nrow(air), 365, length(years)),
  list(station = rownames(air), day = unique(day[kept]), year = years)
)

# The reader warns of GeoTIFF tags that it does not know, and of bands that are not colours.
scene <- suppressWarnings(tiff::readTIFF(system.file("tif", "L7_ETMs.tif", package = "stars")))
landsat <- array(
  as.integer(round(255 * scene[193:320, 161:320, ])), c(128, 160, 6),
  list(row = NULL, column = NULL, band = c("blue", "green", "red", "nir", "swir1", "swir2"))
)

for (name in c("irish_wind", "german_pm10", "landsat")) {
  save(list = name, file = file.path("data", paste0(name, ".rda")), compress = "xz", version = 2)
}
