// Finds a CSV file's separator, header and decimal mark, and words the query that reads its columns.
#pragma once

#include "conjugo/summary.h"
#include "io/database.h"
#include "io/input_file.h"

namespace conjugo {

// From the fastest way to read to the most forgiving. Each fails where it would not give what the last does.
enum class Care {
  kDoubles,  // DuckDB parses the numbers
  kText,     // we do, but every line is a whole row
  kAnyLines,
};

struct CsvQuery {
  std::string sql;
  Decimal decimal = Decimal::kPoint;
  std::vector<std::string> notices;
};

// Nothing if the file needs more care. Its `decimal` is found from the first rows unless one is given.
std::optional<CsvQuery> csv_query(Database& database, const InputFile& input, const std::vector<ColumnUse>& uses,
                                  std::optional<Decimal> decimal, Care care);

}  // namespace conjugo
