#include "io/database.h"

// Before adbc.h, whose declarations of the Arrow structs stand aside for ours.
#include "core/column.h"

#include <arrow-adbc/adbc.h>
#include <fmt/format.h>

#include "conjugo/error.h"

extern "C" AdbcStatusCode duckdb_adbc_init(int version, void* driver, AdbcError* error);

namespace conjugo {
namespace {

template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  Owned<AdbcError> error;
  if (function(arguments..., &error) != ADBC_STATUS_OK) {
    throw InputError(error.message == nullptr ? "DuckDB failed." : error.message);
  }
}

std::string enclosed(std::string_view text, char mark) {
  std::string result(1, mark);
  for (const char letter : text) result.append(letter == mark ? 2 : 1, letter);
  return result + mark;
}

}  // namespace

struct Database::Handles {
  AdbcDriver driver{};
  AdbcDatabase database{};
  AdbcConnection connection{};
  AdbcStatement statement{};

  Handles() = default;
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    if (statement.private_data != nullptr) driver.StatementRelease(&statement, nullptr);
    if (connection.private_data != nullptr) driver.ConnectionRelease(&connection, nullptr);
    if (database.private_data != nullptr) driver.DatabaseRelease(&database, nullptr);
  }

  AdbcStatement* new_statement() {
    if (statement.private_data != nullptr) call(driver.StatementRelease, &statement);
    call(driver.StatementNew, &connection, &statement);
    return &statement;
  }
};

Database::Database(int threads) : handles_(std::make_unique<Handles>()) {
  AdbcDriver& driver = handles_->driver;
  call(duckdb_adbc_init, ADBC_VERSION_1_0_0, &driver);
  call(driver.DatabaseNew, &handles_->database);
  const auto set = [&](const char* name, const std::string& value) {
    call(driver.DatabaseSetOption, &handles_->database, name, value.c_str());
  };
  set("autoinstall_known_extensions", "false");
  set("autoload_known_extensions", "false");
  set("enable_external_file_cache", "false");
  set("temp_directory", "");
  if (threads > 0) set("threads", std::to_string(threads));
  call(driver.DatabaseInit, &handles_->database);
  call(driver.ConnectionNew, &handles_->connection);
  call(driver.ConnectionInit, &handles_->connection, &handles_->database);
}

Database::~Database() = default;

ArrowArrayStream Database::query(const std::string& sql) {
  AdbcStatement* const statement = handles_->new_statement();
  call(handles_->driver.StatementSetSqlQuery, statement, sql.c_str());
  ArrowArrayStream stream{};
  call(handles_->driver.StatementExecuteQuery, statement, &stream, nullptr);
  return stream;
}

ArrowArrayStream Database::stream(const std::string& sql, int megabytes_ahead) {
  rows(fmt::format("SET streaming_buffer_size = '{}MB'", megabytes_ahead));
  return query(sql);
}

std::vector<std::vector<std::string>> Database::rows(const std::string& sql) {
  Owned stream(query(sql));
  std::vector<std::vector<std::string>> result;
  Owned<ArrowSchema> schema;
  check_stream(stream.get_schema(&stream, &schema), stream, "");
  for (std::string spelling;;) {
    Owned<ArrowArray> batch;
    check_stream(stream.get_next(&stream, &batch), stream, "");
    if (batch.release == nullptr) return result;
    for (std::int64_t row = 0; row < batch.length; ++row) {
      result.emplace_back();
      for (std::int64_t j = 0; j < batch.n_children; ++j) {
        result.back().emplace_back(ColumnView(*schema.children[j], batch, j).text(row, spelling));
      }
    }
  }
}

std::string sql_text(std::string_view text) { return enclosed(text, '\''); }
std::string sql_name(std::string_view name) { return enclosed(name, '"'); }

}  // namespace conjugo
