#' Check a family, and give its name
#' @param family Any object: a family, the function that makes one, or its name.
#' @noRd
family_name <- function(family) {
  links <- c(gaussian = "identity", binomial = "logit", poisson = "log")
  if (is.function(family)) family <- family()
  if (!inherits(family, "family")) {
    return(check_choice(family, names(links), arg = "family"))
  }
  name <- check_choice(family$family, names(links), arg = "family")
  if (family$link != links[[name]]) {
    abort_input("The {name} family needs the {links[[name]]} link, not {.val {family$link}}.")
  }
  name
}
