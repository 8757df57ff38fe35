\name{conjugate}
\alias{conjugate}
\alias{own_family}
\alias{geometry}
\alias{glm_identity}
\alias{conformance}
\title{The Conjugate Analysis of a Family, or of Your Own}
\description{
A family has the laws \eqn{a(x; \tau) \exp(-\tau h(x) \cdot (f(\mu) - f(x)))}{a(x; tau) exp(-tau h(x).(f(mu) - f(x)))}.
\code{own_family} defines one, which serves wherever a family's name does. \code{conjugate} gives a family's dual structure
and conjugate laws as functions, and printing it lists them. In those, a law or a value with its precision is a
\code{centre} and a \code{strength}; a count is a rate, and an angle is in radians.

\code{geometry} tabulates the dual structure, \code{glm_identity} splits a regression's deviance, and \code{conformance}
tries each identity of the theory.
}
\usage{
conjugate(family, base = NULL, coordinates = NULL, log_base = NULL)
own_family(h, f, domain, base = NULL, log_a = NULL, counts = NULL, name = NULL)
geometry(...)
glm_identity(data, ...)
conformance(...)
}
\arguments{
\item{family}{A name, or your own.}
\item{base}{A base measure's name, or its density.}
\item{coordinates}{The length of a point.}
\item{log_base}{Or the log of that density.}
\item{h, f}{Formulas in x as text, one more than a value has coordinates; or both are functions that give so many numbers.
Formulas are much the faster, and use every core.}
\item{domain}{The two ends; or a list of them, one for each coordinate.}
\item{log_a}{Of x and tau. Without it the precision must be given.}
\item{counts}{Whether a row holds a count.}
\item{name}{For messages and the model.}
\item{data}{A table, as in \code{\link{fit}}.}
\item{...}{The options below, by name.}
}
\section{Options of geometry}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("geometry")}
}
\section{Options of glm_identity}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("glm-identity")}
}
\section{Options of conformance}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("conformance")}
}
\value{A list of functions, a list that defines the family, or a table.}
\examples{
counts <- conjugate("poisson")
counts$update(list(c(centre = 1.5, strength = 2), c(centre = 4, strength = 3)))

mine <- own_family(c("sinh(x)", "cosh(x)"), c("-sinh(x)", "cosh(x)"), c(-Inf, Inf))
geometry(family = mine, at = c(0.7, -0.4))
}
