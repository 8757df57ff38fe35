#pragma once

#include "io/input_file.h"

namespace conjugo {

// Names the Python that has python-calamine.
void use_python(const std::string& path);

// Replaces an Excel or OpenDocument workbook with one of its sheets, as CSV. With no name, it must have just one that
// holds anything.
void extract_sheet(InputFile& input, const std::string& sheet);

}  // namespace conjugo
