# The quality of default tubal_complete(x) on the fixed cases beside its peers, and the coverage of
# its 90% prediction intervals.
source("bench/common.R")
source("bench/gap-common.R")

peers <- utils::read.csv(file.path(dirname(shared_data("")), "peers.csv"))

#' One case's row of the table
#' @param case,pattern Strings, as for `completion_case()`.
score_case <- function(case, pattern) {
  problem <- completion_case(case, pattern)
  fit <- tubal_complete(problem$x)
  rivals <- peers[peers$case == case & peers$pattern == pattern & peers$method != "prototype", ]
  others <- rivals[rivals$method != "tctv", ]
  data.frame(
    case, pattern,
    shape = paste(dim(problem$x), collapse = " x "),
    score_gaps(fit, problem$x, problem$truth),
    tctv = rivals$psnr[rivals$method == "tctv"],
    itcurtc = rivals$psnr[match("itcurtc", rivals$method)],
    best_other = max(others$psnr)
  )
}

grid <- expand.grid(
  case = names(completion_cases), pattern = c("cross", "scattered"), stringsAsFactors = FALSE
)
save_result("reconstruction", do.call(rbind, Map(score_case, grid$case, grid$pattern)))
