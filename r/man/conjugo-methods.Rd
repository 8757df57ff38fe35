\name{conjugo-methods}
\alias{conjugo-methods}
\alias{augment}
\alias{glance}
\alias{tidy}
\alias{augment.conjugo_fit}
\alias{coef.conjugo_fit}
\alias{confint.conjugo_fit}
\alias{fitted.conjugo_fit}
\alias{glance.conjugo_fit}
\alias{logLik.conjugo_fit}
\alias{plot.conjugo_fit}
\alias{print.conjugo_fit}
\alias{summary.conjugo_fit}
\alias{tidy.conjugo_fit}
\alias{read_model}
\alias{write_model}
\title{Methods of a Fit, and Its Model's File}
\description{
\code{coef}, \code{confint} and \code{tidy} describe the coefficients of the prior's centre, on the link scale; the last two
describe the groups if asked. \code{fitted} is each group's estimate, and \code{augment} adds it to each row of the table.
\code{logLik} is the log marginal likelihood. \code{plot} opens the report's charts in the viewer, and gives their
Vega-Lite specifications. The command line and Python read and write the same model files.
}
\usage{
\method{print}{conjugo_fit}(x, digits = 4, n = 20, ...)
\method{plot}{conjugo_fit}(x, charts = character(), file = tempfile(fileext = ".html"), ...)
\method{summary}{conjugo_fit}(object, ...)
\method{coef}{conjugo_fit}(object, ...)
\method{confint}{conjugo_fit}(object, parm, level = object$model$level,
        effects = c("coefficients", "groups"), ...)
\method{fitted}{conjugo_fit}(object, ...)
\method{logLik}{conjugo_fit}(object, ...)
\method{tidy}{conjugo_fit}(x, effects = c("coefficients", "groups"), ...)
\method{glance}{conjugo_fit}(x, ...)
\method{augment}{conjugo_fit}(x, ...)
read_model(path)
write_model(model, path)
}
\arguments{
\item{x, object}{A fit.}
\item{digits, n}{How many digits and groups to print.}
\item{charts, file}{Which of intervals, shrinkage, funnel, prior, calibration, rose and net, if not all; and the page to write.}
\item{parm}{Which intervals, by name or place.}
\item{level}{It must be that of the fit.}
\item{effects}{What to describe.}
\item{model}{A fit, or its model.}
\item{path}{A JSON file.}
\item{...}{Not used.}
}
\value{What each generic usually gives. \code{read_model} gives a list, which serves as a \code{prior}.}
\examples{
sprays <- fit(count ~ (1 | spray), InsectSprays, family = "poisson")
summary(sprays)
confint(sprays, effects = "groups")
head(augment(sprays))
}
