#include "cli/file_input.h"

#include <filesystem>

#include "api/stored_summary.h"
#include "core/text.h"
#include "io/summary_parquet.h"

namespace conjugo {

const InputFiles& FileInput::named_files() {
  if (!files_.paths.empty()) return files_;
  if (isatty(STDIN_FILENO) != 0) throw InputError("name a file to read, or pipe a table in.");
  files_.paths = {"-"};
  return files_;
}

std::shared_ptr<InputFile> FileInput::opened(const std::string& path) {
  if (files_.pipes.contains(path)) return files_.pipes[path];
  auto file = std::make_shared<InputFile>(path, files_.format);
  if (file->is_pipe) files_.pipes[path] = file;
  return file;
}

const std::vector<std::optional<std::string>>& FileInput::metadata() {
  while (metadata_.size() < named_files().paths.size()) {
    const std::string& path = files_.paths[metadata_.size()];
    const std::shared_ptr<InputFile> file = opened(path);
    try {
      const auto& own = metadata_.emplace_back(
          file->format == Format::kParquet ? summary_metadata(file->file, duckdb_parquet(1)) : std::nullopt);
      std::error_code absent;
      if (own) head_of(*own);
      if (!own && std::filesystem::equivalent(file->file.path(), output_, absent))
        throw InputError("this is a file of rows, which the summary must not replace.");
    } catch (const InputError& error) {
      throw InputError(prefix(file->name) + error.what());
    }
  }
  return metadata_;
}

ReadOptions FileInput::options(int threads) const {
  return {.threads = threads,
          .progress = [this](std::int64_t rows) { progress_.tick("Read " + count_of(rows, "row")); }};
}

std::optional<DataOptions> FileInput::stored_options() {
  if (files_.paths.empty()) return std::nullopt;  // a verb may need no table, so standard input is not waited for
  for (const std::optional<std::string>& one : metadata()) {
    if (one) return head_of(*one).options;
  }
  return std::nullopt;
}

Summary FileInput::summarize(DataOptions data, const Check& check, int threads) {
  const auto part = [&](std::size_t i) -> Part {
    const std::shared_ptr<InputFile> file = opened(files_.paths[i]);
    if (metadata_[i])
      return {std::make_shared<Summary>(load_summary(file->file, file->name, duckdb_parquet(threads))), file->name};
    InputFiles one = files_;
    one.paths = {files_.paths[i]};
    std::vector<std::string> own;
    const auto summary =
        std::make_shared<Summary>(summarize_files(one, data, [](const Summary& /*empty*/) {}, options(threads), own));
    summary->compact();
    notices.insert(notices.end(), own.begin(), own.end());
    return {summary, file->name};
  };
  const bool merges = is_merging || std::ranges::any_of(metadata(), [](const auto& one) { return one.has_value(); });
  data.log_marginal |= merges;
  Summary summary = merges ? merged(data, check, metadata().size(), part)
                           : summarize_files(files_, data, check, options(threads), notices);
  if (!merges && !data.by.empty() && !data.keep_rows) summary.compact();  // its memory then serves the results
  progress_.stage("Estimating");
  return summary;
}

Rows FileInput::rows(const std::vector<std::string>& columns, const std::vector<std::string>& by, int threads) {
  if (columns.empty() && !files_.paths.empty())
    throw InputError(fmt::format("no flag names a column of {}.", quote(files_.paths[0])));
  Rows rows = columns.empty() ? Rows({}) : read_files(named_files(), columns, by, options(threads), notices);
  progress_.stage("Estimating");
  return rows;
}

}  // namespace conjugo
