# The conjugate analysis of one family, a point at a time: a list of functions, as R's own family objects are.

own_family <- function(h, f, domain, base = NULL, log_a = NULL, counts = NULL, name = NULL) {
  list(h = h, f = f, domain = domain, base = base, log_a = log_a, counts = counts, name = name)
}

conjugate <- function(family, base = NULL, coordinates = NULL, log_base = NULL) {
  self <- list(family = family, base = base, coordinates = coordinates, log_base = log_base)
  core("conjugate.has_dual", list(self = self)) # so that a family that makes no sense is refused here
  signatures <- core("signatures")
  signatures <- signatures[startsWith(names(signatures), "conjugate.")]
  method <- function(name, parameters) {
    with_parameters(unlist(parameters)[-1], function(arguments) {
      result <- core(name, c(list(self = self), lapply(arguments, as_named_list)))
      if (is.list(result) && is.null(names(result))) as.character(result) else result
    })
  }
  methods <- Map(method, names(signatures), signatures)
  structure(stats::setNames(methods, sub("conjugate.", "", names(methods), fixed = TRUE)), class = "conjugo_conjugate")
}

# c(strength = 2, centre = 1) goes by its names, not its order.
as_named_list <- function(x) {
  if (is.list(x)) lapply(x, as_named_list) else if ("centre" %in% names(x)) as.list(x) else x
}

print.conjugo_conjugate <- function(x, ...) {
  cat("A family's conjugate analysis, with these functions:\n")
  cat(sprintf("  $%s(%s)\n", names(x), vapply(x, \(method) toString(names(formals(method))), "")), sep = "")
  invisible(x)
}
