// The command line: flags in, exit status out.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/fit_command.h"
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

void add_list(CLI::App& command, const std::string& flag, std::vector<std::string>& list, const std::string& help) {
  command.add_option(flag, list, help)->delimiter(',')->allow_extra_args(false)->type_name("COL[,COL]");
}

void add_data_flags(CLI::App& command, DataOptions& data) {
  command.option_defaults()->group("The data");
  command.add_option("--family", data.family, "The kind of data; see `conjugo families`")
      ->required()
      ->type_name("NAME");
  add_list(command, "--value", data.value, "The observation: the count, for a family of counts");
  command.get_option("--value")->required();
  add_list(command, "--by", data.by, "The columns that name a group; without it, each row is one");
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

void add_fit(CLI::App& app, FitCommand& fit) {
  CLI::App& command =
      *app.add_subcommand("fit", "Learn the prior from the groups, and give each an estimate and an interval");
  command.footer(kExamples);
  command.add_option("files", fit.files, "CSV, TSV, Parquet or JSON Lines, plain, gzip or zstd; - is standard input")
      ->type_name("FILE");
  add_data_flags(command, fit.data);
  command.add_option("--format", fit.format, "csv, parquet or jsonl, where the name and first bytes do not tell")
      ->type_name("NAME");

  FitOptions& options = fit.options;
  command.option_defaults()->group("The fit")->always_capture_default();
  command.add_option("--method", options.method, "bayes, adm, ml or reml")->type_name("NAME");
  command.add_option("--level", options.level, "The probability in each interval")->type_name("P");
  command.add_flag("--plain", options.plain, "One conjugate prior, with no automatic extensions");
  command.add_option("--threads", options.threads, "0 is every core; the results do not depend on it")->type_name("N");
  command.add_option("--seed", options.seed, "Picks the subsample that starts the search on a large table")
      ->type_name("N");

  command.option_defaults()->group("The results")->always_capture_default(false);
  add_list(command, "--columns", options.columns, "Only these of n, size, raw, estimate, sd, lower, upper, shrinkage");
  command.add_option("-o,--output", fit.output, "Write the estimates to a .csv, .tsv or .parquet file")
      ->type_name("FILE");
  command.add_option("--model", fit.model, "Write the model as JSON")->type_name("FILE");
  command.callback([&fit] {
    if (fit.files.empty() && isatty(STDIN_FILENO) != 0) throw InputError("name a file to read, or pipe a table in.");
    if (fit.files.empty()) fit.files = {"-"};
    fit.run();
  });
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
  FitCommand fit;
  add_fit(app, fit);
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
