#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "conjugo/arrow.h"

namespace conjugo {

// An in-memory DuckDB, through ADBC. It loads no extension and spills to no file. Failures throw InputError.
class Database {
 public:
  explicit Database(int threads);
  ~Database();

  // The stream must be released before the next statement.
  ArrowArrayStream stream(const std::string& sql, int megabytes_ahead);

  // Every row of a small result of text.
  std::vector<std::vector<std::string>> rows(const std::string& sql);

 private:
  ArrowArrayStream query(const std::string& sql);

  struct Handles;
  std::unique_ptr<Handles> handles_;
};

std::string sql_text(std::string_view text);
std::string sql_name(std::string_view name);

}  // namespace conjugo
