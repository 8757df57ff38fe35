#pragma once

#include "conjugo/table.h"

namespace conjugo {

// A notice for each column of text in which two labels differ only in case.
std::vector<std::string> case_notices(std::span<const Column> labels);

}  // namespace conjugo
