# The verbs of the command line, on data frames. Each flag is a named argument.

plain_options <- function(options) {
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    stop("after the table and the formula, each argument needs its name.", call. = FALSE)
  }
  if (is.function(options[["family"]])) options$family <- options$family()
  if (inherits(options[["family"]], "family")) options$family <- tolower(options$family$family)
  if (inherits(options[["prior"]], "conjugo_fit")) options$prior <- options$prior$model
  for (name in intersect(c("prior", "parameters"), names(options))) {
    if (!is.null(names(options[[name]]))) options[[name]] <- as.list(options[[name]])
  }
  options
}

run_verb <- function(verb, data = NULL, formula = NULL, ...) {
  if (inherits(data, "formula")) {
    return(run_verb(verb, formula, data, ...))
  }
  if (is.matrix(data)) data <- as.data.frame(data)
  request <- list(data = data, options = plain_options(list(...)))
  given <- list(formula = formula, options = request$options)
  if (!is.null(formula)) request <- apply_formula(request, formula)
  request <- spread_vectors(request)
  columns <- if (is.list(request$data)) as.list(names(request$data))
  answer <- core("verb", list(verb = verb, options = request$options, columns = columns, select = selector(request$data)))
  for (notice in answer$notices) message("Note: ", notice)
  class <- if (inherits(data, "tbl_df")) c("tbl_df", "tbl", "data.frame") else "data.frame"
  table <- result_frame(answer$table, answer$labels, request$data, class)
  said <- list(account = answer$account, notices = as.character(answer$notices))
  if (!nzchar(answer$model)) {
    return(structure(c(list(table = table, passed = answer$passed), said), class = "conjugo_result"))
  }
  source <- list(data = if (is.list(data)) data, labels = lapply(answer$labels, \(name) request$data[[name]]))
  structure(c(list(groups = table, model = parse_model(answer$model)), said, given, source), class = "conjugo_fit")
}

fit.data.frame <- function(object, ...) {
  if (missing(object)) run_verb("fit", ...) else run_verb("fit", object, ...)
}

update.data.frame <- function(object, ...) {
  if (missing(object)) run_verb("update", ...) else run_verb("update", object, ...)
}

# New rows, read as the fit's were, under its prior.
update.conjugo_fit <- function(object, data, ...) {
  options <- object$options[names(object$options) %in% setdiff(names(verb_options("update")), "model")]
  options[c("prior", ...names())] <- list(object$model, ...)
  do.call(run_verb, c(list("update", data, object$formula), options))
}

check <- function(data, ...) run_verb("check", data, ...)
risk <- function(data, ...) run_verb("risk", data, ...)
project <- function(data = NULL, ...) run_verb("project", data, ...)
pearson <- function(data = NULL, ...) run_verb("pearson", data, ...)
law <- function(data = NULL, ...) run_verb("law", data, ...)$table
glm_identity <- function(data, ...) run_verb("glm-identity", data, ...)$table
geometry <- function(...) run_verb("geometry", NULL, NULL, ...)$table
conformance <- function(...) run_verb("conformance", NULL, NULL, ...)
families <- function() run_verb("families")$table
laws <- function() run_verb("laws")$table

verb_options <- function(verb) {
  options <- core("describe_verb", list(verb = verb))
  stats::setNames(vapply(options, `[[`, "", "help"), vapply(options, `[[`, "", "name"))
}

# A help page's list of a verb's options.
options_rd <- function(verb) {
  help <- gsub("([%{}\\\\])", "\\\\\\1", verb_options(verb))
  paste0("\\describe{", paste0("\\item{\\code{", names(help), "}}{", help, "}", collapse = "\n"), "}")
}

parse_model <- function(text) core("parse_model", list(text = text))

read_model <- function(path) parse_model(paste(readLines(path, encoding = "UTF-8", warn = FALSE), collapse = "\n"))

write_model <- function(model, path) {
  core("save_model", list(model = model, path = path.expand(path)))
  invisible(model)
}
