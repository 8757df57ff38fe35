test_that("the dual structure is the Poisson's", {
  counts <- conjugate("poisson")
  expect_equal(counts$deviance(3, mu = 2), 3 * log(3 / 2) - 1)
  posterior <- counts$update(list(c(strength = 2, centre = 1.5), c(4, 3)))
  expect_equal(posterior[c("centre", "strength")], list(centre = 3, strength = 5))
  expect_equal(counts$mean_of(posterior, log), digamma(15) - log(5))
  expect_equal(counts$project(\(x) dgamma(x, 3, 2, log = TRUE))$strength, 2)
  expect_type(counts$losses(), "character")
  expect_output(print(counts), "deviance\\(x, mu\\)")
  expect_error(conjugate("poison"), "Did you mean 'poisson'")
})

test_that("a family of formulas or of functions is the built-in one", {
  rows <- data.frame(g = c(1, 1, 2), x = c(0.3, 0.9, -0.4))
  posterior <- function(family) {
    update(rows, x ~ (1 | g), family = family, precision = 4, prior = c(centre = 0, strength = 2), threads = 2)$groups
  }
  typed <- own_family(c("sinh(x)", "cosh(x)"), c("-sinh(x)", "cosh(x)"), c(-Inf, Inf))
  coded <- own_family(\(x) c(sinh(x), cosh(x)), \(x) c(-sinh(x), cosh(x)), c(-Inf, Inf))
  for (family in list(typed, coded)) {
    expect_equal(suppressMessages(posterior(family))[1:8], posterior("hyperbola")[1:8], tolerance = 1e-7)
  }
})

test_that("an error in a function comes back as it was", {
  failing <- function(x) stop(errorCondition("mine", class = "my_error"))
  expect_error(adm(failing), class = "my_error")
  expect_error(adm(\(x) "a"), "result must be a number")
})

test_that("projected scores agree with glm", {
  theirs <- glm(carb ~ wt + hp, quasipoisson, mtcars, control = list(epsilon = 1e-14))
  ours <- quasi_likelihood(mtcars$carb, mtcars[c("wt", "hp")], link = "log", variance = "poisson")
  expect_equal(ours$estimate, unname(coef(theirs)))
  expect_equal(ours$covariance, unname(vcov(theirs)), tolerance = 1e-6)
  design <- model.matrix(theirs)
  mean <- function(theta, row) exp(sum(design[row, ] * theta))
  by_hand <- solve_projected_score(moment_model(mean, mean, by_row = TRUE), mtcars$carb, c(1, 0, 0))
  expect_equal(by_hand$estimate, unname(coef(theirs)), tolerance = 1e-6)
})

test_that("information is that of the textbook", {
  gamma <- sampling_model(law = "Gamma", fixed = c(rate = 1))
  expect_equal(fisher_information(gamma, 3)[1, 1], trigamma(3))
  expect_equal(fisher_information(sampling_model(\(x, theta) dlogis(x, theta, log = TRUE)), 0)[1, 1], 1 / 3)
  projected <- projected_score(moments_under(gamma, list(identity)), 3)$information
  expect_equal(efficiency(projected, trigamma(3)), 1 / (3 * trigamma(3)), tolerance = 1e-6)
  expect_equal(cramer_rao_bound(diag(c(2, 4)), 10), diag(c(0.05, 0.025)))
  expect_equal(perturbation("-x^2 / 2", 0.25)$exact, 0.8)
})

test_that("a returned function can be called", {
  family <- closed_poisson_family(\(x) dgamma(x, 3, 2, log = TRUE), 3, c(4, 7))
  expect_equal(family$log_density(1.5), dgamma(1.5, 14, 8, log = TRUE))
  expect_equal(family$moment(2), 14 * 15 / 64)
  expect_error(unserialize(serialize(family, NULL))$moment(2), "does not outlive")
})
