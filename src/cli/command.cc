#include "cli/command.h"

#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <thread>

#include "cli/terminal.h"
#include "core/text.h"
#include "io/output_file.h"
#include "io/reader.h"
#include "io/writers.h"

namespace conjugo {
namespace {

constexpr std::size_t kRowsShown = 120;

// With no extension, as for /dev/stdout, the format is CSV.
std::string format_of(const std::string& output) {
  std::string extension = std::filesystem::path(output).extension();
  if (extension.empty()) return ".csv";
  if (extension == ".csv" || extension == ".tsv" || extension == ".parquet") return extension;
  throw InputError(fmt::format("cannot write {}: estimates go to a .csv, .tsv or .parquet file.", quote(output)));
}

void show(const Fit& result) {
  fmt::print(stderr, "{}\n", result.account);
  write_all(STDOUT_FILENO, aligned(result.groups, kRowsShown));
  if (result.groups.rows() > kRowsShown) {
    fmt::print(stderr, "... and {}. Write them all with -o FILE.\n",
               count_of(static_cast<std::int64_t>(result.groups.rows() - kRowsShown), "more group"));
  }
}

}  // namespace

void Command::fit(FitOptions options) {
  options.base = base;
  options.results = results;
  data.log_marginal = !model.empty();
  run(
      {}, [&](const Summary& empty) { validate(options, empty); },
      [&](const Summary& summary) { return conjugo::fit(summary, options); });
}

void Command::update(UpdateOptions options) {
  options.base = base;
  options.results = results;
  data.one_group = true;
  std::vector<std::string> keep;
  if (const std::ifstream file(options.prior); file) {
    options.prior_model = (std::ostringstream() << file.rdbuf()).str();
    keep.push_back(std::exchange(options.prior, ""));
  }
  run(
      keep, [&](const Summary& empty) { validate(options, empty); },
      [&](const Summary& summary) { return conjugo::update(summary, options); });
}

void Command::project() {
  data.draws = true;
  run(
      {}, [](const Summary& /*empty*/) {},
      [&](const Summary& draws) { return conjugo::project(draws, {base, results.threads}); });
}

// Whatever can be refused without the rows is refused before they are read.
void Command::run(std::vector<std::string> keep, const Check& check, const Verb& verb) {
  if (files.empty() && isatty(STDIN_FILENO) != 0) throw InputError("name a file to read, or pipe a table in.");
  if (files.empty()) files = {"-"};
  const std::string output_format = format_of(output);
  results.threads = std::min(results.threads, static_cast<int>(std::thread::hardware_concurrency()));
  keep.insert(keep.end(), files.begin(), files.end());
  std::optional<OutputFile> estimates_file;
  std::optional<OutputFile> model_file;
  if (!output.empty() && output != "-") {
    estimates_file.emplace(output, keep);
    keep.push_back(output);
  }
  if (!model.empty()) model_file.emplace(model, keep);

  Progress progress;
  const auto on_rows = [&](std::int64_t rows) { progress.tick("Read " + count_of(rows, "row")); };
  const Fit result = [&] {
    const Summary summary =
        summarize_files(files, format, data, check, {.threads = results.threads, .progress = on_rows});
    progress.stage("Estimating");
    return verb(summary);
  }();

  if (model_file) write_all(model_file->file().number(), result.model.to_json());
  if (estimates_file) {
    progress.stage("Writing " + count_of(result.model.groups, "group"));
    if (output_format == ".parquet") {
      write_parquet(result.groups, estimates_file->file(), results.threads);
    } else {
      write_csv(result.groups, estimates_file->file().number(), output_format == ".tsv" ? '\t' : ',', results.threads);
    }
    estimates_file->commit();
  }
  if (model_file) model_file->commit();
  progress.clear();

  if (estimates_file) {
    if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "{}Wrote {}.\n", result.account, printable(output));
  } else if (isatty(STDOUT_FILENO) != 0) {
    show(result);
  }
  for (const std::string& notice : result.notices) fmt::print(stderr, "Note: {}\n", notice);
  if (!estimates_file && isatty(STDOUT_FILENO) == 0) write_csv(result.groups, STDOUT_FILENO, ',', results.threads);
}

}  // namespace conjugo
