// The form in which DuckDB reads any text: UTF-8, with one kind of line end.
#pragma once

#include "io/input_file.h"

namespace conjugo {

// A file with no name, which is in memory if it will hold only so many bytes as fit there easily.
Descriptor scratch_file(std::int64_t bytes);

// Whether the text must be decoded before any of it can be read.
bool needs_decoding(const InputFile& input, const std::string& encoding);

// Replaces the file with a copy. It is in `encoding`, or in what its byte-order mark says, or else in UTF-8.
void normalise_text(InputFile& input, const std::string& encoding);

}  // namespace conjugo
