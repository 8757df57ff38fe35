\name{pearson}
\alias{pearson}
\alias{pearson_law}
\alias{adm}
\title{The Pearson System, and Adjustment for Density Maximisation}
\description{
\code{pearson} fits a Pearson law to a column, or to four moments. \code{pearson_law} gives the type and the coefficients
of the law with four moments. \code{adm} puts a Pearson law in the place of any density, from its mode and curvature after
an adjustment.
}
\usage{
pearson(data = NULL, ...)
pearson_law(mean, variance, skewness, kurtosis)
adm(log_density, family = NULL, range = NULL, location = NULL, scale = NULL)
}
\arguments{
\item{data}{A table, as in \code{\link{fit}}.}
\item{...}{The options below, by name.}
\item{mean, variance, skewness, kurtosis}{The kurtosis is 3 for the normal.}
\item{log_density}{A function, or a formula in x as text. It need not be normalised.}
\item{family}{normal, gamma, beta, inverse-gamma, beta-prime, pearson-iv or pearson. Left out, the best of them.}
\item{range}{The ends of the density's range.}
\item{location, scale}{Of the family's variable. Left out, they follow from the range.}
}
\section{Options}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("pearson")}
}
\value{\code{pearson} gives \code{groups} and a \code{model}. The others give a list, whose \code{law} and \code{parameters}
are among the \link[=conjugo-laws]{laws}.}
\examples{
pearson(data.frame(flow = as.vector(Nile)), value = "flow", quantiles = 0.99)
adm("2 * log(x) - 2 * x", range = c(0, Inf))$parameters
}
