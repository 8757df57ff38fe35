# A meta-analysis of 20 trials: the median milliseconds of conjugo, and of metafor's rma with blup.
set.seed(1)
trials <- data.frame(se = runif(20, 0.5, 2))
trials$effect <- rnorm(20, 0, sqrt(1 + trials$se^2))
jobs <- list(
  \() conjugo::fit(trials, family = "normal", value = "effect", se = "se"),
  \() metafor::blup(metafor::rma(yi = trials$effect, sei = trials$se))
)
seconds <- function(job) {
  start <- Sys.time()
  job()
  as.double(Sys.time() - start, units = "secs")
}
cat(1e3 * apply(replicate(200, vapply(jobs, seconds, 0)), 1, median), "\n")
