#' Daily wind speeds in Ireland
#'
#' Mean wind speeds in knots at 12 weather stations, on each day from 1961 to 1978.
#'
#' @format A 12 x 6574 matrix, station by day, with no gaps.
#' @source Haslett and Raftery (1989), *Space-Time Modelling with Long-Memory Dependence: Assessing
#'   Ireland's Wind Power Resource*, by way of `wind` in the package gstat. Licence: GPL (>= 2).
#' @examples
#' rowMeans(irish_wind)
"irish_wind"

#' Daily particulate matter in rural Germany
#'
#' Daily mean PM10, in micrograms per cubic metre, at the rural background stations that reported
#' between 2005 and 2009. The gaps are real, and many last for whole years. Leap days are left out.
#'
#' @format A 53 x 365 x 5 array, station by day of the year by year, of which 23% is `NA`.
#' @source The European air quality database AirBase, compiled by Benedict Graeler as `air` in the
#'   package spacetime. Licence: GPL (>= 2).
#' @examples
#' apply(is.na(german_pm10), "year", mean)
"german_pm10"

#' A Landsat 7 scene
#'
#' Six reflective bands of the Enhanced Thematic Mapper Plus over Olinda, Brazil, as 8-bit counts.
#'
#' @format A 128 x 160 x 6 integer array, row by column by band, with no gaps.
#' @source Rows 193 to 320 and columns 161 to 320 of `L7_ETMs.tif` in the package stars, by Edzer
#'   Pebesma. Licence: Apache 2.0.
#' @examples
#' plot(as.raster(landsat[, , c("red", "green", "blue")], max = 255))
"landsat"
