// The part of DuckDB's stable C interface that conjugo calls. It is found when first needed, in the library or in the
// extension of DuckDB's Python package. Neither ships a header.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace conjugo {

// Names the file that holds DuckDB.
void use_duckdb(const std::string& path);

// Handles are pointers, and a state of zero is success.
struct Duckdb {
  struct Result {
    std::array<std::uint64_t, 3> counts;
    std::array<void*, 3> pointers;
  };

  static constexpr int kBoolean = 1;
  static constexpr int kDouble = 11;
  static constexpr int kVarchar = 17;

  static void* find(const char* name);

  template <class Signature>
  struct Function {
    explicit Function(const char* name) : address(reinterpret_cast<Signature*>(find(name))) {}
    operator Signature*() const { return address; }

    Signature* address;
  };

  Function<int(void** config)> create_config{"duckdb_create_config"};
  Function<int(void* config, const char* name, const char* value)> set_config{"duckdb_set_config"};
  Function<void(void** config)> destroy_config{"duckdb_destroy_config"};
  Function<int(const char* path, void** database, void* config, char** error)> open_ext{"duckdb_open_ext"};
  Function<void(void** database)> close{"duckdb_close"};
  Function<int(void* database, void** connection)> connect{"duckdb_connect"};
  Function<void(void** connection)> disconnect{"duckdb_disconnect"};
  Function<int(void* connection, const char* sql, Result* result)> query{"duckdb_query"};
  Function<int(void* connection, const char* sql, void** statement)> prepare{"duckdb_prepare"};
  Function<const char*(void* statement)> prepare_error{"duckdb_prepare_error"};
  Function<void(void** statement)> destroy_prepare{"duckdb_destroy_prepare"};
  Function<int(void* statement, Result* result)> execute_prepared_streaming{"duckdb_execute_prepared_streaming"};
  Function<int(void* connection, const char* name, void* stream)> arrow_scan{"duckdb_arrow_scan"};
  Function<const char*(Result* result)> result_error{"duckdb_result_error"};
  Function<std::uint64_t(Result* result)> column_count{"duckdb_column_count"};
  Function<int(Result* result, std::uint64_t column)> column_type{"duckdb_column_type"};
  Function<const char*(Result* result, std::uint64_t column)> column_name{"duckdb_column_name"};
  Function<void(Result* result)> destroy_result{"duckdb_destroy_result"};
  Function<void*(Result result)> fetch_chunk{"duckdb_fetch_chunk"};
  Function<std::uint64_t(void* chunk)> data_chunk_get_size{"duckdb_data_chunk_get_size"};
  Function<void*(void* chunk, std::uint64_t column)> data_chunk_get_vector{"duckdb_data_chunk_get_vector"};
  Function<void*(void* vector)> vector_get_data{"duckdb_vector_get_data"};
  Function<std::uint64_t*(void* vector)> vector_get_validity{"duckdb_vector_get_validity"};
  Function<void(void** chunk)> destroy_data_chunk{"duckdb_destroy_data_chunk"};
};

const Duckdb& duckdb();

}  // namespace conjugo
