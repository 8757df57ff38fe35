#pragma once

#include <span>
#include <string>

#include "conjugo/conjugo.h"

namespace conjugo {

// Streams the files, in order, into one summary. `format` is as for InputFile.
Summary summarize_files(std::span<const std::string> paths, const std::string& format, const DataOptions& data,
                        ReadOptions options);

}  // namespace conjugo
