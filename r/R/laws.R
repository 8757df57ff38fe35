# d, p, q and r functions for each law of the library's that R lacks. They are made when the package loads.

in_stats <- c("Normal", "Gamma", "Beta", "Poisson", "Binomial", "NegativeBinomial")

# `arguments` are the points or the probabilities, and then the parameters. The result has the shape of the first.
call_law <- function(law, method, arguments) {
  first <- arguments[[1]]
  result <- .Call(C_call_law, law, method, arguments)
  keeps_shape <- !is.null(attributes(first)) && !law$is_vector[1] && length(first) == length(result)
  if (keeps_shape && !is.object(first)) attributes(result) <- attributes(first)
  result
}

functions_of_law <- function(name, about) {
  law <- list(name = name, is_vector = unlist(c(about$is_vector, about$parameters), use.names = FALSE))
  define <- function(first, defaults, body) with_parameters(c(first, names(about$parameters)), body, defaults)
  tails <- list(lower.tail = TRUE, log.p = FALSE)
  all <- list(
    d = define("x", list(log = FALSE), \(a) call_law(law, if (a$log) "law.logpdf" else "law.pdf", a)),
    p = define("q", tails, function(a) {
      call_law(law, c("law.sf", "law.cdf", "law.logsf", "law.logcdf")[1 + a$lower.tail + 2 * a$log.p], a)
    }),
    q = define(if ("p" %in% names(about$parameters)) "probability" else "p", tails, function(a) {
      if (a$log.p) a[[1]] <- exp(a[[1]])
      call_law(law, if (a$lower.tail) "law.ppf" else "law.isf", a)
    }),
    r = define("n", list(), \(a) .Call(C_call_law, law, "law.rvs", a))
  )
  kept <- if (about$is_vector) all[c("d", "r")] else all
  stats::setNames(kept, paste0(names(kept), tolower(name)))
}

law_functions <- function() {
  laws <- core("describe_laws")
  laws <- laws[!names(laws) %in% in_stats]
  do.call(c, unname(Map(functions_of_law, names(laws), laws)))
}

distribution <- function(law) {
  core("law.parameters", list(name = law)) # refuses a name that is no law's
  functions <- functions_of_law(law, core("describe_laws")[[law]])
  stats::setNames(functions, substr(names(functions), 1, 1))
}

# Not through core(), whose lapply() would double a small call's time.
fit_law <- function(law, x, ...) {
  .Call(C_call_function, "law.fit", list(name = law, x = plain_value(x), fixed = list(...)))
}

# A help page's list of the laws.
laws_rd <- function() {
  laws <- core("describe_laws")
  item <- function(name, law) {
    sprintf("\\item{\\code{d%s(x, %s)}}{%s.}", tolower(name), toString(names(law$parameters)), law$about)
  }
  paste0("\\describe{", paste(Map(item, names(laws), laws)[!names(laws) %in% in_stats], collapse = "\n"), "}")
}
