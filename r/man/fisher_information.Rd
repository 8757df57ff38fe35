\name{fisher_information}
\alias{sampling_model}
\alias{fisher_information}
\alias{information_of_statistic}
\alias{information_of_sum}
\alias{moments_under}
\alias{cramer_rao_bound}
\alias{linear_information}
\alias{perturbation}
\title{Fisher Information and Its Bounds}
\description{
The information in one value, in a function of it, and in a sum of values; the bounds that follow; and what a small
added error takes from a location's information. A function of one variable may be a formula in x as text.
}
\usage{
sampling_model(log_density = NULL, parameters = NULL, range = NULL,
               discrete = NULL, law = NULL, fixed = NULL)
fisher_information(model, theta)
information_of_statistic(model, theta, statistic)
information_of_sum(model, theta, values)
moments_under(model, statistics)
cramer_rao_bound(information, values, jacobian = NULL)
linear_information(design, covariance, theta)
perturbation(log_noise, variance, log_error = NULL)
}
\arguments{
\item{log_density, parameters}{A function of x and theta; or a formula as text, and the names of its parameters.}
\item{range, discrete}{The ends of the values' range, which does not move with theta; and whether they are whole.}
\item{law, fixed}{Or one of \code{\link{laws}()}, whose parameters that are not fixed are theta.}
\item{model}{A \code{sampling_model}.}
\item{theta}{The parameter.}
\item{statistic, statistics}{A function of a value, or a list of them.}
\item{values}{How many independent values.}
\item{information, jacobian}{That of one value; and the Jacobian of the function to estimate.}
\item{design, covariance}{The mean is the design times theta, and the covariance is a function of theta.}
\item{log_noise, variance, log_error}{The noise's log density, the error's variance, and its log density if it is not normal.}
}
\value{A matrix, or a list of the parts. \code{moments_under} gives a \code{\link{moment_model}}.}
\examples{
logistic <- sampling_model("m - x - 2 * log1p(exp(m - x))", "m")
fisher_information(logistic, 0)
information_of_statistic(logistic, 0, "x > 0")
}
