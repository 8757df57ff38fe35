#include "cli/verbs.h"

namespace conjugo {

CLI::Option* add_list(CLI::App& command, const std::string& flag, std::vector<std::string>& list,
                      const std::string& help, const std::string& item) {
  return command.add_option(flag, list, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name(item + "[," + item + "]");
}

void add_files(CLI::App& command, Command& shared) {
  command
      .add_option("files", shared.files, "CSV, TSV, Parquet or JSON Lines, plain, gzip or zstd; - is standard input")
      ->type_name("FILE");
  command.option_defaults()->group("The data");
  command.add_option("--format", shared.format, "csv, parquet or jsonl, where the name and first bytes do not tell")
      ->type_name("NAME");
}

CLI::Option* add_family(CLI::App& command, Command& shared) {
  return command
      .add_option("--family", shared.data.family,
                  "The kind of data: see `conjugo families`. Or a .json file of your own formulas")
      ->type_name("NAME");
}

void add_base(CLI::App& command, Command& shared) {
  command
      .add_option("--base", shared.base,
                  "The base measure: mean, canonical, volume, swapped, mu and others; or a density in x")
      ->type_name("NAME|FORMULA");
}

void add_output(CLI::App& command, Command& shared) {
  command.option_defaults()->group("The results");
  command.add_option("--threads", shared.results.threads, "The default is every core; the results do not depend on it")
      ->type_name("N");
  command.add_option("-o,--output", shared.output, "Write the table to a .csv, .tsv or .parquet file")
      ->type_name("FILE");
}

void add_model(CLI::App& command, Command& shared) {
  command.add_option("--model", shared.model, "Write the model as JSON")->type_name("FILE");
}

}  // namespace conjugo
