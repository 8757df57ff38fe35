#include "cli/command.h"

#include <fcntl.h>

#include <filesystem>
#include <optional>
#include <thread>

#include "cli/file_input.h"
#include "cli/terminal.h"
#include "conjugo/report.h"
#include "core/output_file.h"
#include "core/text.h"
#include "io/summary_parquet.h"
#include "io/writers.h"

namespace conjugo {
namespace {

constexpr std::size_t kRowsShown = 120;

// With no extension, as for /dev/stdout, the format is CSV.
std::string format_of(const std::string& output) {
  std::string extension = std::filesystem::path(output).extension();
  if (extension.empty()) return ".csv";
  if (extension == ".csv" || extension == ".tsv" || extension == ".parquet") return extension;
  throw InputError(fmt::format("cannot write {}: results go to a .csv, .tsv or .parquet file.", quote(output)));
}

void show(const Answer& answer) {
  if (!answer.account.empty()) fmt::print(stderr, "{}\n", answer.account);
  write_all(STDOUT_FILENO, aligned(answer.table, kRowsShown));
  if (answer.table.rows() > kRowsShown) {
    fmt::print(stderr, "... and {}. Write them all with -o FILE.\n",
               count_of(static_cast<std::int64_t>(answer.table.rows() - kRowsShown), "more line"));
  }
}

// Estimates take a moment to make again, and a summary may be the only copy of its rows.
void spare_summary(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return;
  try {
    if (!summary_metadata(Descriptor(open(path.c_str(), O_RDONLY)), duckdb_parquet(1))) return;
  } catch (const InputError&) {
    return;
  }
  throw InputError(
      fmt::format("will not replace {}: it is a summary. Name another file, or delete it first.", quote(path)));
}

// An input may be the output, which is how a history is updated.
int write_summary(Verb& verb, const Files& files, const std::vector<std::string>& keep) {
  if (std::filesystem::path(files.output).extension() != ".parquet")
    throw InputError(fmt::format("{} writes a Parquet file. Name it with -o FILE.parquet.", verb.name));
  SummaryOutput output(files.output, keep, duckdb_parquet(verb.results.threads));
  Progress progress;
  FileInput input(files.inputs, progress);
  input.spare(files.output);
  const Answer result = verb.answer_for(input);
  progress.stage("Writing the summary");
  output.write(*verb.summary);
  progress.clear();
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "{}Wrote {}.\n", result.account, printable(files.output));
  for (const std::string& notice : result.notices) fmt::print(stderr, "Note: {}\n", notice);
  return 0;
}

}  // namespace

int run_on_files(Verb& verb, Files files) {
  // Named so, it is looked at before the flags are checked, since it may be a summary that supplies them.
  if (files.inputs.paths.empty() && isatty(STDIN_FILENO) == 0 &&
      std::ranges::contains(verb.flags, Flag::kUnlessSummary, &Flag::use))
    files.inputs.paths = {"-"};
  std::vector<std::string> keep = verb.load_files();
  const std::string& output = files.output;
  const int threads = verb.results.threads =
      std::min(verb.results.threads, static_cast<int>(std::thread::hardware_concurrency()));
  if (verb.gives_summary) return write_summary(verb, files, keep);
  const std::string output_format = format_of(output);
  for (const std::string& path : {output, files.model, files.report}) spare_summary(path);
  keep.insert(keep.end(), files.inputs.paths.begin(), files.inputs.paths.end());
  if (verb.reads_table && files.inputs.paths.empty()) keep.emplace_back("-");
  std::optional<OutputFile> estimates_file;
  std::optional<OutputFile> model_file;
  if (!output.empty() && output != "-") {
    estimates_file.emplace(output, keep);
    keep.push_back(output);
  }
  if (!files.model.empty()) model_file.emplace(files.model, keep);
  if (!files.model.empty()) keep.push_back(files.model);
  std::optional<OutputFile> report_file;
  if (!files.report.empty()) report_file.emplace(files.report, keep);
  verb.wants_report = report_file.has_value();
  verb.wants_model = model_file.has_value();

  Progress progress;
  FileInput input(files.inputs, progress);
  const Answer result = verb.answer_for(input);

  if (model_file) write_all(model_file->file().number(), result.model);
  if (report_file && verb.for_report) write_all(report_file->file().number(), report_page(*verb.for_report));
  if (estimates_file) {
    progress.stage("Writing " + count_of(static_cast<std::int64_t>(result.table.rows()), "line"));
    if (output_format == ".parquet") {
      write_parquet(result.table, estimates_file->file(), threads);
    } else {
      write_csv(result.table, estimates_file->file().number(), output_format == ".tsv" ? '\t' : ',', threads);
    }
    estimates_file->commit();
  }
  if (model_file) model_file->commit();
  if (report_file) report_file->commit();
  progress.clear();

  if (estimates_file) {
    if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "{}Wrote {}.\n", result.account, printable(output));
  } else if (isatty(STDOUT_FILENO) != 0) {
    show(result);
  }
  for (const std::string& notice : result.notices) fmt::print(stderr, "Note: {}\n", notice);
  if (!estimates_file && isatty(STDOUT_FILENO) == 0) write_csv(result.table, STDOUT_FILENO, ',', threads);
  return result.passed ? 0 : 1;
}

}  // namespace conjugo
