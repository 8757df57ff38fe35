#pragma once

#include <string>
#include <vector>

namespace conjugo {

// The command line: arguments in, exit status out. `duckdb` is the file that holds DuckDB, and `python` reads
// workbooks.
int run_command(std::vector<std::string> arguments, const std::string& duckdb, const std::string& python);

}  // namespace conjugo
