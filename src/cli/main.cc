#include "cli/main.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <list>
#include <mutex>
#include <new>

#include "cli/command.h"
#include "core/output_file.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/duckdb.h"
#include "io/workbook.h"

namespace conjugo {
namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

void add_flag(CLI::App& command, const Flag& flag) {
  const std::string name = (flag.use == Flag::kPositional ? "" : "--") + std::string(flag.name);
  const std::string help(flag.help);
  const auto add = [&]<class T>(T* target) {
    if constexpr (std::is_same_v<T, bool>) {
      return command.add_flag(name, *target, help);
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      return command.add_option(name, *target, help)
          ->delimiter(',')
          ->allow_extra_args(false)
          ->type_name(fmt::format("{0}[,{0}]", flag.placeholder));
    } else {
      return command.add_option(name, *target, help)->type_name(std::string(flag.placeholder));
    }
  };
  CLI::Option* const option = std::visit(add, flag.target);
  option->group(std::string(flag.heading))->required(flag.use >= Flag::kRequired);
  if (flag.use == Flag::kShowsDefault) option->capture_default_str();
}

void add_file_flags(CLI::App& command, const Verb& verb, Files& files) {
  if (verb.reads_table) {
    command
        .add_option("files", files.inputs.paths,
                    "CSV, TSV, JSON Lines (plain, gzip or zstd), Parquet or Excel; - is standard input")
        ->type_name("FILE");
    const auto add = [&](std::string_view name, std::string& target, std::string_view placeholder,
                         std::string_view help) {
      add_flag(command, {name, &target, placeholder, help, Flag::kOptional, "The files"});
    };
    add("format", files.inputs.format, "NAME",
        "csv, parquet, jsonl or excel, where the name and first bytes do not tell");
    add("encoding", files.inputs.encoding, "NAME",
        "Of text that is not UTF-8 and has no byte-order mark, such as windows-1252");
    add("decimal", files.inputs.decimal, "point|comma", "The decimal mark, where the numbers do not show it");
    add("sheet", files.inputs.sheet, "NAME", "The workbook's sheet, where it has several");
  }
  command.option_defaults()->group("The results");
  command
      .add_option("-o,--output", files.output,
                  verb.gives_summary ? "The summary's .parquet file, which may be one of those read"
                                     : "Write the table to a .csv, .tsv or .parquet file")
      ->type_name("FILE");
  if (verb.gives_report)
    command.add_option("--report", files.report, "Write a report with charts, as one HTML page")->type_name("FILE");
  if (verb.gives_model) command.add_option("--model", files.model, "Write the model as JSON")->type_name("FILE");
}

int run(std::vector<std::string> arguments) {
  CLI::App app("conjugo gives each of many small groups a shrunken estimate and an interval that covers.", "conjugo");
  app.set_version_flag("--version", "conjugo " CONJUGO_VERSION);
#if 100 * CLI11_VERSION_MAJOR + CLI11_VERSION_MINOR >= 206  // which would rewrap the examples
  app.get_formatter()->enable_footer_formatting(false);
#endif
  app.require_subcommand(1);
  std::list<Verb> verbs;
  Files files;
  int status = 0;
  for (const Verb::Entry& entry : all_verbs()) {
    Verb& verb = verbs.emplace_back(entry);
    CLI::App& command = *app.add_subcommand(std::string(verb.name), std::string(verb.description));
    command.footer(std::string(verb.examples));
    for (const Flag& flag : verb.flags) add_flag(command, flag);
    add_file_flags(command, verb, files);
    command.callback(
        [&] { with_threads(std::max(verb.results.threads, 0), [&] { status = run_on_files(verb, files); }); });
  }
  app.footer(std::string(verbs.front().examples));
  if (!arguments.empty() && !arguments[0].starts_with('-')) verb_named(arguments[0]);
  try {
    std::ranges::reverse(arguments);  // as CLI11 takes them
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw InputError(fmt::format("{}. See --help.", error.what()));
  }
  return status;
}

int fail(int status, const char* message) {
  std::fprintf(stderr, "conjugo: %s\n", message);
  return status;
}

// DuckDB's threads deadlock or corrupt the heap when an allocation throws, so the command does not unwind.
[[noreturn]] void end_for_lack_of_memory() {
  static std::mutex first;
  first.lock();
  OutputFile::remove_unfinished();
  std::_Exit(fail(kFailure, "out of memory."));
}

}  // namespace

int run_command(std::vector<std::string> arguments, const std::string& duckdb, const std::string& python) {
  try {
    std::set_new_handler(end_for_lack_of_memory);
    use_duckdb(duckdb);
    use_python(python);
    OutputFile::clean_up_on_signals();
    return run(std::move(arguments));
  } catch (const InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    end_for_lack_of_memory();
  } catch (const std::exception& error) {
    return fail(kFailure, error.what());
  }
}

}  // namespace conjugo
