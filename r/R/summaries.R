# Summaries: each group's state as packed bytes, with the formula and the options by which its rows were read.

is_summary <- function(x) inherits(x, "conjugo_summary")

summary_bytes <- function(x) {
  if (!is_summary(x)) stop("a summary is needed, from summarize() or read_summary().", call. = FALSE)
  x$bytes
}

summary_info <- function(bytes) core("summary_info", list(summary = bytes))

# The options that would read more rows into the summary.
stored_options <- function(info) {
  family <- if (nzchar(info$family_definition)) parse_model(info$family_definition) else info[["family"]]
  options <- c(list(family = family), lapply(c(info["units"], info$settings), unlist))
  Filter(\(option) length(option) > 0 && !identical(option, ""), options)
}

check_fixed_bases <- function(bases) {
  if (!identical(attr(bases$terms, "predvars"), attr(bases$terms, "variables"))) {
    stop("the formula has a basis that depends on the table, so summaries of other rows would not match. ",
      "Write it out, as in x + I(x^2).",
      call. = FALSE
    )
  }
}

new_summary <- function(bytes, given = NULL, bases = NULL) {
  settings <- stored_options(summary_info(bytes))
  options <- if (is.null(given)) settings else given$options[names(given$options) != "threads"]
  parts <- list(bytes = bytes, settings = settings, formula = given$formula, options = options, bases = bases)
  structure(parts, class = "conjugo_summary")
}

summary_request <- function(verb, summary, formula, options) {
  if (!is.null(formula)) {
    stop("a summary keeps its own formula. To use fewer covariates, give `covariates`.", call. = FALSE)
  }
  if (is.character(options[["covariates"]]) && length(options$covariates) == 0) options$covariates <- ""
  given <- summary[c("formula", "options")]
  # The formula's terms would bring back the covariates that were left out.
  if (!is.null(options[["covariates"]])) given <- list(formula = NULL, options = summary$settings)
  if (is.null(given$formula)) given$options[names(options)] <- options
  others <- setdiff(names(options), names(summary$settings))
  given$options[others] <- options[others]
  if (!is.null(options[["covariates"]])) given$options <- with_kept_covariates(given$options)
  list(options = options, given = given, bases = summary$bases, source = list(summaries = list(summary$bytes)))
}

with_kept_covariates <- function(options) {
  kept <- unlist(strsplit(options$covariates, ","))
  options$baselines <- NULL
  options$factors <- if (any(options[["factors"]] %in% kept)) intersect(options$factors, kept)
  options$covariates <- if (length(kept) > 0) options$covariates
  options
}

# This stands before dplyr's function, so it passes on what is not its own.
summarize <- function(data, ...) {
  is_ours <- "family" %in% ...names() || (!missing(data) && inherits(data, c("conjugo_summary", "formula")))
  if (is_ours || !nzchar(system.file(package = "dplyr"))) {
    return(run_verb("summarize", data, ...))
  }
  theirs <- getExportedValue("dplyr", "summarize")
  if (missing(data)) theirs(...) else theirs(data, ...)
}

merge.conjugo_summary <- function(x, y, ..., decay = NULL, allow_repeats = FALSE) {
  summaries <- c(list(x), if (!missing(y)) list(y), list(...))
  answer <- core("verb", list(
    verb = "merge", options = list(decay = decay, allow_repeats = allow_repeats),
    summaries = unname(lapply(summaries, summary_bytes)), packed = TRUE
  ))
  for (notice in answer$notices) message("Note: ", notice)
  # One that was read from a file has no formula.
  merged <- Find(\(one) !is.null(one$formula), summaries, nomatch = x)
  merged$bytes <- answer[["summary"]]
  merged
}

add_rows <- function(summary, data, decay = NULL) {
  bytes <- summary_bytes(summary)
  if (is_summary(data)) stop("add_rows() takes a table. For two summaries, use merge().", call. = FALSE)
  if (is.matrix(data)) data <- as.data.frame(data)
  options <- summary$options
  if (!is.null(summary$bases)) options$prior <- structure(list(), bases = summary$bases)
  stem <- sub("_1$", "", summary$settings$value[[1]])
  if (is.null(summary$formula) && is.list(data) && NCOL(data[[stem]]) > 1) options$value <- stem
  request <- rows_request("summarize", data, summary$formula, options)
  summary$bytes <- core("summary_add", c(list(summary = bytes, decay = decay), request$source))
  summary
}

as.data.frame.conjugo_summary <- function(x, ...) {
  result_frame(core("summary_table", list(summary = x$bytes)), NULL, NULL, "data.frame")
}

