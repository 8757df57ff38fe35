#pragma once

#include "conjugo/table.h"

namespace conjugo {

// For each column of text: two labels that differ only in case, an empty label, and one such as Total.
std::vector<std::string> label_notices(std::span<const Column> labels);

}  // namespace conjugo
