\name{borrow}
\alias{borrow}
\alias{power}
\title{Borrowing from Earlier Trials}
\description{
\code{borrow} turns earlier trials into a prior for a new one: a mixture of at most four conjugate laws, with its
effective sample size. \code{\link{update}} takes it, and with \code{conflict = TRUE} says how far new data are from it.
\code{power} gives the type I error and the power of a decision rule; with no \code{prior} it is
\code{\link[stats]{power}}.
}
\usage{
borrow(data, ...)
power(...)
}
\arguments{
\item{data}{A table, as in \code{\link{fit}}.}
\item{...}{A formula, and the options below by name.}
}
\section{Options of borrow}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("borrow")}
}
\section{Options of power}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("power")}
}
\value{\code{borrow} gives the components as \code{groups}, and a \code{model}. \code{power} gives a \code{table}.}
\examples{
history <- data.frame(events = c(9, 14, 6, 11), others = c(41, 46, 34, 34))
prior <- borrow(cbind(events, others) ~ 1, history, family = "binomial", robust = 0.2)
prior
power(prior = prior, size = 20, treated_size = 40, above = 0, effects = c(0, 0.3), truths = 0.2)
}
