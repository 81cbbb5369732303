# The text on the page that `code` draws. It must leave the graphical settings as they were.
page_text <- function(code) {
  file <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(file, compress = FALSE, useKerning = FALSE, code = {
    settings <- graphics::par(c("mar", "mfrow", "cex", "plt"))
    force(code)
    expect_equal(graphics::par(names(settings)), settings)
  })
  lines <- grep(") Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  sub("^[^(]*[(](.*)[)] Tj$", "\\1", lines)
}

test_that("each plot of a fit is drawn and labelled", {
  fit <- scene_case("cross")$fit
  expected <- list(
    completion = c("Observed", "Completed", "row", "column"), pattern = "% seen",
    intervals = c("95% intervals", "width"), convergence = "iteration",
    tuning = c("refinement", "slice means"), residuals = c("fitted", "residual")
  )
  for (type in names(expected)) {
    expect_identical(setdiff(expected[[type]], page_text(plot(fit, type))), character())
  }
  expect_true("Completed, band: green" %in% page_text(plot(fit, slices = 2:3)))
  expect_true("Observed, row: 40" %in% page_text(plot(fit, modes = c("column", "band"))))
})

test_that("patterns are drawn for plans, and for tables too large to hold", {
  set.seed(1)
  expect_true("mode 2" %in% page_text(plot(tccs_design(c(30, 40), slices = 0.3, prob = 0.5))))
  sparse <- new_observations(cbind(c(1, 9e4), c(5, 2e5), 1:2), 1:2, c(1e5, 2e5, 2))
  expect_match(page_text(plot(sparse)), "Observed: 2 entries", all = FALSE)
})

test_that("plots refuse what they cannot draw", {
  fit <- scene_case()$fit
  expect_refused(plot(fit, modes = c(1, 1)), "two modes")
  expect_refused(plot(fit, slices = 4), "slices")
  expect_refused(plot(fit, slices = 1:2, colour = TRUE), "slices")
  expect_refused(plot(drop_observations(fit), "pattern"), "no longer holds")
  plain <- tubal_complete(volcano[1:9, 1:9], method = "tnn")
  expect_refused(plot(plain, "tuning"), "Nothing was tuned")
  expect_refused(plot(plain, colour = TRUE), "three slices")
})
