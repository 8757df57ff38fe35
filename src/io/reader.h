#pragma once

#include <span>
#include <string>

#include "conjugo/rows.h"

namespace conjugo {

// Streams the files, in order, into one summary. `format` is as for InputFile. A list column in `value` becomes the
// columns NAME_1, NAME_2 and so on. `check` sees the summary while it is still empty.
Summary summarize_files(std::span<const std::string> paths, const std::string& format, DataOptions data,
                        const std::function<void(const Summary&)>& check, const ReadOptions& options);

// Reads columns of the files, in order, into memory.
Rows read_files(std::span<const std::string> paths, const std::string& format, const std::vector<std::string>& numbers,
                const std::vector<std::string>& by, const ReadOptions& options);

}  // namespace conjugo
