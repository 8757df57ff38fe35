#pragma once

#include "summary/design.h"
#include "summary/group_table.h"

namespace conjugo {

// For each row, its group without it. The rows before it are added to those after it: subtracting the row from the
// whole would give the same, but cancels where one row outweighs the rest.
std::shared_ptr<GroupTable> without_each_row(const Family& family, const KeptRows& rows, std::size_t groups);

}  // namespace conjugo
