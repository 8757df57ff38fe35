\name{conjugo-laws}
\alias{conjugo-laws}
\alias{distribution}
\alias{fit_law}
\alias{law}
\alias{laws}
\alias{dinversegamma}
\alias{pinversegamma}
\alias{qinversegamma}
\alias{rinversegamma}
\alias{dinversegaussian}
\alias{pinversegaussian}
\alias{qinversegaussian}
\alias{rinversegaussian}
\alias{dvonmises}
\alias{pvonmises}
\alias{qvonmises}
\alias{rvonmises}
\alias{daxial}
\alias{paxial}
\alias{qaxial}
\alias{raxial}
\alias{dhyperbola}
\alias{phyperbola}
\alias{qhyperbola}
\alias{rhyperbola}
\alias{dharmonic}
\alias{pharmonic}
\alias{qharmonic}
\alias{rharmonic}
\alias{dstudentt}
\alias{pstudentt}
\alias{qstudentt}
\alias{rstudentt}
\alias{dbetaprime}
\alias{pbetaprime}
\alias{qbetaprime}
\alias{rbetaprime}
\alias{dinversegaussianmean}
\alias{pinversegaussianmean}
\alias{qinversegaussianmean}
\alias{rinversegaussianmean}
\alias{dtweediemean}
\alias{ptweediemean}
\alias{qtweediemean}
\alias{rtweediemean}
\alias{dhyperbolicsecantmean}
\alias{phyperbolicsecantmean}
\alias{qhyperbolicsecantmean}
\alias{rhyperbolicsecantmean}
\alias{dbetabinomial}
\alias{pbetabinomial}
\alias{qbetabinomial}
\alias{rbetabinomial}
\alias{dbetanegativebinomial}
\alias{pbetanegativebinomial}
\alias{qbetanegativebinomial}
\alias{rbetanegativebinomial}
\alias{dhyperbolicsecant}
\alias{phyperbolicsecant}
\alias{qhyperbolicsecant}
\alias{rhyperbolicsecant}
\alias{dtweedie}
\alias{ptweedie}
\alias{qtweedie}
\alias{rtweedie}
\alias{dinversegaussianpredictive}
\alias{pinversegaussianpredictive}
\alias{qinversegaussianpredictive}
\alias{rinversegaussianpredictive}
\alias{dtweediepredictive}
\alias{ptweediepredictive}
\alias{qtweediepredictive}
\alias{rtweediepredictive}
\alias{dhyperbolicsecantpredictive}
\alias{phyperbolicsecantpredictive}
\alias{qhyperbolicsecantpredictive}
\alias{rhyperbolicsecantpredictive}
\alias{dvonmisespredictive}
\alias{pvonmisespredictive}
\alias{qvonmisespredictive}
\alias{rvonmisespredictive}
\alias{daxialpredictive}
\alias{paxialpredictive}
\alias{qaxialpredictive}
\alias{raxialpredictive}
\alias{dhyperbolapredictive}
\alias{phyperbolapredictive}
\alias{qhyperbolapredictive}
\alias{rhyperbolapredictive}
\alias{dharmonicpredictive}
\alias{pharmonicpredictive}
\alias{qharmonicpredictive}
\alias{rharmonicpredictive}
\alias{ddirichlet}
\alias{rdirichlet}
\alias{dmultinomial}
\alias{rmultinomial}
\alias{ddirichletmultinomial}
\alias{rdirichletmultinomial}
\alias{dvonmisesfisher}
\alias{rvonmisesfisher}
\alias{dhyperboloid}
\alias{rhyperboloid}
\alias{dvonmisesfisherpredictive}
\alias{rvonmisesfisherpredictive}
\alias{dhyperboloidpredictive}
\alias{rhyperboloidpredictive}
\alias{dpearson}
\alias{ppearson}
\alias{qpearson}
\alias{rpearson}
\alias{dpearsoni}
\alias{ppearsoni}
\alias{qpearsoni}
\alias{rpearsoni}
\alias{dpearsonii}
\alias{ppearsonii}
\alias{qpearsonii}
\alias{rpearsonii}
\alias{dpearsoniii}
\alias{ppearsoniii}
\alias{qpearsoniii}
\alias{rpearsoniii}
\alias{dpearsoniv}
\alias{ppearsoniv}
\alias{qpearsoniv}
\alias{rpearsoniv}
\alias{dpearsonv}
\alias{ppearsonv}
\alias{qpearsonv}
\alias{rpearsonv}
\alias{dpearsonvi}
\alias{ppearsonvi}
\alias{qpearsonvi}
\alias{rpearsonvi}
\alias{dpearsonvii}
\alias{ppearsonvii}
\alias{qpearsonvii}
\alias{rpearsonvii}
\title{The Laws that R Lacks}
\description{
Each law has the usual density, tail, quantile and random functions, with \code{log}, \code{lower.tail} and \code{log.p},
and R's recycling. A law of vectors has only the first and the last, and takes a matrix with a row for each vector.
Angles are in radians. Draws follow \code{\link{set.seed}}. A parameter out of its range is an error.

\code{distribution} gives the four as a list, also for a law that R has; on long vectors they are faster than R's.
\code{fit_law} finds the likeliest parameters. \code{law} gives any law's functions and moments as a table, and \code{laws}
lists them all.
}
\usage{
dvonmises(x, mu, kappa, log = FALSE)
pvonmises(q, mu, kappa, lower.tail = TRUE, log.p = FALSE)
qvonmises(p, mu, kappa, lower.tail = TRUE, log.p = FALSE)
rvonmises(n, mu, kappa)
distribution(law)
fit_law(law, x, ...)
law(data = NULL, ...)
laws()
}
\arguments{
\item{x, q, p, n, log, lower.tail, log.p}{As in \code{\link{dnorm}}.}
\item{mu, kappa}{The law's parameters.}
\item{law}{A name from \code{laws()}.}
\item{data}{A table whose columns the options name.}
\item{...}{For \code{fit_law}, parameters that are known. For \code{law}, the options below.}
}
\section{Laws}{
\Sexpr[stage=render,results=rd]{conjugo:::laws_rd()}
}
\section{Options of law}{
\Sexpr[stage=render,results=rd]{conjugo:::options_rd("law")}
}
\value{Numbers; or a list of parameters; or a table.}
\examples{
qvonmises(c(0.025, 0.975), mu = 1, kappa = 8)
distribution("Gamma")$q(0.975, shape = 1:3, rate = 2)
dbetabinomial(0:3, trials = 3, a = 2, b = 6)
fit_law("VonMisesFisher", rvonmisesfisher(100, mu = c(0, 0, 1), kappa = 20))
}
