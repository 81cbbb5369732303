# Runs the tests on the installed package. An argument picks test files by name.
filter <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat", filter = if (length(filter) > 0) filter, reporter = "check",
  package = "lowtensor", load_package = "installed", stop_on_failure = FALSE
))
failed <- sum(results$failed, results$error, results$warning)
skipped <- sum(results$skipped)
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(results$passed), failed, skipped))
quit(status = if (failed > 0) 1 else 0)
