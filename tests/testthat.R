library(testthat)
library(lowtensor)

test_check("lowtensor")
