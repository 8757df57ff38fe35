// The command line: flags in, exit status out.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/terminal.h"
#include "core/text.h"
#include "io/writers.h"

namespace conjugo {
namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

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

void add_list(CLI::App& command, const std::string& flag, std::vector<std::string>& list, const std::string& help) {
  command.add_option(flag, list, help)->delimiter(',')->allow_extra_args(false)->type_name("COL[,COL]");
}

void add_data_flags(CLI::App& command, DataOptions& data) {
  command.option_defaults()->group("The data");
  command.add_option("--family", data.family, "The kind of data; see `conjugo families`")
      ->required()
      ->type_name("NAME");
  add_list(command, "--value", data.value,
           "The observation: a count, a number, or the columns or list column of a vector");
  command.get_option("--value")->required();
  add_list(command, "--by", data.by,
           "The columns that name a group; without it, fit takes each row for one, and update all rows");
  command.add_option("--exposure", data.exposure, "The time, population or area of each count")->type_name("COL");
  command.add_option("--trials", data.trials, "The number of trials")->type_name("COL");
  command.add_option("--se", data.se, "Each value's standard error")->type_name("COL");
  command.add_option("--variance", data.variance, "Each value's sampling variance")->type_name("COL");
  command
      .add_option("--precision", data.precision,
                  "The precision, for any family. Left out, it is 1 for counts, and else is estimated from replicates")
      ->type_name("COL|NUMBER");
  command.add_option("--weight", data.weight, "The power to which a row's likelihood is raised")
      ->type_name("COL|NUMBER");
  command.add_option("--units", data.units, "degrees, radians or hours; required for angles")->type_name("UNIT");
}

CLI::App& add_verb(CLI::App& app, const std::string& name, const std::string& description, Command& shared) {
  CLI::App& command = *app.add_subcommand(name, description);
  command
      .add_option("files", shared.files, "CSV, TSV, Parquet or JSON Lines, plain, gzip or zstd; - is standard input")
      ->type_name("FILE");
  add_data_flags(command, shared.data);
  command.add_option("--format", shared.format, "csv, parquet or jsonl, where the name and first bytes do not tell")
      ->type_name("NAME");

  command.option_defaults()->group("The results");
  command.add_option("--level", shared.results.level, "The probability in each interval")
      ->type_name("P")
      ->capture_default_str();
  add_list(command, "--columns", shared.results.columns, "Only these result columns, such as estimate,lower,upper");
  command.add_option("--threads", shared.results.threads, "The default is every core; the results do not depend on it")
      ->type_name("N");
  command.add_option("-o,--output", shared.output, "Write the estimates to a .csv, .tsv or .parquet file")
      ->type_name("FILE");
  command.add_option("--model", shared.model, "Write the model as JSON")->type_name("FILE");
  command.option_defaults()->group("The prior");
  command.add_option("--base", shared.base, "The base measure: mean, canonical, mu, log-mu and others, by family")
      ->type_name("NAME");
  return command;
}

void add_fit(CLI::App& app, Command& shared, FitOptions& options) {
  CLI::App& command =
      add_verb(app, "fit", "Learn the prior from the groups, and give each an estimate and an interval", shared);
  command.footer(kExamples);
  command.add_option("--method", options.method, "bayes, adm, ml or reml")->type_name("NAME")->capture_default_str();
  command.add_flag("--plain", options.plain, "One conjugate prior, with no automatic extensions");
  command.add_option("--seed", options.seed, "Picks the subsample that starts the search on a large table")
      ->type_name("N");
  command.callback([&] { shared.fit(options); });
}

void add_update(CLI::App& app, Command& shared, UpdateOptions& options) {
  CLI::App& command = add_verb(app, "update", "Give each group its posterior under a prior that you name", shared);
  command.footer(kUpdateExamples);
  command.add_option("--prior", options.prior, "centre=M,strength=D; the law's usual parameters; or a model file")
      ->required()
      ->type_name("PRIOR");
  command.callback([&] { shared.update(options); });
}

void add_project(CLI::App& app, Command& shared) {
  CLI::App& command =
      add_verb(app, "project", "Find the conjugate prior nearest to draws of the parameter, as from MCMC", shared);
  for (const char* flag :
       {"--by", "--exposure", "--trials", "--se", "--variance", "--precision", "--level", "--columns"}) {
    command.remove_option(command.get_option(flag));
  }
  command.footer("Example:\n  conjugo project draws.csv --family binomial --value p --model prior.json");
  command.callback([&] { shared.project(); });
}

void list_families() {
  const Table table = families();
  if (isatty(STDOUT_FILENO) == 0) return write_csv(table, STDOUT_FILENO, ',', 1);
  write_all(STDOUT_FILENO, aligned(table, table.rows()));
}

int run(int argc, char** argv) {
  CLI::App app("conjugo gives each of many small groups a shrunken estimate and an interval that covers.", "conjugo");
  app.set_version_flag("--version", "conjugo " CONJUGO_VERSION);
  app.get_formatter()->enable_footer_formatting(false);
  app.footer(kExamples);
  app.require_subcommand(1);
  Command shared;
  FitOptions fit;
  UpdateOptions update;
  add_fit(app, shared, fit);
  add_update(app, shared, update);
  add_project(app, shared);
  app.add_subcommand("families", "List the families, and the data that each suits")
      ->footer("")
      ->callback(list_families);
  if (argc > 1 && argv[1][0] != '-') {
    std::vector<std::string> verbs;
    for (const CLI::App* verb : app.get_subcommands({})) verbs.push_back(verb->get_name());
    choose(argv[1], verbs, "there is no command");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw InputError(fmt::format("{}. See --help.", error.what()));
  }
  return 0;
}

int fail(int status, const char* message) {
  std::fprintf(stderr, "conjugo: %s\n", message);
  return status;
}

}  // namespace
}  // namespace conjugo

int main(int argc, char** argv) {
  try {
    return conjugo::run(argc, argv);
  } catch (const conjugo::InputError& error) {
    return conjugo::fail(conjugo::kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return conjugo::fail(conjugo::kFailure, "out of memory.");
  } catch (const std::exception& error) {
    return conjugo::fail(conjugo::kFailure, error.what());
  }
}
