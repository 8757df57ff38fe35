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
with_parameters <- function(fun, first, ...) as.call(c(list(fun, first), parameters, list(...)))
job <- switch(arguments[2],
  quasi = quote(conjugo::quasi_likelihood(x, parameters[[1]], names[1], names[2])$estimate),
  fit = quote(conjugo::fit_law(names, x)[[1]]),
  rvs = with_parameters(law$r, NROW(x)),
  logpdf = with_parameters(law$d, x, log = TRUE),
  cdf = with_parameters(law$p, x),
  ppf = with_parameters(law$q, x)
)
is_large <- NROW(x) > 1000 || NROW(parameters[[1]]) > 1000
calls <- if (is_large) 1 else 20 # R's clock takes microseconds to read, and counts in them
run <- compiler::cmpfun(as.function(list(job)))
for (turn in seq_len(as.integer(arguments[3]))) {
  result <- NULL
  if (is_large && arguments[2] != "fit") gc() # frees the last result
  start <- unclass(Sys.time())
  for (call in seq_len(calls)) result <- run()
  cat((unclass(Sys.time()) - start) / calls, "\n")
}
cat(format(mean(result), digits = 15), "\n")
