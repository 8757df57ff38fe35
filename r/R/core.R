plain_value <- function(x) {
  if (!is.object(x)) x else if (inherits(x, "conjugo_fit")) x$model else if (is.data.frame(x)) as.matrix(x) else x
}

# The library, by the name of a function. A NULL argument is one left out.
core <- function(name, arguments = list()) .Call(C_call_function, name, lapply(arguments, plain_value))

# Passes on the arguments of the function that calls it.
forward <- function(name, caller = parent.frame()) {
  core(name, lapply(stats::setNames(nm = ls(caller)), get, envir = caller))
}

# The glue calls this with each function that the library returns.
as_closure <- function(pointer) {
  force(pointer)
  function(...) .Call(C_call_function, pointer, unname(list(...)))
}

# A function with these parameters, none with a default, which gives `body` the list of them.
with_parameters <- function(parameters, body, defaults = list()) {
  made <- function() NULL
  required <- rep(as.list(formals(identity)), length(parameters))
  formals(made) <- c(stats::setNames(required, parameters), defaults)
  names <- stats::setNames(nm = names(formals(made)))
  body(made) <- call("body", as.call(c(quote(list), lapply(names, as.name))))
  environment(made) <- list2env(list(body = body), parent = topenv())
  made
}

.onLoad <- function(libname, pkgname) {
  list2env(law_functions(), asNamespace(pkgname))
}
