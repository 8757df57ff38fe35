sites <- data.frame(
  site = rep(c("north", "south", "east", "west", "coast", "hill"), 2),
  cases = c(3L, 0L, 11L, 5L, 2L, 7L, 4L, 1L, 9L, 6L, 0L, 8L),
  years = c(2, 1.5, 3, 4, 0.5, 2.5, 2, 1, 3, 4, 1, 2),
  x = rep(c(0.1, -1, 1.2, 0.3, -0.6, 0.8), 2)
)
rates <- function(data = sites, ...) {
  fit(data, family = "poisson", by = "site", value = "cases", exposure = "years", ...)
}

test_that("a given prior gives the gamma posterior", {
  formula <- cases ~ offset(log(years)) + (1 | site)
  groups <- update(sites, formula, family = poisson, prior = c(shape = 3, rate = 2))$groups
  shape <- 3 + rowsum(sites$cases, sites$site, reorder = FALSE)[, 1]
  rate <- 2 + rowsum(sites$years, sites$site, reorder = FALSE)[, 1]
  expect_equal(groups$site, names(shape))
  expect_equal(groups$estimate, unname(shape / rate))
  expect_equal(groups$upper, unname(qgamma(0.975, shape, rate)))
})

test_that("a formula means what the options do", {
  expected <- rates(covariates = "x")$groups
  formula <- cases ~ x + offset(log(years)) + (1 | site)
  expect_equal(fit(formula, sites, family = "poisson")$groups, expected)
  expect_equal(fit(formula, data = sites, family = poisson())$groups, expected)
  expect_equal(fit(data = sites, formula = formula, family = "poisson")$groups, expected)
  expect_equal(fit(sites, cases ~ x + offset(log(years) + 0), by = "site", family = "poisson")$groups, expected)
  expect_equal(
    fit(cbind(ncases, ncontrols) ~ 1, esoph, family = "binomial")$groups,
    fit(transform(esoph, all = ncases + ncontrols), family = "binomial", value = "ncases", trials = "all")$groups
  )
  expect_error(fit(cases ~ 0 + x, sites, family = "poisson"), "intercept")
  expect_error(fit(cases ~ (x | site), sites, family = "poisson"), "written")
  expect_error(fit(cases ~ offset(log(years)), sites, family = "poisson", exposure = "years"), "both")
})

test_that("a formula's terms are lm's, and equal errors give its coefficients", {
  cars <- transform(mtcars, se = 1)
  formula <- mpg ~ wt * factor(am) + poly(hp, 2)
  ours <- fit(formula, cars, family = "normal", se = "se", method = "ml")
  expect_equal(fitted(ours) - ours$groups$raw, ours$groups$shrinkage * -residuals(lm(formula, cars)),
    tolerance = 1e-6, ignore_attr = TRUE
  )
  theirs <- coef(lm(formula, cars))
  expect_equal(coef(ours)[c("wt", "wt:factor(am)1")], theirs[c("wt", "wt:factor(am)1")], tolerance = 1e-6)
  expect_equal(logLik(ours), logLik(lm(formula, cars)), ignore_attr = "nall", tolerance = 1e-8)
})

test_that("a factor's baseline is its first level", {
  found <- suppressMessages(fit(breaks ~ tension, warpbreaks, family = "poisson"))
  expect_named(coef(found), names(coef(lm(breaks ~ tension, warpbreaks))), ignore.order = TRUE)
})

test_that("labels keep their type", {
  codes <- match(sites$site, unique(sites$site))
  latin <- iconv(paste0("\u00e9", codes), "UTF-8", "latin1")
  gaps <- replace(codes, codes == 2, NA)
  for (labels in list(factor(sites$site), codes, codes / 2, as.Date("2020-01-01") + codes, latin, gaps)) {
    groups <- rates(transform(sites, site = labels))$groups
    expect_identical(groups$site, unique(labels))
    expect_equal(groups$estimate, rates()$groups$estimate)
  }
})

test_that("missing numbers are skipped and reported", {
  gaps <- transform(sites, cases = replace(cases, 2, NA), years = replace(years, 5, NA))
  expect_message(found <- fit(cases ~ offset(log(years)), gaps, family = "poisson"), "Skipped 2 rows")
  expect_equal(found$groups[-1], fit(cases ~ offset(log(years)), na.omit(gaps), family = "poisson")$groups[-1])
  expect_equal(which(is.na(augment(found)$.fitted)), c(2, 5))
})

