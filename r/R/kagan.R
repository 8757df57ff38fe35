# Kagan's toolkit. An argument that is left as NULL takes the library's default.

pearson_law <- function(mean, variance, skewness, kurtosis) forward("pearson_law")

adm <- function(log_density, family = NULL, range = NULL, location = NULL, scale = NULL) forward("adm")

moment_model <- function(mean, covariance, jacobian = NULL, by_row = NULL) {
  list(mean = mean, covariance = covariance, jacobian = jacobian, by_row = by_row, first_row = 1)
}

projected_score <- function(model, theta, row = NULL) forward("projected_score")

solve_projected_score <- function(model, statistics, start, estimate_dispersion = NULL, most_steps = NULL) {
  forward("solve_projected_score")
}

quasi_likelihood <- function(y, covariates, link = NULL, variance = NULL, weights = NULL, offset = NULL,
                             intercept = NULL, estimate_dispersion = NULL, most_steps = NULL, threads = NULL) {
  forward("quasi_likelihood")
}

location_and_scale <- function(x, skewness = NULL, kurtosis = NULL, scale = NULL, covariates = NULL,
                               most_steps = NULL) {
  forward("location_and_scale")
}

efficiency <- function(projected, full) forward("efficiency")

least_favourable <- function(model, thetas, row = NULL) forward("least_favourable")

sampling_model <- function(log_density = NULL, parameters = NULL, range = NULL, discrete = NULL, law = NULL,
                           fixed = NULL) {
  list(
    log_density = log_density, parameters = parameters, range = range, discrete = discrete, law = law,
    fixed = as.list(fixed)
  )
}

fisher_information <- function(model, theta) forward("fisher_information")

information_of_statistic <- function(model, theta, statistic) forward("information_of_statistic")

information_of_sum <- function(model, theta, values) forward("information_of_sum")

moments_under <- function(model, statistics) do.call(moment_model, forward("moments_under", environment()))

cramer_rao_bound <- function(information, values, jacobian = NULL) forward("cramer_rao_bound")

linear_information <- function(design, covariance, theta) forward("linear_information")

perturbation <- function(log_noise, variance, log_error = NULL) forward("perturbation")

closed_poisson_family <- function(log_prior, sample_size, sums = NULL) forward("closed_poisson_family")

posterior_mean <- function(model, statistic) forward("posterior_mean")

tower <- function(log_hyperprior, log_prior, log_likelihood, eta_range = NULL, theta_range = NULL) forward("tower")
