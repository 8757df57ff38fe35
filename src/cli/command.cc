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
constexpr std::uintmax_t kLargestJson = std::uintmax_t{1} << 28;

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

}  // namespace

std::optional<std::string> Command::text_of_file(const std::string& path) {
  std::error_code unused;
  const std::ifstream file(path);
  if (!file || std::filesystem::is_directory(path, unused)) return std::nullopt;
  if (std::filesystem::is_regular_file(path, unused) && std::filesystem::file_size(path) > kLargestJson)
    throw InputError(fmt::format("{} is larger than any model or family file: the limit is 256 MB.", quote(path)));
  other_inputs_.push_back(path);
  return (std::ostringstream() << file.rdbuf()).str();
}

void Command::load_family() {
  if (data.family.find_first_of("./") == std::string::npos) return;
  const std::optional<std::string> text = text_of_file(data.family);
  if (!text) throw InputError(fmt::format("cannot open the family file {}.", quote(data.family)));
  data.own = OwnFamily::from_json(*text);
}

void Command::load_prior(UpdateOptions& options) {
  if (std::optional<std::string> text = text_of_file(options.prior)) {
    options.prior_model = std::move(*text);
    options.prior.clear();
  }
}

Answer Command::answer(Fit fit) const {
  return {std::move(fit.groups), std::move(fit.account), std::move(fit.notices),
          model.empty() ? "" : fit.model.to_json()};
}

void Command::use_standard_input_if_no_file() {
  if (files.empty() && isatty(STDIN_FILENO) != 0) throw InputError("name a file to read, or pipe a table in.");
  if (files.empty()) files = {"-"};
}

void Command::on_summary(const Check& check, const std::function<Answer(const Summary&)>& verb) {
  use_standard_input_if_no_file();
  load_family();
  run([&](const ReadOptions& options, const std::function<void()>& on_read) {
    const Summary summary = summarize_files(files, format, data, check, options);
    on_read();
    return verb(summary);
  });
}

void Command::on_rows(const std::vector<std::string>& columns, const std::function<Answer(const Rows&)>& verb) {
  if (columns.empty() && !files.empty())
    throw InputError(fmt::format("no flag names a column of {}.", quote(files[0])));
  if (!columns.empty()) use_standard_input_if_no_file();
  run([&](const ReadOptions& options, const std::function<void()>& on_read) {
    const Rows rows = columns.empty() ? Rows({}) : read_files(files, format, columns, data.by, options);
    on_read();
    return verb(rows);
  });
}

void Command::run(const std::function<Answer(const ReadOptions&, const std::function<void()>&)>& produce) {
  std::vector<std::string> keep = other_inputs_;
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
  const auto on_progress = [&](std::int64_t rows) { progress.tick("Read " + count_of(rows, "row")); };
  const Answer result =
      produce({.threads = results.threads, .progress = on_progress}, [&] { progress.stage("Estimating"); });
  status = result.passed ? 0 : 1;

  if (model_file) write_all(model_file->file().number(), result.model);
  if (estimates_file) {
    progress.stage("Writing " + count_of(static_cast<std::int64_t>(result.table.rows()), "line"));
    if (output_format == ".parquet") {
      write_parquet(result.table, estimates_file->file(), results.threads);
    } else {
      write_csv(result.table, estimates_file->file().number(), output_format == ".tsv" ? '\t' : ',', results.threads);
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
  if (!estimates_file && isatty(STDOUT_FILENO) == 0) write_csv(result.table, STDOUT_FILENO, ',', results.threads);
}

}  // namespace conjugo
