#include "cli/fit_command.h"

#include <filesystem>
#include <optional>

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

void FitCommand::run() const {
  // Whatever can be refused without the rows is refused before they are read.
  validate(options);
  const std::string output_format = format_of(output);
  std::vector<std::string> keep = files;
  std::optional<OutputFile> estimates_file;
  std::optional<OutputFile> model_file;
  if (!output.empty() && output != "-") {
    estimates_file.emplace(output, keep);
    keep.push_back(output);
  }
  if (!model.empty()) model_file.emplace(model, keep);

  DataOptions wanted = data;
  wanted.log_marginal = model_file.has_value();
  Progress progress;
  const auto on_rows = [&](std::int64_t rows) { progress.tick("Read " + count_of(rows, "row")); };
  const Fit result = [&] {
    const Summary summary = summarize_files(files, format, wanted, {.threads = options.threads, .progress = on_rows});
    progress.stage("Fitting");
    return fit(summary, options);
  }();

  if (model_file) write_all(model_file->file().number(), result.model.to_json());
  if (estimates_file) {
    progress.stage("Writing " + count_of(result.model.groups, "group"));
    if (output_format == ".parquet") {
      write_parquet(result.groups, estimates_file->file(), options.threads);
    } else {
      write_csv(result.groups, estimates_file->file().number(), output_format == ".tsv" ? '\t' : ',', options.threads);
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
  if (!estimates_file && isatty(STDOUT_FILENO) == 0) write_csv(result.groups, STDOUT_FILENO, ',', options.threads);
}

}  // namespace conjugo
