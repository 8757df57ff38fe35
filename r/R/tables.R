# How a table's columns reach the library, and how a result becomes a data frame.

# Numbers, factors and text go as they are, and are not copied.
plain_column <- function(column, is_label, name) {
  if (!is.atomic(column) || is.complex(column) || is.raw(column) || NCOL(column) != 1) {
    stop("column '", name, "' must hold plain numbers or text.", call. = FALSE)
  }
  if (!is.object(column) || is.factor(column)) {
    column
  } else if (is_label || inherits(column, c("hms", "ITime", "times"))) {
    as.character(column)
  } else if (inherits(column, c("difftime", "Duration", "Period"))) {
    # R chooses their unit by their size, so it may differ from one table to the next.
    stop("column '", name, "' holds durations. Choose their unit, as in as.numeric(x, \"hours\").", call. = FALSE)
  } else if (is.numeric(column)) {
    as.double(column)
  } else {
    as.character(column)
  }
}

# The function that the library asks for its columns.
selector <- function(data) {
  if (is.null(data)) {
    return(NULL)
  }
  if (!is.list(data)) {
    return(function(is_label) nanoarrow::as_nanoarrow_array_stream(data))
  }
  columns <- NULL # kept here while the stream is read
  function(is_label) {
    columns <<- Map(plain_column, .subset(data, names(is_label)), is_label, names(is_label))
    .Call(C_stream_of, columns)
  }
}

# A matrix column that `value` names becomes the columns NAME_1, NAME_2 and so on.
spread_vectors <- function(request) {
  name <- request$options[["value"]]
  if (is.list(request$data) && is.character(name) && length(name) == 1 && NCOL(request$data[[name]]) > 1) {
    cells <- request$data[[name]]
    request$options$value <- paste0(name, "_", seq_len(ncol(cells)))
    request$data <- c(request$data, matrix_columns(cells, request$options$value))
  }
  request
}

# A factor's baseline is its first level that is in use, as in lm().
with_baselines <- function(request, verb) {
  covariates <- c(request$options[["covariates"]], request$options[["factors"]])
  data <- if (is.list(request$data)) request$data
  factors <- Filter(is.factor, .subset(data, intersect(covariates, names(data))))
  if (length(factors) > 0 && is.null(request$options[["baselines"]]) && "baselines" %in% names(verb_options(verb))) {
    first <- vapply(factors, \(column) levels(column)[which.max(tabulate(column, nlevels(column)) > 0)], "")
    request$options$baselines <- as.list(paste0(names(factors), "=", first))
  }
  request
}

# The first columns hold the rows, from 0, at which to take the labels.
result_frame <- function(table, labels, data, class) {
  for (j in seq_along(labels)) {
    table[[j]] <- data[[labels[[j]]]][table[[j]] + 1L]
  }
  structure(table, class = class, row.names = .set_row_names(length(table[[1]])))
}
