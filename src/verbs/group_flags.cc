#include "verbs/group_flags.h"

namespace conjugo {

void value_flags(Verb& verb, Flag::Use family, Flag::Use value) {
  verb.reads_table = true;
  verb.family_flag(family);
  verb.flag("value", &verb.data.value, "COL",
            "The observation: a count, a number, or the columns or list column of a vector", value);
  verb.flag("weight", &verb.data.weight, "COL|NUMBER", "The power to which a row's likelihood is raised");
  verb.flag("units", &verb.data.units, "UNIT", "degrees, radians or hours; required for angles");
}

void group_flags(Verb& verb, Flag::Use use) {
  DataOptions& data = verb.data;
  verb.takes_summaries = true;
  value_flags(verb, use, use);
  verb.flag("by", &data.by, "COL",
            "The columns that name a group; without it, fit takes each row for one, and update all rows");
  verb.flag("exposure", &data.exposure, "COL", "The time, population or area of each count");
  verb.flag("trials", &data.trials, "COL", "The number of trials");
  verb.flag("se", &data.se, "COL", "Each value's standard error");
  verb.flag("variance", &data.variance, "COL", "Each value's sampling variance");
  verb.flag("df", &data.df, "COL|NUMBER", "Each variance's degrees of freedom");
  verb.flag("precision", &data.precision, "COL|NUMBER",
            "The precision, for any family. Left out, it is 1 for counts, and else is estimated from replicates");
}

void covariate_flags(Verb& verb) {
  verb.flag("covariates", &verb.data.covariates, "COL",
            "Columns that describe a group and move its prior's centre; text is a factor");
  verb.flag("factors", &verb.data.factors, "COL", "Covariates that are factors even if they hold numbers");
}

void baseline_flag(Verb& verb) {
  verb.flag("baselines", &verb.data.baselines, "COL=LEVEL",
            "The level that a factor's others are measured from; else its first in order");
}

void learning_flags(Verb& verb, FitOptions& options) {
  verb.heading("The prior");
  covariate_flags(verb);
  baseline_flag(verb);
  verb.base_flag();
  verb.flag("method", &options.method, "NAME", "bayes, adm, ml or reml", Flag::kShowsDefault);
  verb.flag("components", &options.components, "auto|N", "How many conjugate laws the prior mixes");
  verb.flag("size-trend", &options.size_trend, "auto|on|off", "Whether a group's size moves its prior");
  verb.flag("dispersion", &options.dispersion, "auto|off", "Whether to rescale where replicate rows vary too much");
  verb.flag("spreads", &options.spreads, "auto|common|unequal", "Whether each group has a spread of its own");
  verb.flag("plain", &options.plain, "", "Turn off each of the last four that is left at auto");
  verb.flag("seed", &options.seed, "N", "Picks the subsamples of a large table, and any random draws");
}

void level_flags(Verb& verb) {
  verb.threads_flag();
  verb.flag("level", &verb.results.level, "P", "The probability in each interval", Flag::kShowsDefault);
}

void estimate_flags(Verb& verb) {
  level_flags(verb);
  verb.flag("interval", &verb.results.interval, "KIND", "equal-tailed or highest-density", Flag::kShowsDefault);
  verb.flag("columns", &verb.results.columns, "COL", "Only these result columns, such as estimate,lower,upper");
  verb.flag("above", &verb.results.above, "X", "Add the probability that a group's true value is above this");
  verb.flag("below", &verb.results.below, "X", "Add the probability that it is below this");
  verb.flag("arc", &verb.results.arc, "FROM:TO", "Add the probability that its direction is in this arc");
  verb.flag("cap", &verb.results.cap, "CENTRE:RADIUS",
            "Add the probability that it is in this cap of a sphere, as in 10:45:5");
  verb.flag("fdr", &verb.results.fdr, "Q", "Flag as many groups as keeps the expected share of false flags under this");
}

void prior_flag(Verb& verb, Flag::Use use) {
  verb.flag("prior", &verb.prior, "PRIOR", "centre=M,strength=D; the law's usual parameters; or a model", use);
}

void complete(FitOptions& options, const Verb& verb) {
  options.base = verb.base;
  options.results = verb.results;
  options.results.seed = options.seed;
}

}  // namespace conjugo
