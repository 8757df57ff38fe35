// The verbs that take a table of groups, or of draws.
#include "cli/verbs.h"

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

void add_group_flags(CLI::App& command, DataOptions& data) {
  command.get_option("--value")->required();
  add_list(command, "--by", data.by,
           "The columns that name a group; without it, fit takes each row for one, and the rest all rows");
  command.add_option("--exposure", data.exposure, "The time, population or area of each count")->type_name("COL");
  command.add_option("--trials", data.trials, "The number of trials")->type_name("COL");
  command.add_option("--se", data.se, "Each value's standard error")->type_name("COL");
  command.add_option("--variance", data.variance, "Each value's sampling variance")->type_name("COL");
  command.add_option("--df", data.df, "Each variance's degrees of freedom")->type_name("COL|NUMBER");
  command
      .add_option("--precision", data.precision,
                  "The precision, for any family. Left out, it is 1 for counts, and else is estimated from replicates")
      ->type_name("COL|NUMBER");
}

void add_covariate_flags(CLI::App& command, DataOptions& data) {
  add_list(command, "--covariates", data.covariates,
           "Columns that describe a group and move its prior's centre; text is a factor");
  add_list(command, "--factors", data.factors, "The same, but factors even if they hold numbers");
}

void add_learning_flags(CLI::App& command, Command& shared, FitOptions& options) {
  command.option_defaults()->group("The prior");
  add_covariate_flags(command, shared.data);
  add_base(command, shared);
  command.add_option("--method", options.method, "bayes, adm, ml or reml")->type_name("NAME")->capture_default_str();
  command.add_option("--components", options.components, "How many conjugate laws the prior mixes")
      ->type_name("auto|N");
  command.add_option("--size-trend", options.size_trend, "Whether a group's size moves its prior")
      ->type_name("auto|on|off");
  command.add_option("--dispersion", options.dispersion, "Whether to rescale where replicate rows vary too much")
      ->type_name("auto|off");
  command.add_option("--spreads", options.spreads, "Whether each group has a spread of its own")
      ->type_name("auto|common|unequal");
  command.add_flag("--plain", options.plain, "Turn off each of these four that is left at auto");
  command.add_option("--seed", options.seed, "Picks the subsamples of a large table, and any random draws")
      ->type_name("N");
}

CLI::App& add_verb(CLI::App& app, const std::string& name, const std::string& description, Command& shared) {
  CLI::App& command = *app.add_subcommand(name, description);
  DataOptions& data = shared.data;
  add_files(command, shared);
  add_family(command, shared)->required();
  add_list(command, "--value", data.value,
           "The observation: a count, a number, or the columns or list column of a vector");
  command.add_option("--weight", data.weight, "The power to which a row's likelihood is raised")
      ->type_name("COL|NUMBER");
  command.add_option("--units", data.units, "degrees, radians or hours; required for angles")->type_name("UNIT");
  return command;
}

void add_estimate_flags(CLI::App& command, Command& shared) {
  add_output(command, shared);
  add_model(command, shared);
  command.add_option("--level", shared.results.level, "The probability in each interval")
      ->type_name("P")
      ->capture_default_str();
  command.add_option("--interval", shared.results.interval, "equal-tailed or highest-density")
      ->type_name("KIND")
      ->capture_default_str();
  add_list(command, "--columns", shared.results.columns, "Only these result columns, such as estimate,lower,upper");
}

void add_prior_flags(CLI::App& command, Command& shared, UpdateOptions& options) {
  command.option_defaults()->group("The prior");
  command.add_option("--prior", options.prior, "centre=M,strength=D; the law's usual parameters; or a model file")
      ->required()
      ->type_name("PRIOR");
  add_base(command, shared);
}

void prepare(UpdateOptions& options, Command& shared) {
  options.base = shared.base;
  options.results = shared.results;
  shared.data.one_group = true;
  shared.data.keep_rows = options.leave_one_out;
  shared.load_prior(options);
}

void add_fit(CLI::App& app, Command& shared) {
  const auto options = std::make_shared<FitOptions>();
  CLI::App& command =
      add_verb(app, "fit", "Learn the prior from the groups, and give each an estimate and an interval", shared);
  command.footer(kExamples);
  add_group_flags(command, shared.data);
  add_estimate_flags(command, shared);
  add_learning_flags(command, shared, *options);
  command.callback([&shared, options] {
    options->base = shared.base;
    options->results = shared.results;
    shared.data.log_marginal = !shared.model.empty();
    shared.on_summary([&](const Summary& empty) { validate(*options, empty); },
                      [&](const Summary& summary) { return shared.answer(fit(summary, *options)); });
  });
}

