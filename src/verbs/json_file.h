#pragma once

#include <optional>
#include <string>

namespace conjugo {

// The text of a model or family file. Nothing, with errno set, if it cannot be read. Throws InputError if it is too
// long.
std::optional<std::string> json_file_text(const std::string& path);

}  // namespace conjugo
