# d, p, q and r functions for each law of the library's that R lacks. They are made when the package loads.

in_stats <- c("Normal", "Gamma", "Beta", "Poisson", "Binomial", "NegativeBinomial")

# R's recycling, where the library takes one row or all of them. A vector has a row of its matrix.
as_rows <- function(parts, is_vector, rows) {
  counts <- lengths(parts)
  for (j in seq_along(parts)) {
    if (is_vector[j]) {
      parts[[j]] <- if (is.null(dim(parts[[j]]))) t(parts[[j]]) else as.matrix(parts[[j]])
      counts[j] <- nrow(parts[[j]])
    } else if (!is.null(dim(parts[[j]]))) {
      dim(parts[[j]]) <- NULL
    }
  }
  if (is.null(rows)) rows <- max(counts)
  if (min(counts, rows) == 0) {
    return(NULL)
  }
  for (j in seq_along(parts)[counts != 1 & counts != rows]) {
    again <- rep_len(seq_len(counts[j]), rows)
    parts[[j]] <- if (is_vector[j]) parts[[j]][again, , drop = FALSE] else parts[[j]][again]
  }
  parts
}

# `arguments` are the points, the probabilities or the number of draws, and then the parameters.
call_law <- function(law, method, arguments, size = NULL, seed = NULL) {
  first <- arguments[[1]]
  parts <- arguments[seq_along(law$is_vector)]
  names(parts) <- NULL
  if (!is.null(size)) parts[[1]] <- 0
  parts <- as_rows(parts, law$is_vector, size)
  if (is.null(parts)) {
    return(numeric())
  }
  described <- list(name = law$name, parameters = parts[-1])
  result <- .Call(C_call_function, method, list(law = described, x = parts[[1]], size = size, seed = seed))
  keeps_shape <- is.null(size) && !law$is_vector[1] && length(first) == length(result) && !is.object(first)
  if (keeps_shape && !is.null(attributes(first))) attributes(result) <- attributes(first)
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
    q = define("p", tails, function(a) {
      if (a$log.p) a[[1]] <- exp(a[[1]])
      call_law(law, if (a$lower.tail) "law.ppf" else "law.isf", a)
    }),
    r = define("n", list(), function(a) {
      size <- if (length(a[[1]]) == 1) a[[1]] else length(a[[1]])
      call_law(law, "law.rvs", a, size, sum(floor(runif(2) * 2^26) * c(1, 2^26)))
    })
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

fit_law <- function(law, x, ...) core("law.fit", list(name = law, x = x, fixed = list(...)))

# A help page's list of the laws.
laws_rd <- function() {
  laws <- core("describe_laws")
  item <- function(name, law) {
    sprintf("\\item{\\code{d%s(x, %s)}}{%s.}", tolower(name), toString(names(law$parameters)), law$about)
  }
  paste0("\\describe{", paste(Map(item, names(laws), laws)[!names(laws) %in% in_stats], collapse = "\n"), "}")
}
