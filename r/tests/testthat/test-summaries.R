rows <- data.frame(
  site = rep(c("north", "south", "east", "west", "coast", "h\u00fcgel"), 2),
  cases = c(3L, 0L, 11L, 5L, 2L, 7L, 4L, 1L, 9L, 6L, 0L, 8L),
  years = c(2, 1.5, 3, 4, 0.5, 2.5, 2, 1, 3, 4, 1, 2),
  x = rep(c(0.1, -1, 1.2, 0.3, -0.6, 0.8), 2),
  kind = factor(rep(c("old", "new"), 6), c("old", "new"))
)
formula <- cases ~ I(2 * x) + kind + offset(log(years)) + (1 | site)
part <- function(at, with = formula) summarize(rows[at, ], with, family = "poisson")

test_that("merged summaries and added rows give the fit of the rows", {
  expected <- fit(rows, formula, family = "poisson")
  first <- part(1:4)
  for (summary in list(merge(first, part(5:8), part(9:12)), add_rows(first, rows[5:12, ]))) {
    found <- fit(unserialize(serialize(summary, NULL)))
    expect_equal(found$groups, expected$groups, tolerance = 1e-10)
    expect_equal(coef(found), coef(expected), tolerance = 1e-10)
    expect_equal(fitted(found), fitted(expected), tolerance = 1e-10)
    expect_equal(update(found, rows[1:2, ])$groups, update(expected, rows[1:2, ])$groups)
    expect_equal(update(expected, summary)$groups, update(expected, rows)$groups)
    expect_equal(predict(found), predict(expected))
  }
  expect_equal(as.data.frame(first)$state_1, rows$cases[1:4])
  expect_output(print(first), "4 rows in 4 groups")
  expect_equal(names(plot(found, "funnel")), "funnel")
  expect_error(augment(found), "summary")
})

test_that("the other verbs take a summary, with fewer covariates or none", {
  plain <- cases ~ offset(log(years)) + (1 | site)
  summary <- part(1:12)
  none <- fit(summary, covariates = character())
  expect_equal(none$groups, fit(rows, plain, family = "poisson")$groups)
  expect_equal(update(none, rows)$groups, update(none, summary, covariates = "")$groups)
  expect_equal(rank(summary)$groups, rank(rows, formula, family = "poisson")$groups)
  prior <- c(shape = 3, rate = 2)
  expect_equal(risk(summary, prior = prior)$table, risk(rows, plain, family = "poisson", prior = prior)$table)
  expect_equal(
    update(part(1:12, plain), prior = prior)$groups, update(rows, plain, family = "poisson", prior = prior)$groups
  )
})

test_that("decay discounts what is older", {
  expected <- rows$cases[1:6] / 2 + rows$cases[7:12]
  expect_equal(as.data.frame(merge(part(1:6), part(7:12), decay = 0.5))$state_1, expected)
  expect_equal(as.data.frame(add_rows(part(1:6), rows[7:12, ], decay = 0.5))$state_1, expected)
})

test_that("a matrix column and an interaction are read alike in later rows", {
  rows$y <- cbind(rows$cases, 12:1, 3)
  first <- summarize(rows[1:6, ], family = "multinomial", value = "y", by = "site")
  expected <- fit(rows, family = "multinomial", value = "y", by = "site")
  expect_equal(fit(add_rows(first, rows[7:12, ]))$groups, expected$groups)
  crossed <- cases ~ x + x:kind + (1 | site)
  summary <- add_rows(part(1:11, crossed), droplevels(rows[12, ]))
  expect_equal(fit(summary)$groups, fit(rows, crossed, family = "poisson")$groups)
})

test_that("what would count wrongly is refused", {
  expect_error(merge(part(1:6), part(1:6)), "twice")
  expect_equal(as.data.frame(merge(part(1:6), part(1:6), allow_repeats = TRUE))$n, rep(2, 6))
  expect_error(merge(part(1:6, cases ~ (1 | site)), part(7:12, cases ~ (1 | kind))), "by")
  expect_error(merge(part(1:6), rows), "summary is needed")
  expect_error(fit(part(1:6), cases ~ 1), "own formula")
  expect_error(part(1:12, cases ~ poly(x, 2) + (1 | site)), "basis")
})

test_that("a file keeps a family of formulas", {
  skip_if_not_installed("nanoparquet")
  mine <- own_family(h = c("x", "1"), f = c("-x", "x^2 / 2"), domain = c(-Inf, Inf))
  path <- tempfile(fileext = ".parquet")
  write_summary(summarize(rows, family = mine, by = "site", value = "years", precision = 1), path)
  prior <- c(centre = 0, strength = 1)
  expected <- update(rows, family = mine, by = "site", value = "years", precision = 1, prior = prior)
  found <- update(read_summary(path), prior = prior)
  expect_equal(found$groups, expected$groups)
  expect_equal(update(found, rows)$groups, expected$groups)
})

test_that("a file keeps every bit, and a history is not overwritten", {
  skip_if_not_installed("nanoparquet")
  for (summary in list(part(1:12, cases ~ x), merge(part(1:6), part(7:12)))) {
    path <- tempfile(fileext = ".parquet")
    write_summary(summary, path)
    expect_identical(as.data.frame(read_summary(path)), as.data.frame(summary))
  }
  expect_error(write_summary(part(1:6), path), "Merge it in")
  write_summary(merge(read_summary(path), part(1:3)), path)
  expect_equal(nobs(fit(read_summary(path))), 15)
  writeBin(readBin(path, "raw", 200), path)
  expect_error(read_summary(path), "damaged|cut")
})

test_that("a file that crashes the Parquet reader is an error", {
  skip_if_not_installed("nanoparquet")
  path <- tempfile(fileext = ".parquet")
  write_summary(part(1:12), path)
  bytes <- readBin(path, "raw", file.size(path))
  # The top byte of the first label's length.
  bytes[[grepRaw("north", bytes) - 1]] <- as.raw(0x10)
  writeBin(bytes, path)
  expect_error(read_summary(path), "damaged")
})

test_that("Ctrl-C in the Parquet reader is an interrupt", {
  interrupted <- function(path) {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    Sys.sleep(5)
  }
  expect_equal(tryCatch(read_apart(interrupted, ""), interrupt = \(e) "stopped"), "stopped")
})
