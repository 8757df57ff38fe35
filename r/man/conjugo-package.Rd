\name{conjugo-package}
\alias{conjugo-package}
\alias{conjugo}
\docType{package}
\title{Shrunken Estimates and Intervals for Many Small Groups}
\description{
\code{\link{fit}} learns a conjugate prior from a table of groups, and gives each an estimate and an interval.
\code{\link{update}} takes a prior that you give, and \code{\link{check}} tests a fit.
\code{\link{summarize}} reduces rows to a summary that can be saved and merged. See also the
\link[=conjugo-methods]{methods of a fit}, the \link[=conjugo-laws]{laws}, \code{\link{conjugate}} and
\link[=conjugo-kagan]{Kagan's toolkit}.
}
\keyword{package}
