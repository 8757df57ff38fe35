# Times the R package as laws.cc times the library, and takes its arguments.
arguments <- commandArgs(TRUE)
read_array <- function(name) {
  parts <- strsplit(name, ":")[[1]]
  cells <- readBin(parts[1], 0, file.size(parts[1]) / 8)
  if (parts[2] == "1") cells else matrix(cells, ncol = as.integer(parts[2]), byrow = TRUE)
}
x <- read_array(arguments[4])
parameters <- lapply(arguments[-(1:4)], read_array)
names <- strsplit(arguments[1], ":")[[1]]
law <- if (length(names) == 1) conjugo::distribution(names)
job <- switch(arguments[2],
  quasi = \() conjugo::quasi_likelihood(x, parameters[[1]], names[1], names[2])$estimate,
  fit = \() conjugo::fit_law(names, x)[[1]],
  rvs = \() do.call(law$r, c(NROW(x), parameters)),
  logpdf = \() do.call(law$d, c(list(x), parameters, log = TRUE)),
  cdf = \() do.call(law$p, c(list(x), parameters)),
  ppf = \() do.call(law$q, c(list(x), parameters))
)
for (turn in seq_len(as.integer(arguments[3]))) {
  result <- NULL
  if (NROW(x) > 1000 || NROW(parameters[[1]]) > 1000) gc() # as system.time() does
  start <- unclass(Sys.time())
  result <- job()
  cat(unclass(Sys.time()) - start, "\n")
}
cat(format(mean(result), digits = 15), "\n")