void add_check(CLI::App& app, Command& shared) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App& command = add_verb(
      app, "check", "Test a fit: its coverage in simulation, and how well it predicts groups left out", shared);
  command.footer("Example:\n  conjugo check sites.csv --family poisson --by site --value cases --exposure years");
  add_group_flags(command, shared.data);
  add_output(command, shared);
  command.add_option("--level", shared.results.level, "The probability in each interval")
      ->type_name("P")
      ->capture_default_str();
  command
      .add_option("--replicates", options->replicates,
                  "How many tables to simulate; the default gives about 10,000 intervals")
      ->type_name("N");
  add_learning_flags(command, shared, options->fit);
  command.callback([&shared, options] {
    options->fit.base = shared.base;
    options->fit.results = shared.results;
    shared.on_summary([&](const Summary& empty) { validate(*options, empty); },
                      [&](const Summary& summary) { return check(summary, *options); });
  });
}

void add_update(CLI::App& app, Command& shared) {
  const auto options = std::make_shared<UpdateOptions>();
  CLI::App& command = add_verb(app, "update", "Give each group its posterior under a prior that you name", shared);
  command.footer(kUpdateExamples);
  add_group_flags(command, shared.data);
  add_estimate_flags(command, shared);
  command.add_flag("--predictive", options->predictive, "Add the mean and interval of a new row");
  command
      .add_option("--next-precision", options->next_precision,
                  "The same, for a row of this precision, exposure or number of trials")
      ->type_name("NUMBER");
  command.add_flag("--leave-one-out", options->leave_one_out,
                   "One line for each row: its group without it, and how well that predicts it");
  command.add_flag("--information", options->information, "Add the information that the prior contributed");
  add_prior_flags(command, shared, *options);
  add_covariate_flags(command, shared.data);
  command.callback([&shared, options] {
    prepare(*options, shared);
    shared.on_summary([&](const Summary& empty) { validate(*options, empty); },
                      [&](const Summary& summary) { return shared.answer(update(summary, *options)); });
  });
}

void add_risk(CLI::App& app, Command& shared) {
  const auto options = std::make_shared<UpdateOptions>();
  CLI::App& command =
      add_verb(app, "risk", "Compare estimates by their posterior risk, under a prior that you name", shared);
  command.footer(
      "Example:\n  conjugo risk sites.csv --family poisson --by site --value cases --prior shape=3,rate=2 --estimate "
      "guess");
  add_group_flags(command, shared.data);
  add_list(command, "--estimate", shared.data.estimates, "Your own estimates of each group's parameter");
  add_output(command, shared);
  add_prior_flags(command, shared, *options);
  command.callback([&shared, options] {
    prepare(*options, shared);
    shared.on_summary([&](const Summary& empty) { validate_risk(*options, empty); },
                      [&](const Summary& summary) { return risk(summary, *options); });
  });
}

void add_project(CLI::App& app, Command& shared) {
  const auto density = std::make_shared<std::string>();
  CLI::App& command =
      add_verb(app, "project", "Find the conjugate prior nearest to draws of the parameter, or to a density", shared);
  command.footer(
      "Examples:\n  conjugo project draws.csv --family binomial --value p --model prior.json\n  conjugo project "
      "--family poisson --density 'exp(-2*log(x)^2)/x' --model prior.json");
  command.add_option("--density", *density, "In the place of draws: a formula in x, which need not be normalised")
      ->type_name("FORMULA")
      ->excludes("--value", "--weight");
  add_output(command, shared);
  add_model(command, shared);
  command.option_defaults()->group("The prior");
  add_base(command, shared);
  command.callback([&shared, density] {
    const ProjectOptions options{shared.base, shared.results.threads};
    shared.data.draws = true;
    if (density->empty())
      return shared.on_summary([](const Summary& /*empty*/) {},
                               [&](const Summary& draws) { return shared.answer(project(draws, options)); });
    shared.load_family();
    shared.on_rows({}, [&](const Rows& /*none*/) {
      return shared.answer(project(log_of_formula(*density), shared.data, options));
    });
  });
}

}  // namespace

void add_group_verbs(CLI::App& app, Command& shared) {
  app.footer(kExamples);
  add_fit(app, shared);
  add_check(app, shared);
  add_update(app, shared);
  add_risk(app, shared);
  add_project(app, shared);
}

}  // namespace conjugo
