#pragma once

#include <map>
#include <string>

#include "conjugo/rows.h"
#include "io/input_file.h"

namespace conjugo {

// An empty string leaves an option out.
struct InputFiles {
  std::vector<std::string> paths;
  std::string format;  // as for InputFile
  std::string encoding;
  std::string decimal;  // point or comma
  std::string sheet;
  std::map<std::string, std::shared_ptr<InputFile>> pipes;  // by path, those that have been opened already
};

// Streams the files, in order, into one summary. A list column in `value` becomes the columns NAME_1, NAME_2 and so on.
// `check` sees the summary while it is still empty. `notices` gains what was left out or assumed.
Summary summarize_files(const InputFiles& files, DataOptions data, const std::function<void(const Summary&)>& check,
                        const ReadOptions& options, std::vector<std::string>& notices);

// Reads columns of the files, in order, into memory.
Rows read_files(const InputFiles& files, const std::vector<std::string>& numbers, const std::vector<std::string>& by,
                const ReadOptions& options, std::vector<std::string>& notices);

}  // namespace conjugo