print.conjugo_summary <- function(x, digits = 4, n = 20, ...) {
  info <- summary_info(x$bytes)
  counted <- function(n, noun) paste0(format(n, big.mark = ",", scientific = FALSE), " ", noun, if (n != 1) "s")
  account <- sprintf(
    "A summary of %s in %s, for the %s family.\n", counted(info[["rows"]], "row"), counted(info$groups, "group"),
    info[["family"]]
  )
  print_result(list(account = account), as.data.frame(x), digits, n)
  invisible(x)
}

# nanoparquet can crash on a damaged file, so `reader` runs in another process. It may use only its argument.
read_apart <- function(reader, path) {
  files <- tempfile(c("job", "answer"))
  on.exit(unlink(files))
  environment(reader) <- baseenv()
  # The library names the file by a descriptor of this process.
  path <- sub("^/dev/fd", sprintf("/proc/%d/fd", Sys.getpid()), path)
  saveRDS(list(reader = reader, path = path, libraries = .libPaths(), answer = files[[2]]), files[[1]])
  program <- paste(
    "job <- readRDS(commandArgs(TRUE)); .libPaths(job$libraries);",
    "saveRDS(tryCatch(job$reader(job$path), error = identity, interrupt = identity), job$answer, compress = FALSE)"
  )
  arguments <- c("--vanilla", "--default-packages=NULL", "-e", shQuote(program), shQuote(files[[1]]))
  status <- system2(file.path(R.home("bin"), "Rscript"), arguments, stdout = FALSE, stderr = FALSE, env = "R_TESTS=")
  if (status != 0) stop("its reader stopped with status ", status)
  answer <- readRDS(files[[2]])
  if (inherits(answer, "error")) stop(answer)
  # While R waits, Ctrl-C reaches only the other process.
  if (inherits(answer, "interrupt")) {
    signalCondition(answer)
    invokeRestart("abort")
  }
  answer
}

parquet_metadata <- function(path) {
  pairs <- nanoparquet::read_parquet_metadata(path)$file_meta_data$key_value_metadata[[1]]
  if ("conjugo" %in% pairs$key) `Encoding<-`(pairs$value[[match("conjugo", pairs$key)]], "UTF-8")
}

parquet_table <- function(path) {
  as.list(nanoparquet::read_parquet(path, options = nanoparquet::parquet_options(use_arrow_metadata = FALSE)))
}

parquet_bytes <- function(table, metadata) {
  has_groups <- length(parse_model(metadata)$settings$by) > 0
  counter <- if (has_groups) max(which(names(table) == "size")) - 1 else 1
  types <- ifelse(vapply(table, is.character, TRUE), "STRING", "DOUBLE")
  types[[counter]] <- "INT64"
  rows <- length(table[[1]])
  nanoparquet::write_parquet(result_frame(table, NULL, NULL, "data.frame"), ":raw:",
    schema = do.call(nanoparquet::parquet_schema, as.list(unname(types))), encoding = "PLAIN",
    metadata = c(conjugo = metadata), row_groups = as.integer(seq(1, max(rows, 1), by = 1e6)),
    options = nanoparquet::parquet_options(write_arrow_metadata = FALSE)
  )
}

# nanoparquet does not notice a full disk, and R only warns of one, so the bytes are counted.
write_whole <- function(bytes, path) {
  connection <- file(path, "wb", raw = TRUE)
  suppressWarnings(tryCatch(writeBin(bytes, connection), finally = close(connection)))
  isTRUE(file.size(path) == length(bytes))
}

# The functions through which the library reads and writes Parquet.
parquet_functions <- function(name) {
  if (!requireNamespace("nanoparquet", quietly = TRUE)) {
    stop("a summary's file needs the nanoparquet package: install.packages(\"nanoparquet\").", call. = FALSE)
  }
  columns <- NULL # kept here while the stream is read
  read <- function(path) {
    table <- read_apart(parquet_table, path)
    columns <<- Map(plain_column, table, FALSE, names(table))
    .Call(C_stream_of, columns)
  }
  write <- function(table, metadata, path) {
    if (!write_whole(parquet_bytes(table, metadata), path)) {
      stop("cannot write all of '", name, "'. Is the disk full?", call. = FALSE)
    }
  }
  damaged <- function(error) {
    stop(name, ": this Parquet file is cut off or damaged (", conditionMessage(error), ").", call. = FALSE)
  }
  guarded <- function(reader) \(path) tryCatch(reader(path), error = damaged)
  list(metadata = guarded(\(path) read_apart(parquet_metadata, path)), read = guarded(read), write = write)
}

read_summary <- function(path) {
  bytes <- core("summary_load", list(path = path.expand(path), parquet = parquet_functions(path), packed = TRUE))
  new_summary(bytes)
}

write_summary <- function(summary, path) {
  bytes <- summary_bytes(summary)
  core("summary_save", list(summary = bytes, path = path.expand(path), parquet = parquet_functions(path)))
  invisible(summary)
}
