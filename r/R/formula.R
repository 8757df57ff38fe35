# A formula, as columns and options: cbind(hits, misses) ~ x + offset(log(years)) + (1 | site).

is_call_to <- function(expression, name) {
  is.call(expression) && identical(expression[[1]], as.name(name))
}

takes_trials <- function(options) {
  family <- options[["family"]]
  if (is.null(family) && is.list(options[["prior"]])) family <- options$prior[["family"]]
  known <- families()
  is.character(family) && any(startsWith(known$precision_flag[known$family == family], "trials"))
}

add_columns <- function(request, option, columns) {
  if (!is.null(request$options[[option]]) && !option %in% c("covariates", "by")) {
    stop("both the formula and an argument give `", option, "`.", call. = FALSE)
  }
  request$data[names(columns)] <- columns
  request$options[[option]] <- c(request$options[[option]], names(columns))
  request
}

matrix_columns <- function(cells, names = colnames(cells)) {
  stats::setNames(lapply(seq_len(ncol(cells)), \(j) unname(cells[, j])), names)
}

add_response <- function(request, expression, evaluate) {
  if (!is_call_to(expression, "cbind")) {
    return(add_columns(request, "value", evaluate(list(expression))))
  }
  parts <- evaluate(as.list(expression)[-1])
  if (length(parts) != 2 || !takes_trials(request$options)) {
    return(add_columns(request, "value", parts))
  }
  trials <- stats::setNames(list(parts[[1]] + parts[[2]]), paste(names(parts), collapse = " + "))
  add_columns(add_columns(request, "value", parts[1]), "trials", trials)
}

# The name of the trials in cbind(hits, trials - hits), and else NULL.
trials_named_in <- function(response) {
  misses <- if (is_call_to(response, "cbind") && length(response) == 3) response[[3]]
  if (is_call_to(misses, "-") && is.name(misses[[2]]) && identical(as.list(misses)[-(1:2)], list(response[[2]]))) {
    as.character(misses[[2]])
  }
}

add_offset <- function(request, expression, evaluate) {
  logged <- is_call_to(expression, "log") && length(expression) == 2
  add_columns(request, "exposure", evaluate(list(if (logged) expression[[2]] else call("exp", expression))))
}

add_group <- function(request, expression, evaluate) {
  is_several <- any(vapply(c("+", "*", "/"), is_call_to, TRUE, expression = expression[[3]]))
  if (!identical(expression[[2]], 1) || is_several) {
    stop("a group is written (1 | site), or (1 | site:day).", call. = FALSE)
  }
  parts <- function(x) if (is_call_to(x, ":")) c(parts(x[[2]]), parts(x[[3]])) else list(x)
  add_columns(request, "by", evaluate(parts(expression[[3]])))
}

# poly(), scale() and splines depend on the table, so the rows under a prior need the bases that its fit used.
covariate_frame <- function(request, terms) {
  prior <- request$options[["prior"]]
  kept <- attr(prior, "bases")
  if (setequal(labels(kept$terms), labels(terms))) {
    return(stats::model.frame(kept$terms, request$data, na.action = stats::na.pass, xlev = kept$levels))
  }
  frame <- stats::model.frame(terms, request$data, na.action = stats::na.pass)
  if (!is.null(prior) && !identical(attr(stats::terms(frame), "predvars"), attr(terms, "variables"))) {
    stop("the formula has a basis that depends on the table, so `prior` must be a fit of that formula. ",
      "A model file holds no bases: keep the fit with saveRDS().",
      call. = FALSE
    )
  }
  frame
}

# A term that is one column goes as it is, so that a factor keeps its levels. The rest are expanded as in lm().
add_covariates <- function(request, labels, home) {
  frame <- covariate_frame(request, stats::terms(stats::reformulate(labels, env = home)))
  terms <- stats::terms(frame)
  names <- attr(terms, "term.labels")
  variable <- match(names, rownames(attr(terms, "factors")))
  single <- vapply(variable, \(j) !is.na(j) && !is.matrix(frame[[j]]), TRUE)
  columns <- lapply(as.list(frame)[variable[single]], \(x) if (inherits(x, c("Date", "POSIXct"))) as.double(x) else x)
  if (!all(single)) {
    design <- stats::model.matrix(terms, frame, attr(request$options[["prior"]], "bases")$contrasts)
    levels <- stats::.getXlevels(terms, frame)
    request$bases <- list(terms = terms, levels = levels, contrasts = attr(design, "contrasts"))
    columns <- c(columns, matrix_columns(design[, attr(design, "assign") %in% which(!single), drop = FALSE]))
  }
  add_columns(request, "covariates", columns)
}

apply_formula <- function(request, formula) {
  terms <- stats::terms(formula, data = request$data)
  if (attr(terms, "intercept") == 0) {
    stop("the formula needs an intercept, as in cases ~ 1.", call. = FALSE)
  }
  data <- request$data <- as.list(request$data)
  evaluate <- function(expressions) {
    names(expressions) <- vapply(expressions, deparse1, "")
    lapply(expressions, eval, data, environment(formula))
  }
  if (attr(terms, "response") > 0) request <- add_response(request, formula[[2]], evaluate)
  for (offset in as.list(attr(terms, "variables"))[attr(terms, "offset") + 1]) {
    request <- add_offset(request, offset[[2]], evaluate)
  }
  labels <- attr(terms, "term.labels")
  is_group <- vapply(labels, \(label) is_call_to(str2lang(label), "|"), TRUE)
  if (sum(is_group) > 1) {
    stop("the formula may have one set of groups, as in (1 | site:day).", call. = FALSE)
  }
  if (any(is_group)) request <- add_group(request, str2lang(labels[is_group]), evaluate)
  if (all(is_group)) request else add_covariates(request, labels[!is_group], environment(formula))
}
