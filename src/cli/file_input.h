#pragma once

#include "cli/terminal.h"
#include "io/reader.h"
#include "verbs/verb.h"

namespace conjugo {

// The files that a command names, or else standard input: rows, summaries, or some of each.
class FileInput : public Input {
 public:
  FileInput(InputFiles files, Progress& progress) : files_(std::move(files)), progress_(progress) {}

  Summary summarize(DataOptions data, const Check& check, int threads) override;
  Rows rows(const std::vector<std::string>& columns, const std::vector<std::string>& by, int threads) override;
  std::optional<DataOptions> stored_options() override;

  // This path is to be replaced, so it is refused as a file of rows.
  void spare(const std::string& path) { output_ = path; }

 private:
  const InputFiles& named_files();
  std::shared_ptr<InputFile> opened(const std::string& path);
  const std::vector<std::optional<std::string>>& metadata();
  ReadOptions options(int threads) const;

  InputFiles files_;
  Progress& progress_;
  std::string output_;
  std::vector<std::optional<std::string>> metadata_;  // of each file that is a summary
};

}  // namespace conjugo
