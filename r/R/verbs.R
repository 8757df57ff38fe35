# The verbs of the command line, on data frames. Each flag is a named argument.

# From a family of glm(), whose link must be the one that the conjugate prior has.
family_name <- function(family) {
  link <- switch(family$family,
    gaussian = "identity",
    binomial = "logit",
    "log"
  )
  if (family$link != link) {
    stop("the ", family$family, " family's link here is ", link, ", not ", family$link, ".", call. = FALSE)
  }
  if (family$family == "gaussian") "normal" else chartr(".", "-", tolower(family$family))
}

plain_options <- function(options) {
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    stop("after the table and the formula, each argument needs its name.", call. = FALSE)
  }
  if (is.function(options[["family"]])) options$family <- options$family()
  if (inherits(options[["family"]], "family")) options$family <- family_name(options$family)
  for (name in intersect(c("groups", "control"), names(options))) {
    if (is.object(options[[name]])) options[[name]] <- as.character(options[[name]])
  }
  if (inherits(options[["prior"]], "conjugo_fit")) options$prior <- options$prior$model
  for (name in intersect(c("prior", "treated_prior", "vague", "parameters", "baselines"), names(options))) {
    if (!is.null(names(options[[name]]))) options[[name]] <- as.list(options[[name]])
  }
  options
}

# The table and the options as the library takes them, with what was `given`, by which new rows are read alike.
rows_request <- function(verb, data, formula, options) {
  request <- list(data = data, options = options, given = list(formula = formula, options = options))
  if (!is.null(formula)) request <- apply_formula(request, formula)
  if (verb == "summarize") check_fixed_bases(request$bases)
  request <- with_baselines(spread_vectors(request), verb)
  request$source <- list(columns = if (is.list(request$data)) as.list(names(request$data)))
  request$source$select <- selector(request$data)
  request
}

run_verb <- function(verb, data = NULL, formula = NULL, ..., .charts = NULL) {
  if (inherits(data, "formula")) {
    if (inherits(formula, "formula")) stop("a table is needed. To change a formula, fit again.", call. = FALSE)
    return(run_verb(verb, formula, data, ..., .charts = .charts))
  }
  if (is.matrix(data)) data <- as.data.frame(data)
  request <- (if (is_summary(data)) summary_request else rows_request)(verb, data, formula, plain_options(list(...)))
  arguments <- list(verb = verb, options = request$options, charts = .charts, packed = TRUE)
  answer <- core("verb", c(arguments, request$source))
  if (!is.null(.charts)) {
    return(answer$charts)
  }
  for (notice in answer$notices) message("Note: ", notice)
  if (!is.null(answer[["summary"]])) {
    return(new_summary(answer[["summary"]], request$given, request$bases))
  }
  class <- if (inherits(data, "tbl_df")) c("tbl_df", "tbl", "data.frame") else "data.frame"
  table <- result_frame(answer$table, answer$labels, request$data, class)
  said <- list(account = answer$account, notices = as.character(answer$notices))
  if (!nzchar(answer$model)) {
    return(structure(c(list(table = table, passed = answer$passed), said), class = "conjugo_result"))
  }
  labels <- lapply(answer$labels, \(name) request$data[[name]])
  if (is_summary(data)) labels <- unname(as.list(table)[seq_along(data$settings$by)])
  source <- list(verb = verb, data = if (is.list(data)) data, labels = labels)
  model <- structure(parse_model(answer$model), bases = request$bases)
  structure(c(list(groups = table, model = model), said, request$given, source), class = "conjugo_fit")
}

fit.data.frame <- function(object, ...) {
  if (missing(object)) run_verb("fit", ...) else run_verb("fit", object, ...)
}

update.data.frame <- function(object, ...) {
  if (missing(object)) run_verb("update", ...) else run_verb("update", object, ...)
}

predict.data.frame <- function(object, ...) {
  (if (missing(object)) run_verb("predict", ...) else run_verb("predict", object, ...))$table
}

# New rows, read as the fit's were, under its prior.
run_under <- function(verb, fit, data, formula, options) {
  if (is_summary(data)) {
    formula <- NULL
    fit$options$value <- NULL # a matrix column has other names in the summary
  }
  kept <- fit$options[names(fit$options) %in% setdiff(names(verb_options(verb)), c("model", "report", "columns"))]
  kept[c("prior", names(options))] <- c(list(fit$model), options)
  do.call(run_verb, c(list(verb, data, formula), kept))
}

update.conjugo_fit <- function(object, data, ...) run_under("update", object, data, object$formula, list(...))

# Rows that lack the fit's value are new groups.
predict.conjugo_fit <- function(object, newdata = object$data, ...) {
  if (is_summary(newdata)) {
    return(run_under("predict", object, newdata, NULL, list(...))$table)
  }
  formula <- object$formula
  trials <- intersect(trials_named_in(formula[[2]]), names(newdata))
  if (!any(setdiff(c(object$options[["value"]], all.vars(formula[[2]])), trials) %in% names(newdata))) {
    object$options$value <- NULL
    if (length(trials) > 0) object$options$trials <- trials
    formula <- formula[-2]
  }
  run_under("predict", object, newdata, formula, list(...))$table
}

# These two stand before functions of base R and stats, so each passes on what is not its own.
rank <- function(x, ...) {
  if (missing(x)) run_verb("rank", ...) else if (is_table(x)) run_verb("rank", x, ...) else base::rank(x, ...)
}

power <- function(...) if ("prior" %in% ...names()) run_verb("power", NULL, NULL, ...) else stats::power(...)

is_table <- function(x) {
  inherits(x, c("data.frame", "list", "formula", "ArrowObject", "nanoarrow_array_stream", "conjugo_summary"))
}

compare <- function(data, ...) run_verb("compare", data, ...)
borrow <- function(data, ...) run_verb("borrow", data, ...)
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

read_model <- function(path) core("load_model", list(path = path.expand(path)))

write_model <- function(model, path) {
  core("save_model", list(model = model, path = path.expand(path)))
  invisible(model)
}
