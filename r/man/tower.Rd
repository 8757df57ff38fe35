\name{tower}
\alias{closed_poisson_family}
\alias{posterior_mean}
\alias{tower}
\title{Closed Families, and Means in a Hierarchy}
\description{
\code{closed_poisson_family} is the law of a Poisson rate under any proper prior. \code{posterior_mean} averages a
function of the hyperparameters over a fit. \code{tower} gives a hyperparameter's posterior mean directly and through the
parameter, which agree in a chain.
}
\usage{
closed_poisson_family(log_prior, sample_size, sums = NULL)
posterior_mean(model, statistic)
tower(log_hyperprior, log_prior, log_likelihood, eta_range = NULL,
      theta_range = NULL)
}
\arguments{
\item{log_prior}{Of the rate. In \code{tower}, of theta and eta, and normalised.}
\item{sample_size, sums}{The size of each sample, and the sum of each one's counts.}
\item{model}{A fit, or its model.}
\item{statistic}{A function of a list with the \code{centre}, \code{strength}, \code{precision} and \code{terms}.}
\item{log_hyperprior, log_likelihood}{Functions of eta, and of theta and eta.}
\item{eta_range, theta_range}{Their ends.}
}
\value{A list, or for \code{posterior_mean} a number.}
\examples{
closed_poisson_family(function(x) dlnorm(x, 0, 0.5, log = TRUE), 3, c(4, 7))$mean
}
