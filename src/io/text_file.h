// The form in which DuckDB reads any text: UTF-8, with one kind of line end.
#pragma once

#include "io/input_file.h"

namespace conjugo {

// A file with no name, which is in memory if it will hold only so many bytes as fit there easily.
Descriptor scratch_file(std::int64_t bytes);

// Looks through text that is not compressed, for what DuckDB would take badly. Throws InputError at a line that is too
// long. Gives whether some cell may be one that DuckDB alone takes for a number, such as 1_0 or +-1.
bool survey_text(const InputFile& input);

// Whether the text must be decoded before any of it can be read.
bool needs_decoding(const InputFile& input, const std::string& encoding);

// Replaces the file with a copy. It is in `encoding`, or in what its byte-order mark says, or else in UTF-8.
void normalise_text(InputFile& input, const std::string& encoding);

}  // namespace conjugo