test_that("a matrix column is a vector", {
  set.seed(1)
  points <- rvonmisesfisher(12, c(0, 0, 1), 5)
  table <- data.frame(site = sites$site, v = I(points))
  columns <- data.frame(site = sites$site, v_1 = points[, 1], v_2 = points[, 2], v_3 = points[, 3])
  expected <- fit(cbind(v_1, v_2, v_3) ~ (1 | site), columns, family = "von-mises-fisher")
  expect_equal(fit(table, family = "von-mises-fisher", by = "site", value = "v")$groups, expected$groups)
  expect_equal(dim(fitted(expected)), c(6, 3))
})

test_that("an Arrow stream is a table", {
  skip_if_not_installed("nanoarrow")
  expect_equal(rates(nanoarrow::as_nanoarrow_array_stream(sites))$groups, rates()$groups)
})

test_that("bad input stops with its cause", {
  expect_error(rates(transform(sites, cases = -cases)), "row 1, column 'cases', value '-3'")
  expect_error(rates(levl = 0.9), "Did you mean 'level'")
  expect_error(rates(level = 95), "`level` must lie between")
  expect_error(rates(level = "high"), "level must be a number")
  expect_error(rates(sites[-2]), "no column 'cases'")
  expect_error(fit(sites, value = "cases"), "needs `family`")
  expect_error(fit(list(y = 1:3, e = 1:2), family = "poisson", value = "y", exposure = "e"), "has 2 rows")
})

test_that("the generics describe the fit", {
  found <- rates(covariates = "x", level = 0.9)
  expect_named(coef(found), c("(Intercept)", "x"))
  expect_equal(colnames(confint(found)), c("5 %", "95 %"))
  expect_equal(confint(found, "east", effects = "groups")[1, 2], found$groups$upper[3])
  expect_error(confint(found, level = 0.5), "Fit again")
  expect_equal(fitted(found)[["south"]], found$groups$estimate[2])
  expect_equal(augment(found)$.fitted, unname(fitted(found)[sites$site]))
  expect_equal(tidy(found, "groups")$conf.low, found$groups$lower)
  expect_equal(unlist(glance(found)[c("groups", "nobs", "hyperparameters")], use.names = FALSE), c(6, 12, 3))
  expect_output(print(found), "north")
  expect_output(print(summary(found)), "Coefficients")
})

test_that("a model survives a file and serialisation", {
  found <- rates(covariates = "x")
  path <- tempfile(fileext = ".json")
  write_model(found, path)
  expect_equal(read_model(path), found$model)
  again <- function(prior) {
    update(sites, family = "poisson", by = "site", value = "cases", exposure = "years", covariates = "x", prior = prior)
  }
  expected <- suppressMessages(again(path))$groups
  expect_equal(suppressMessages(again(unserialize(serialize(found, NULL))))$groups, expected)
  expect_equal(suppressMessages(update(found, sites))$groups, expected)
})

test_that("the other verbs answer", {
  expect_true("von-mises" %in% families()$family)
  expect_true(conformance(family = "hyperbola")$passed)
  expect_true(check(sites, cases ~ offset(log(years)), family = "poisson", replicates = 20)$passed)
  expect_equal(project(family = "poisson", density = "x^2 * exp(-2 * x)")$groups$strength, 2)
  expect_equal(pearson(moments = c(0, 1, 0, 3), quantiles = 0.9)$model$quantiles[[1]], qnorm(0.9))
  expect_equal(geometry(family = "normal", at = c(0, 2))$d, c(0, 2))
  expect_equal(law(law = "Gamma", parameters = c(shape = 3, rate = 2), at = 1:2)$cdf, pgamma(1:2, 3, 2))
  rows <- data.frame(y = c(1, 3), a = 2, b = 1)
  expect_equal(glm_identity(rows, family = "normal", value = "y", fitted = "a", other = "b")$remainder, 0)
  risks <- risk(rows, family = "normal", value = "y", precision = 1, prior = c(mean = 0, sd = 1))$table
  expect_equal(risks$risk[risks$estimator == "mode"][1], 1 / 6)
})

test_that("decisions follow from the gamma posterior", {
  given <- list(family = "poisson", by = "site", value = "cases", exposure = "years", prior = c(shape = 3, rate = 2))
  shape <- 3 + rowsum(sites$cases, sites$site, reorder = FALSE)[, 1]
  rate <- 2 + rowsum(sites$years, sites$site, reorder = FALSE)[, 1]
  next_year <- do.call(predict, c(list(sites), given, next_precision = 1, above = 2))
  expect_equal(next_year$next_upper, unname(qnbinom(0.975, shape, mu = shape / rate)))
  expect_equal(next_year$p_above, unname(pgamma(2, shape, rate, lower.tail = FALSE)))
  pair <- do.call(compare, c(list(sites), given, list(groups = factor(c("north", "west")))))$table
  expect_equal(pair$p_greater[1], pbeta(rate[[4]] / (rate[[1]] + rate[[4]]), shape[[4]], shape[[1]]), tolerance = 0.01)
  rule <- power(prior = "strength=0", family = "normal", size = 9, sd = 1, above = 0, truths = 0)
  expect_equal(rule$table$p_success, 0.05)
})

