\name{compare}
\alias{rank}
\alias{compare}
\alias{predict}
\alias{predict.conjugo_fit}
\alias{predict.data.frame}
\title{Ranks, Comparisons and Predictions}
\description{
Each comes from the full posterior, with the uncertainty of the prior in it. \code{rank} is \code{\link{fit}} with each
group's expected rank, its interval, and the chance of being among the \code{top} largest; on anything but a table it is
\code{\link[base]{rank}}. \code{compare} sets groups against a control, and gives each one's chance of being best.
\code{predict} gives the law of each group's next row, and draws of its true value. Rows with no value are new groups.
}
\usage{
rank(x, ...)
compare(data, ...)
\method{predict}{conjugo_fit}(object, newdata = object$data, ...)
\method{predict}{data.frame}(object, ...)
}
\arguments{
\item{x, data, newdata}{A table, as in \code{\link{fit}}.}
\item{object}{A fit; or a table, with a \code{prior} among the options.}
\item{...}{A formula, and the options below by name.}
}
\section{Options of compare}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("compare")}
}
\section{Options of predict}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("predict")}
}
\value{\code{rank} gives a fit, \code{compare} a result with a \code{table}, and \code{predict} a data frame.}
\examples{
rank(count ~ (1 | spray), InsectSprays, family = "poisson", top = 2)
compare(count ~ (1 | spray), InsectSprays, family = "poisson", control = "A", lowest_is_best = TRUE)

sprays <- fit(count ~ (1 | spray), InsectSprays, family = "poisson")
predict(sprays, draws = 1)
predict(sprays, data.frame(spray = "new"))
}
