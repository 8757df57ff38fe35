# The usual generics, and broom's.

print_result <- function(x, table, digits, n) {
  cat(x$account, paste0("Note: ", x$notices, "\n", recycle0 = TRUE), "\n", sep = "")
  print(as.data.frame(table[seq_len(min(n, nrow(table))), , drop = FALSE]), digits = digits, row.names = FALSE)
  if (nrow(table) > n) cat("... and", format(nrow(table) - n, big.mark = ","), "more\n")
  invisible(x)
}

print.conjugo_fit <- function(x, digits = 4, n = 20, ...) print_result(x, x$groups, digits, n)
print.conjugo_result <- function(x, digits = 4, n = 20, ...) print_result(x, x$table, digits, n)

as.data.frame.conjugo_fit <- function(x, ...) as.data.frame(x$groups)
as.data.frame.conjugo_result <- function(x, ...) as.data.frame(x$table)

# A list of records as a data frame, with a column for each coordinate of a vector.
records_frame <- function(records) {
  do.call(rbind, lapply(records, \(record) as.data.frame(as.list(unlist(lapply(record, or_na))))))
}

or_na <- function(x) if (is.null(x)) NA else x

summary.conjugo_fit <- function(object, ...) {
  parts <- list(
    account = object$account, notices = object$notices, prior = records_frame(object$model$components),
    coefficients = tidy(object), fit = glance(object), estimates = summary(fitted(object))
  )
  structure(parts, class = "summary.conjugo_fit")
}

print.summary.conjugo_fit <- function(x, digits = 4, ...) {
  print_result(x, x$fit, digits, 1)
  titles <- c(prior = "Prior", coefficients = "Coefficients, on the link scale", estimates = "The groups' estimates")
  for (part in names(titles)[lengths(x[names(titles)]) > 0]) {
    cat("\n", titles[[part]], ":\n", sep = "")
    print(x[[part]], digits = digits)
  }
  invisible(x)
}

tidy.conjugo_fit <- function(x, effects = c("coefficients", "groups"), ...) {
  if (match.arg(effects) == "groups") {
    usual <- c(sd = "std.error", lower = "conf.low", upper = "conf.high")[names(x$groups)]
    return(stats::setNames(x$groups, ifelse(is.na(usual), names(x$groups), usual)))
  }
  part <- function(key) as.double(unlist(lapply(x$model$coefficients, \(one) lapply(one[[key]], or_na))))
  term <- function(one) {
    name <- if (is.null(one$column)) "(Intercept)" else paste0(one$column, one$level)
    if (length(one$estimate) == 1) name else paste0(name, "_", seq_along(one$estimate))
  }
  data.frame(
    term = as.character(unlist(lapply(x$model$coefficients, term))), estimate = part("estimate"),
    std.error = part("sd"), conf.low = part("lower"), conf.high = part("upper")
  )
}

glance.conjugo_fit <- function(x, ...) {
  keys <- c("family", "method", "status", "groups", "hyperparameters", nobs = "rows", logLik = "log_marginal")
  names <- ifelse(nzchar(names(keys)), names(keys), keys)
  as.data.frame(stats::setNames(lapply(keys, \(key) or_na(x$model[[key]])), names))
}

# The line of `groups` that describes each row of the table.
line_of_row <- function(x) {
  if ("row" %in% names(x$groups)) {
    return(match(seq_along(x$data[[1]]), x$groups$row))
  }
  if (length(x$labels) == 0) {
    return(rep(1L, NROW(x$data[[1]])))
  }
  text <- function(column) ifelse(is.na(column), "", trimws(column))
  code <- function(column, among) match(text(column), text(among))
  known <- x$groups[seq_along(x$labels)]
  key <- function(columns) do.call(paste, unname(Map(code, columns, known)))
  match(key(x$labels), key(known))
}

augment.conjugo_fit <- function(x, ...) {
  if (...length() > 0) stop("augment() adds to the fit's own rows. For others, use predict().", call. = FALSE)
  if (is.null(x$data) || is_summary(x$data)) {
    stop("the fit was of a stream or a summary, so it has no rows to add to.", call. = FALSE)
  }
  added <- grep("^(estimate|sd|lower|upper|radius|shrinkage)", names(x$groups))
  results <- x$groups[line_of_row(x), added[added > length(x$labels)], drop = FALSE]
  rows <- if (is.data.frame(x$data)) x$data else as.data.frame(x$data)
  rows[paste0(".", sub("^estimate", "fitted", names(results)))] <- results
  rows
}

coef.conjugo_fit <- function(object, ...) {
  coefficients <- tidy(object)
  stats::setNames(coefficients$estimate, coefficients$term)
}

group_names <- function(x) {
  if (length(x$labels) == 0) x$groups[["row"]] else do.call(paste, c(unname(x$groups[seq_along(x$labels)]), sep = ":"))
}

fitted.conjugo_fit <- function(object, ...) {
  if (!is.null(object$groups[["estimate"]])) {
    return(stats::setNames(object$groups$estimate, group_names(object)))
  }
  cells <- as.matrix(object$groups[startsWith(names(object$groups), "estimate_")])
  rownames(cells) <- group_names(object)
  cells
}

confint.conjugo_fit <- function(object, parm, level = object$model$level, effects = c("coefficients", "groups"), ...) {
  if (!isTRUE(all.equal(level, object$model$level))) {
    stop("the intervals are at the level ", object$model$level, ". Fit again with level = ", level, ".", call. = FALSE)
  }
  effects <- match.arg(effects)
  table <- tidy(object, effects)
  if (is.null(table[["conf.low"]])) stop("the groups have no `lower` and `upper`.", call. = FALSE)
  ends <- cbind(table$conf.low, table$conf.high)
  names <- if (effects == "groups") group_names(object) else table$term
  dimnames(ends) <- list(names, paste(format(50 * c(1 - level, 1 + level), trim = TRUE), "%"))
  if (missing(parm)) ends else ends[parm, , drop = FALSE]
}

logLik.conjugo_fit <- function(object, ...) {
  model <- object$model
  value <- or_na(model[[if (is.null(model$log_likelihood)) "log_marginal" else "log_likelihood"]])
  structure(as.double(value), df = or_na(model$hyperparameters), nobs = nobs(object), class = "logLik")
}

nobs.conjugo_fit <- function(object, ...) or_na(object$model[["rows"]])
