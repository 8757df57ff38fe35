#pragma once

#include "conjugo/table.h"
#include "core/descriptor.h"

namespace conjugo {

// Numbers carry every digit. Text that a spreadsheet would run as a formula is written after an apostrophe.
void write_csv(const Table& table, int descriptor, char separator, int threads);

// Any metadata goes under the key "conjugo".
void write_parquet(const Table& table, const Descriptor& file, int threads, const std::string& metadata = "");

}  // namespace conjugo
