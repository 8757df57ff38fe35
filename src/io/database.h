#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "conjugo/arrow.h"

namespace conjugo {

// An in-memory DuckDB. It loads no extension and spills to no file. Failures throw InputError, or
// std::bad_alloc.
class Database {
 public:
  explicit Database(int threads);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  void execute(const std::string& sql);

  // A result of text, doubles and booleans. The stream must be released before the next statement.
  ArrowArrayStream stream(const std::string& sql, int megabytes_ahead);

  // Every row of a small result of text and doubles.
  std::vector<std::vector<std::string>> rows(const std::string& sql);

  // Names a stream, for one statement to read. It must outlive that statement.
  void view(const std::string& name, ArrowArrayStream& rows);

  // Whether the last query, or its stream, met an error of DuckDB's own.
  bool has_failed() const { return *failed_; }

 private:
  ArrowArrayStream query(const std::string& sql);

  using Handle = std::unique_ptr<void, void (*)(void*)>;
  Handle database_;
  Handle connection_;
  std::shared_ptr<std::atomic<bool>> failed_ = std::make_shared<std::atomic<bool>>();
};

std::string sql_text(std::string_view text);
std::string sql_name(std::string_view name);

}  // namespace conjugo
