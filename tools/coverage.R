# Unoptimised kernels would make the tests too slow.
options(covr.flags = c(CXX17FLAGS = "-O1 --coverage", LDFLAGS = "--coverage"))
coverage <- covr::package_coverage(line_exclusions = c("R/RcppExports.R", "src/RcppExports.cpp"))
lines <- covr::tally_coverage(coverage, by = "line")
lines$covered <- lines$value > 0
by_file <- sort(tapply(lines$covered, lines$filename, mean))
by_language <- tapply(lines$covered, ifelse(startsWith(lines$filename, "R/"), "R", "C++"), mean)
print(data.frame(percent = round(100 * c(utils::head(by_file, 15), by_language), 1)))
quit(status = if (all(by_language >= 0.9)) 0 else 1)
