// ADBC can only copy a stream into a table, which takes as long as writing the file. DuckDB's C interface can scan one.
#include <array>
#include <cstdint>
#include <stdexcept>

#include "core/column.h"
#include "io/writers.h"

// From duckdb.h, which the library's package leaves out. Handles are pointers, and a state of zero is success.
extern "C" {
struct DuckdbResult {
  std::array<std::uint64_t, 3> counts;
  std::array<void*, 3> pointers;
};
int duckdb_open(const char* path, void** database);
int duckdb_connect(void* database, void** connection);
int duckdb_arrow_scan(void* connection, const char* name, ArrowArrayStream* stream);
int duckdb_query(void* connection, const char* sql, DuckdbResult* result);
const char* duckdb_result_error(DuckdbResult* result);
void duckdb_destroy_result(DuckdbResult* result);
void duckdb_disconnect(void** connection);
void duckdb_close(void** database);
}

namespace conjugo {

void write_parquet(const Table& table, const Descriptor& file, int threads) {
  // Estimates are doubles that seldom repeat: trying a dictionary or a codec on them doubles the time and saves little.
  const std::string sql = fmt::format(
      "SET temp_directory = ''; {} COPY estimates TO '{}' "
      "(FORMAT parquet, USE_TMP_FILE false, DICTIONARY_SIZE_LIMIT 0, COMPRESSION uncompressed)",
      threads > 0 ? fmt::format("SET threads = {};", threads) : "", file.path());
  constexpr std::size_t kRowGroup = 122'880;  // DuckDB's, so that each thread takes whole ones
  Owned stream(table.stream(kRowGroup));
  void* database = nullptr;
  void* connection = nullptr;
  DuckdbResult result{};
  const bool written = duckdb_open(nullptr, &database) == 0 && duckdb_connect(database, &connection) == 0 &&
                       duckdb_arrow_scan(connection, "estimates", &stream) == 0 &&
                       duckdb_query(connection, sql.c_str(), &result) == 0;
  const char* const error = duckdb_result_error(&result);
  const std::string reason = error == nullptr ? "DuckDB failed" : error;
  duckdb_destroy_result(&result);
  duckdb_disconnect(&connection);
  duckdb_close(&database);
  if (!written) throw std::runtime_error("cannot write: " + reason);
}

}  // namespace conjugo
