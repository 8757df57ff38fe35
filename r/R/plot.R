# The report's charts. They need more than a fit keeps, so its table is read again.

plot.conjugo_fit <- function(x, charts = character(), file = tempfile(fileext = ".html"), ...) {
  if (is.null(x$data)) stop("the fit was of a stream, which cannot be read again. Give `report`.", call. = FALSE)
  options <- x$options[!names(x$options) %in% c("model", "report")]
  if (is_summary(x$data)) x$formula <- options$value <- NULL
  drawn <- do.call(run_verb, c(list(x$verb, x$data, x[["formula"]]), options, list(.charts = as.list(charts))))
  writeLines(drawn$html, file, useBytes = TRUE)
  if (interactive()) getOption("viewer", utils::browseURL)(file)
  invisible(structure(drawn$specifications, file = file))
}
