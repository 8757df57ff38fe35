\name{update.data.frame}
\alias{update}
\alias{update.data.frame}
\alias{update.conjugo_fit}
\alias{risk}
\alias{project}
\title{Posteriors under a Prior that You Give}
\description{
\code{update} gives each group its posterior. On a fit, it reads new rows as that fit read its own, and takes its prior.
\code{risk} compares estimates by their posterior risk. \code{project} finds the conjugate prior nearest to draws of the
parameter, or to a density.
}
\usage{
\method{update}{data.frame}(object, ...)
\method{update}{conjugo_fit}(object, data, ...)
risk(data, ...)
project(data = NULL, ...)
}
\arguments{
\item{object, data}{A table, as in \code{\link{fit}}; or a fit, and then the new rows.}
\item{...}{A formula, and the options below by name. A \code{prior} is named numbers, such as \code{c(a = 2, b = 6)}, a fit, a
model, or the path of a model's file.}
}
\section{Options of update}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("update")}
}
\section{Options of risk}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("risk")}
}
\section{Options of project}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("project")}
}
\value{As for \code{\link{fit}}. \code{risk} gives a \code{table}.}
\examples{
trial <- data.frame(cured = 7, not = 5)
update(trial, cbind(cured, not) ~ 1, family = "binomial", prior = c(a = 2, b = 6))

first <- fit(count ~ (1 | spray), InsectSprays, family = "poisson")
update(first, data.frame(spray = "G", count = c(3, 5)))

project(family = "poisson", density = "exp(-2 * log(x)^2) / x")
}
