test_that("laws agree with those that R can spell", {
  x <- c(a = 0.2, b = 1, c = 7)
  expect_equal(dinversegamma(x, 3, 2), dgamma(1 / x, 3, 2) / x^2)
  expect_equal(pinversegamma(x, 3, 2, lower.tail = FALSE, log.p = TRUE), pgamma(1 / x, 3, 2, log.p = TRUE))
  expect_equal(qstudentt(log(0.01), 1:4, 0, c(1, 2), log.p = TRUE), qt(0.01, 1:4) * c(1, 2))
  expect_equal(dvonmises(x, 1, 4, log = TRUE), 4 * cos(x - 1) - log(2 * pi * besselI(4, 0)))
  expect_equal(dbetabinomial(0:5, 5, 2, 6), choose(5, 0:5) * beta(2 + 0:5, 11 - 0:5) / beta(2, 6))
  counts <- rbind(c(1, 2, 0), c(0, 0, 3))
  expect_equal(dmultinomial(counts, 3, c(0.2, 0.3, 0.5)), apply(counts, 1, dmultinom, prob = c(2, 3, 5)))
  expect_equal(ppearson(q = 1, mean = 0, variance = 1, skewness = 0, kurtosis = 3), pnorm(1))
})

test_that("they follow R's customs", {
  expect_length(dvonmises(numeric(), 0, 1), 0)
  expect_true(is.na(pvonmises(NA, 0, 1)))
  expect_equal(dim(dvonmises(diag(2), 0, 1)), c(2, 2))
  expect_error(dvonmises(0, 0, -1), "kappa is -1")
  draw <- function(seed) {
    set.seed(seed)
    rinversegamma(2000, 3, 2)
  }
  expect_identical(draw(1), draw(1))
  expect_false(identical(draw(1), draw(2)))
  expect_gt(ks.test(1 / draw(1), "pgamma", 3, 2)$p.value, 0.01)
  expect_equal(rowSums(rdirichlet(4, c(1, 2, 3))), rep(1, 4))
  expect_equal(fit_law("Normal", c(1, 3, 5, 7)), list(mean = 4, sd = sqrt(5)))
})

test_that("a long result is a vector like any other", {
  shapes <- c(1:1e5 / 100, 3)
  found <- distribution("Gamma")$q(0.975, shapes, 2)
  expect_equal(found, qgamma(0.975, shapes, 2))
  changed <- found
  changed[1] <- 0
  invisible(gc())
  expect_identical(unserialize(serialize(found, NULL))[-1], changed[-1])
  expect_gt(found[1], 0)
  expect_error(distribution("Gama"), "Did you mean 'Gamma'")
})

test_that("every law has its functions", {
  lacking <- setdiff(laws()$law, c("Normal", "Gamma", "Beta", "Poisson", "Binomial", "NegativeBinomial"))
  expect_true(all(outer(c("d", "r"), tolower(lacking), paste0) %in% getNamespaceExports("conjugo")))
})

test_that("a parameter called p is not the quantile's probability", {
  expect_equal(distribution("Binomial")$q(c(0.1, 0.9), 40, p = 0.3), qbinom(c(0.1, 0.9), 40, 0.3))
})