test_that("a fit predicts its own groups and new ones", {
  found <- fit(cases ~ x + offset(log(years)) + (1 | site), sites, family = "poisson")
  expect_equal(predict(found)$upper, found$groups$upper)
  new <- predict(found, data.frame(site = "new", x = c(0.5), years = 3))
  expect_equal(new$next_mean, 3 * new$estimate)
  expect_equal(sum(rank(cases ~ (1 | site), sites, family = "poisson")$groups$rank), 21)
})

test_that("new rows get the fit's bases and levels", {
  rows <- cbind(sites, id = seq_len(nrow(sites)), z = sqrt(seq_len(nrow(sites))), f = c("a", "b"), total = 100)
  for (right in c("poly(z, 2)", "scale(z)", "z * f")) {
    formula <- reformulate(right, quote(cbind(cases, total - cases)))
    found <- suppressMessages(fit(formula, rows, family = "binomial", by = "id"))
    expect_equal(predict(found, rows[2, ])$estimate, found$groups$estimate[2], tolerance = 1e-6)
    expect_equal(predict(rows[2, ], formula, prior = found)$estimate, found$groups$estimate[2], tolerance = 1e-6)
    expect_equal(update(update(found, rows[2:3, ]), rows[2, ])$groups$raw, rows$cases[2] / 100)
    new <- predict(found, rows[2, c("id", "z", "f", "total")])
    expect_equal(new$next_mean, 100 * new$estimate)
  }
  path <- tempfile(fileext = ".json")
  write_model(fit(cases ~ scale(z), rows, family = "poisson")$model, path)
  expect_error(predict(rows[1:3, ], cases ~ scale(z), prior = read_model(path)), "saveRDS")
})

test_that("durations need a unit", {
  waits <- data.frame(wait = as.difftime(c(30, 90, 45), units = "mins"))
  expect_error(fit(wait ~ 1, waits, family = "gamma", precision = 1), "holds durations")
  expect_equal(fit(as.numeric(wait, "hours") ~ 1, waits, family = "gamma", precision = 4)$groups$raw, c(0.5, 1.5, 0.75))
})

test_that("what glm and lmer would read otherwise is refused", {
  expect_error(fit(cases ~ x, sites, family = poisson("sqrt")), "log, not sqrt")
  expect_equal(fit(x ~ 1, sites, family = gaussian, precision = 1)$model$family, "normal")
  expect_error(fit(cases ~ (1 | years / x), sites, family = poisson), "a group is written")
  found <- fit(cases ~ 1, sites, family = poisson)
  expect_error(update(found, . ~ . + x), "fit again")
  expect_error(augment(found, newdata = sites[1, ]), "predict")
})

test_that("a date in a formula is a number of days", {
  rows <- cbind(sites, day = as.Date("2020-01-01") + 1:12, number = 1:12)
  slope <- function(formula) unname(coef(fit(formula, rows, family = poisson))[-1])
  expect_equal(slope(cases ~ day), slope(cases ~ number), tolerance = 1e-6)
})

test_that("what is masked still works", {
  expect_equal(rank(c(3, 1, 1), ties.method = "min"), c(3, 1, 1))
  expect_equal(power(0.5)$linkfun(4), 2)
})

test_that("plot writes the charts", {
  drawn <- plot(rates(columns = "estimate"), c("funnel", "prior"))
  expect_named(drawn, c("funnel", "prior"))
  expect_match(drawn$funnel, '"group":"north"', fixed = TRUE)
  expect_gt(file.size(attr(drawn, "file")), 5e5)
  expect_error(plot(rates(), "rose"), "no chart 'rose'")
})

test_that("every option is in the help", {
  page <- tools::Rd_db("conjugo")[["fit.Rd"]]
  expect_output(tools::Rd2txt(page, stages = "render"), "size_trend")
})

test_that("a factor whose codes have no level is an error", {
  rows <- list2DF(list(g = structure(c(1L, 7L, -3L), levels = "a", class = "factor"), y = 1:3))
  expect_error(fit(rows, family = "poisson", by = "g", value = "y"), "malformed factor")
})
