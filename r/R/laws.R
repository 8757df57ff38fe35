# d, p, q and r functions for each law of the library's that R lacks. They are made when the package loads.

in_stats <- c("Normal", "Gamma", "Beta", "Poisson", "Binomial", "NegativeBinomial")

# R's recycling, where the library takes one row or all of them. A vector parameter has a row for each law.
as_rows <- function(x, is_vector, rows) {
  if (!is_vector) {
    return(if (length(x) %in% c(1, rows)) as.vector(x) else rep_len(x, rows))
  }
  if (nrow(x) %in% c(1, rows)) x else x[rep_len(seq_len(nrow(x)), rows), , drop = FALSE]
}

# `first` is the points or the probabilities; or NULL, with the number of draws in `more`.
call_law <- function(name, law, method, arguments, first = NULL, more = list()) {
  parts <- c(arguments[names(law$parameters)], if (!is.null(first)) list(first))
  is_vector <- c(unlist(law$parameters), law$is_vector)[seq_along(parts)]
  parts[is_vector] <- lapply(parts[is_vector], \(x) if (is.null(dim(x))) t(x) else as.matrix(x))
  counts <- lengths(parts)
  counts[is_vector] <- vapply(parts[is_vector], nrow, 0L)
  rows <- if (is.null(first)) more$size else max(counts)
  if (min(counts, rows) == 0) {
    return(numeric())
  }
  parts <- unname(Map(as_rows, parts, is_vector, rows))
  described <- list(name = name, parameters = parts[seq_along(law$parameters)])
  result <- .Call(C_call_function, method, c(list(law = described, x = parts[[length(parts)]]), more))
  if (!law$is_vector && length(first) == rows && !is.object(first)) attributes(result) <- attributes(first)
  result
}

functions_of_law <- function(name, law) {
  define <- function(first, defaults, body) with_parameters(c(first, names(law$parameters)), body, defaults)
  tails <- list(lower.tail = TRUE, log.p = FALSE)
  all <- list(
    d = define("x", list(log = FALSE), \(a) call_law(name, law, if (a$log) "law.logpdf" else "law.pdf", a, a[[1]])),
    r = define("n", list(), function(a) {
      size <- if (length(a[[1]]) == 1) a[[1]] else length(a[[1]])
      call_law(name, law, "law.rvs", a, more = list(size = size, seed = sum(floor(stats::runif(2) * 2^26) * c(1, 2^26))))
    }),
    p = define("q", tails, function(a) {
      call_law(name, law, paste0("law.", if (a$log.p) "log", if (a$lower.tail) "cdf" else "sf"), a, a[[1]])
    }),
    q = define("p", tails, function(a) {
      call_law(name, law, if (a$lower.tail) "law.ppf" else "law.isf", a, if (a$log.p) exp(a[[1]]) else a[[1]])
    })
  )
  kept <- if (law$is_vector) all[c("d", "r")] else all
  stats::setNames(kept, paste0(names(kept), tolower(name)))
}

law_functions <- function() {
  laws <- core("describe_laws")
  laws <- laws[!names(laws) %in% in_stats]
  do.call(c, unname(Map(functions_of_law, names(laws), laws)))
}

fit_law <- function(law, x, ...) core("law.fit", list(name = law, x = x, fixed = list(...)))

# A help page's list of the laws.
laws_rd <- function() {
  laws <- core("describe_laws")
  item <- function(name, law) {
    sprintf("\\item{\\code{d%s(x, %s)}}{%s.}", tolower(name), toString(names(law$parameters)), law$about)
  }
  paste0("\\describe{", paste(Map(item, names(laws), laws)[!names(laws) %in% in_stats], collapse = "\n"), "}")
}
