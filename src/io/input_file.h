#pragma once

#include <cstdint>
#include <string>

#include "core/descriptor.h"

namespace conjugo {

enum class Format { kCsv, kParquet, kJsonLines };

// A table's file, open, and what it holds. "-" is standard input. A pipe is first copied to an unnamed temporary file,
// because Parquet is read from its end and a header is read before its rows.
struct InputFile {
  // `format_name` is csv, parquet or jsonl; empty to go by the first bytes and the file's name.
  InputFile(const std::string& path, const std::string& format_name);

  std::string name;
  Descriptor file;
  bool spooled = false;
  std::int64_t bytes = 0;
  Format format = Format::kCsv;
  std::string compression;  // DuckDB's word for it
};

}  // namespace conjugo
