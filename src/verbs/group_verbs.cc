// The verbs that take a table of groups, or of draws.
#include "verbs/group_flags.h"

namespace conjugo {
namespace {

constexpr const char* kExamples = R"(Examples:
  Rates from totals, one row per group:
    conjugo fit sites.csv --family poisson --by site --value cases --exposure years
  Proportions from raw 0/1 events in several files, written to Parquet:
    conjugo fit day*.csv.gz --family binomial --by advert --value clicked -o rates.parquet
  A meta-analysis, keeping the model:
    conjugo fit trials.csv --family normal --value effect --se se --model model.json
  Mean directions, with the concentration estimated from replicates:
    conjugo fit wind.csv --family von-mises --by site,day --value bearing --units degrees
  Durations, from standard input:
    cat repairs.csv | conjugo fit - --family gamma --by machine --value hours)";

constexpr const char* kUpdateExamples = R"(Examples:
  One proportion, under a Beta(2, 6) prior:
    conjugo update trial.csv --family binomial --value cured --trials treated --prior a=2,b=6
  This month's rates, under the prior that last month's fit learned:
    conjugo update may.csv --family poisson --by site --value cases --exposure years --prior april.json
  A direction in space:
    conjugo update v.csv --family von-mises-fisher --value x,y,z --precision 4 --prior centre=0.28:0:0.96,strength=2)";

void prior_flags(Verb& verb) {
  verb.heading("The prior");
  prior_flag(verb);
  verb.base_flag();
}

void complete(UpdateOptions& options, Verb& verb) {
  options.prior = verb.prior;
  options.prior_model = verb.prior_model;
  options.base = verb.base;
  options.results = verb.results;
  verb.data.one_group = true;
  verb.data.keep_rows = options.leave_one_out;
}

// A report needs every column, so where only some are asked for the verb runs again.
template <class Options>
Answer reported(Verb& verb, Options options, const Summary& summary, Fit (*run)(const Summary&, const Options&)) {
  options.results.diagnostics = verb.wants_report && options.results.columns.empty();
  const Fit result = run(summary, options);
  options.results.diagnostics = true;
  options.results.columns.clear();
  if (verb.wants_report) verb.for_report = result.diagnostics ? result : run(summary, options);
  return verb.answer(result);
}

void define_fit(Verb& verb) {
  const auto options = verb.fit_options = std::make_shared<FitOptions>();
  verb.description = "Learn the prior from the groups, and give each an estimate and an interval";
  verb.examples = kExamples;
  verb.gives_model = verb.gives_report = true;
  group_flags(verb);
  estimate_flags(verb);
  learning_flags(verb, *options);
  verb.run = [&verb, options](Input& input) {
    complete(*options, verb);
    verb.data.log_marginal = verb.wants_model || verb.wants_report;
    return reported(verb, *options, summary_for(*options, verb, input), fit);
  };
}

void define_rank(Verb& verb) {
  define_fit(verb);
  verb.description = "Fit, and give each group its expected rank, a rank interval and its chance of the top";
  verb.examples =
      "Example:\n  conjugo rank hospitals.csv --family binomial --by hospital --value deaths --trials cases --top 3";
  verb.results.ranks = true;
  verb.heading("The results");
  verb.flag("top", &verb.results.top, "K", "p_top is the chance of being among this many largest; 1 if left out");
}

void define_check(Verb& verb) {
  const auto options = std::make_shared<CheckOptions>();
  verb.description = "Test a fit: its coverage in simulation, and how well it predicts groups left out";
  verb.examples = "Example:\n  conjugo check sites.csv --family poisson --by site --value cases --exposure years";
  group_flags(verb);
  level_flags(verb);
  verb.flag("replicates", &options->replicates, "N",
            "How many tables to simulate; the default gives about 10,000 intervals");
  learning_flags(verb, options->fit);
  verb.run = [&verb, options](Input& input) {
    complete(options->fit, verb);
    return check(summary_for(*options, verb, input), *options);
  };
}

void define_update(Verb& verb) {
  const auto options = std::make_shared<UpdateOptions>();
  verb.description = "Give each group its posterior under a prior that you name";
  verb.examples = kUpdateExamples;
  verb.gives_model = verb.gives_report = true;
  group_flags(verb);
  estimate_flags(verb);
  verb.flag("predictive", &options->predictive, "", "Add the mean and interval of a new row");
  verb.flag("next-precision", &options->next_precision, "NUMBER",
            "The same, for a row of this precision, exposure or number of trials");
  verb.flag("leave-one-out", &options->leave_one_out, "",
            "One line for each row: its group without it, and how well that predicts it");
  verb.flag("information", &options->information, "", "Add the information that the prior contributed");
  verb.flag("conflict", &verb.results.conflict, "", "Add the chance, under the prior, of data as far out");
  prior_flags(verb);
  covariate_flags(verb);
  verb.run = [&verb, options](Input& input) {
    complete(*options, verb);
    return reported(verb, *options, summary_for(*options, verb, input), update);
  };
}

void define_risk(Verb& verb) {
  verb.description = "Compare estimates by their posterior risk, under a prior that you name";
  verb.examples =
      "Example:\n  conjugo risk sites.csv --family poisson --by site --value cases --prior shape=3,rate=2 --estimate "
      "guess";
  group_flags(verb);
  verb.flag("estimate", &verb.data.estimates, "COL", "Your own estimates of each group's parameter");
  verb.threads_flag();
  prior_flags(verb);
  verb.run = [&verb](Input& input) {
    UpdateOptions options;
    complete(options, verb);
    const auto check = [&](const Summary& empty) { validate_risk(options, empty); };
    return risk(input.summarize(verb.data, check, verb.results.threads), options);
  };
}

void define_project(Verb& verb) {
  const auto density = std::make_shared<std::string>();
  verb.description = "Find the conjugate prior nearest to draws of the parameter, or to a density";
  verb.examples =
      "Examples:\n  conjugo project draws.csv --family binomial --value p --model prior.json\n  conjugo project "
      "--family poisson --density 'exp(-2*log(x)^2)/x' --model prior.json";
  verb.gives_model = true;
  value_flags(verb, Flag::kRequired, Flag::kOptional);
  verb.flag("density", density.get(), "FORMULA", "In the place of draws: a formula in x, which need not be normalised");
  verb.threads_flag();
  verb.heading("The prior");
  verb.base_flag();
  verb.run = [&verb, density](Input& input) {
    const ProjectOptions options{verb.base, verb.results.threads};
    verb.data.draws = true;
    if (density->empty())
      return verb.answer(
          project(input.summarize(verb.data, [](const Summary& /*empty*/) {}, options.threads), options));
    if (!verb.data.value.empty() || !verb.data.weight.empty())
      throw InputError("--density excludes --value and --weight, which are for draws.");
    input.rows({}, {}, options.threads);
    return verb.answer(project(log_of_formula(*density), verb.data, options));
  };
}

}  // namespace

std::span<const Verb::Entry> group_verbs() {
  static constexpr auto kVerbs = std::to_array<Verb::Entry>({{"fit", define_fit},
                                                             {"rank", define_rank},
                                                             {"check", define_check},
                                                             {"update", define_update},
                                                             {"risk", define_risk},
                                                             {"project", define_project}});
  return kVerbs;
}

}  // namespace conjugo
