# Times a verb of the R package as verbs.cc times the library, and takes its arguments.
arguments <- commandArgs(TRUE)
files <- arguments[-(1:4)]
read_column <- function(name) {
  path <- file.path(arguments[1], name)
  if (endsWith(name, ".txt")) readLines(path) else readBin(path, 0, file.size(path) / 8)
}
rows <- as.data.frame(stats::setNames(lapply(files, read_column), sub("[.]txt$", "", files)))
verb <- getExportedValue("conjugo", chartr("-", "_", arguments[2]))
given <- c(if (length(files) > 0) list(quote(rows)), jsonlite::fromJSON(arguments[3]))
for (turn in seq_len(as.integer(arguments[4]))) {
  answer <- NULL
  gc() # as system.time() does
  start <- Sys.time()
  answer <- suppressMessages(do.call(verb, given))
  cat(as.double(Sys.time() - start, units = "secs"), "\n")
}
