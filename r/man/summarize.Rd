\name{summarize}
\alias{summarize}
\alias{add_rows}
\alias{merge.conjugo_summary}
\alias{read_summary}
\alias{write_summary}
\alias{print.conjugo_summary}
\alias{as.data.frame.conjugo_summary}
\title{Summaries that Merge}
\description{
\code{summarize} reduces rows to each group's state. \code{\link{fit}}, \code{\link{update}}, \code{\link{rank}} and the
other verbs take the summary in the place of the rows, with no formula and no columns named, and give the same result.
A call with no \code{family} goes to the function of the same name in \pkg{dplyr}, if that is installed.

\code{merge} combines summaries. It refuses unlike ones, and two that hold the same part. \code{add_rows} reads more
rows as the first were read, and does not look for repeats. Each gives a new summary, and leaves its arguments as they were.

\code{write_summary} and \code{read_summary} keep a summary in a Parquet file that the command line and Python read too.
They need \pkg{nanoparquet}. The file is written whole or not at all, and never over a history that has parts which the
summary lacks. It holds the columns' names but no formula; \code{\link{saveRDS}} keeps both.
}
\usage{
summarize(data, ...)
\method{merge}{conjugo_summary}(x, y, ..., decay = NULL, allow_repeats = FALSE)
add_rows(summary, data, decay = NULL)
read_summary(path)
write_summary(summary, path)
\method{print}{conjugo_summary}(x, digits = 4, n = 20, ...)
\method{as.data.frame}{conjugo_summary}(x, ...)
}
\arguments{
\item{data}{A table, as in \code{\link{fit}}.}
\item{...}{For \code{summarize}, a formula, and the options below by name. A basis that depends on the table, such as
\code{poly(x, 2)}, is refused. For \code{merge}, more summaries.}
\item{x, y, summary}{Summaries, oldest first.}
\item{decay}{A number above 0 and at most 1. All so far is multiplied by it before each later summary, or the rows, are
added.}
\item{allow_repeats}{Whether to merge summaries that hold the same part.}
\item{path}{A Parquet file.}
\item{digits, n}{How many digits and groups to print.}
}
\section{Options}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("summarize")}
}
\value{A \code{conjugo_summary}. \code{as.data.frame} gives the columns of its file.}
\examples{
odd <- seq(1, 72, 2)
first <- summarize(InsectSprays[odd, ], count ~ (1 | spray), family = "poisson")
second <- summarize(InsectSprays[-odd, ], count ~ (1 | spray), family = "poisson")
fit(merge(first, second))

add_rows(first, InsectSprays[-odd, ], decay = 0.9)
}
