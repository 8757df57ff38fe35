# Times the R package as in_memory.cc times the library, and takes its arguments. It always starts from the rows.
arguments <- commandArgs(TRUE)
flags <- sub("=.*", "", arguments[-(1:4)])
read_column <- function(flag) {
  path <- file.path(arguments[1], flag)
  readBin(path, 0, file.size(path) / 8)
}
rows <- as.data.frame(sapply(flags, read_column, simplify = FALSE))
options <- c(
  sapply(flags, identity, simplify = FALSE),
  list(family = arguments[2], columns = c("estimate", "lower", "upper")),
  if (arguments[2] == "von-mises") list(units = "radians"),
  if (arguments[3] != "default") list(method = arguments[3], plain = TRUE)
)
for (turn in 0:as.integer(arguments[4])) {
  fit <- NULL
  gc() # as system.time() does
  start <- Sys.time()
  fit <- suppressMessages(do.call(conjugo::fit, c(list(quote(rows)), options)))
  if (turn > 0) cat(as.double(Sys.time() - start, units = "secs"), "\n") # the first loads the package
}
cat(mean(fit$groups$estimate), "\n")
