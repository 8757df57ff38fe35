\name{projected_score}
\alias{conjugo-kagan}
\alias{moment_model}
\alias{projected_score}
\alias{solve_projected_score}
\alias{quasi_likelihood}
\alias{location_and_scale}
\alias{efficiency}
\alias{least_favourable}
\title{Projected Scores}
\description{
The projected score is the best estimating function that is linear in some statistics whose mean and covariance are
known as functions of the parameter. \code{solve_projected_score} finds its root, and \code{quasi_likelihood} and
\code{location_and_scale} are two ready-made cases. \code{least_favourable} seeks the exponential family with those
moments. The rest of Kagan's toolkit is under \code{\link{pearson}}, \code{\link{fisher_information}} and
\code{\link{tower}}.
}
\usage{
moment_model(mean, covariance, jacobian = NULL, by_row = NULL)
projected_score(model, theta, row = NULL)
solve_projected_score(model, statistics, start, estimate_dispersion = NULL,
                      most_steps = NULL)
quasi_likelihood(y, covariates, link = NULL, variance = NULL, weights = NULL,
                 offset = NULL, intercept = NULL, estimate_dispersion = NULL,
                 most_steps = NULL, threads = NULL)
location_and_scale(x, skewness = NULL, kurtosis = NULL, scale = NULL,
                   covariates = NULL, most_steps = NULL)
efficiency(projected, full)
least_favourable(model, thetas, row = NULL)
}
\arguments{
\item{mean, covariance, jacobian}{Functions of theta. Left out, the mean's Jacobian is found by differences.}
\item{by_row, row}{Whether those functions are given the observation's row too; and which.}
\item{model}{A \code{moment_model}.}
\item{theta, start, thetas}{The parameter; where to start; and two or more at which to judge.}
\item{statistics, covariates}{A row for each observation.}
\item{estimate_dispersion}{Whether the covariance is known only up to a factor.}
\item{most_steps, threads}{Limits on the work.}
\item{y, x}{The observations.}
\item{link}{identity, log, logit, probit, cloglog, inverse or sqrt.}
\item{variance}{A natural family's name, or a formula in the mean x as text.}
\item{weights, offset, intercept}{As in \code{\link{glm}}.}
\item{skewness, kurtosis, scale}{Of the errors. What is left out is estimated.}
\item{projected, full}{Information matrices.}
}
\value{A fit is a list with the \code{estimate}, its \code{standard_errors} and \code{sandwich_errors}, their matrices, and
why it came to a \code{stop}.}
\examples{
quasi_likelihood(c(1, 0, 4, 5, 11), 0:4, link = "log", variance = "poisson")$estimate
solve_projected_score(moment_model(identity, identity), c(1, 2, 6), start = 1)$estimate
}
