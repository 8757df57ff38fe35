#pragma once

#include <cstdint>
#include <string>

#include "core/descriptor.h"

namespace conjugo {

enum class Format { kCsv, kParquet, kJsonLines, kWorkbook };

inline constexpr std::string_view kUncompressed = "uncompressed";

// A table's file, open, and what it holds. "-" is standard input. A pipe is first copied to an unnamed temporary file,
// because Parquet is read from its end and a header is read before its rows.
struct InputFile {
  // `format_name` is csv, parquet, jsonl or excel; empty to go by the first bytes and the file's name.
  InputFile(const std::string& path, const std::string& format_name);

  // From this size it repays reading in parallel, and trying the fast ways first.
  bool is_large() const { return bytes >= std::int64_t{1} << (compression == kUncompressed ? 22 : 20); }

  std::string name;
  Descriptor file;
  bool is_pipe = false;
  bool is_normalised = false;          // see text_file.h
  bool may_have_false_numbers = true;  // the same
  std::int64_t bytes = 0;
  Format format = Format::kCsv;
  std::string compression;  // DuckDB's word for it
};

}  // namespace conjugo
