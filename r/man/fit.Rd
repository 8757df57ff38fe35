\name{fit.data.frame}
\alias{fit}
\alias{fit.data.frame}
\alias{check}
\alias{families}
\title{Learn the Prior from the Groups}
\description{
\code{fit} gives each group a shrunken estimate, and an interval that allows for the uncertainty in the prior.
\code{check} takes the same arguments and tests that fit: its coverage in so many \code{replicates} of the table, and how
well it predicts groups left out. \code{families} lists the kinds of data.
}
\usage{
\method{fit}{data.frame}(object, ...)
check(data, ...)
families()
}
\arguments{
\item{object, data}{A data frame, a list of columns, an Arrow table or stream, or a \link[=summarize]{summary}. Or a
formula, with the table next or as \code{data}.}
\item{...}{A formula, and the options below by name. Columns are named in quotes.}
}
\section{Formulas}{
\tabular{ll}{
\code{y ~ 1} \tab Each row is a group \cr
\code{cbind(hits, misses) ~ 1} \tab Successes and failures; for a family of vectors, its coordinates \cr
\code{y ~ x + f} \tab Covariates of the prior's centre, expanded as in \code{\link{lm}} \cr
\code{y ~ offset(log(years))} \tab The exposure \cr
\code{y ~ (1 | site:day)} \tab The groups
}
}
\section{Options}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("fit")}
}
\value{
\code{fit} gives a \code{conjugo_fit}, with \link[=conjugo-methods]{the usual methods}. Its \code{groups} has a row for each
group in order of first appearance, and its \code{model} is a list with the keys of a model file. What the reader must
know, such as that rows were skipped, is told in a message and kept in \code{notices}.

\code{check} gives a \code{table}, and whether it \code{passed}.
}
\examples{
cancer <- fit(cbind(ncases, ncontrols) ~ (1 | agegp), esoph, family = "binomial")
cancer

sprays <- fit(InsectSprays, family = "poisson", by = "spray", value = "count")
sprays$groups

check(InsectSprays, family = "poisson", by = "spray", value = "count", replicates = 20)
}
