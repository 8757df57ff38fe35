// The part of DuckDB's stable C interface that conjugo calls. The library's package ships no header.
#pragma once

#include <array>
#include <cstdint>

// Handles are pointers, and a state of zero is success.
extern "C" {

struct DuckdbResult {
  std::array<std::uint64_t, 3> counts;
  std::array<void*, 3> pointers;
};

int duckdb_create_config(void** config);
int duckdb_set_config(void* config, const char* name, const char* value);
void duckdb_destroy_config(void** config);
int duckdb_open_ext(const char* path, void** database, void* config, char** error);
void duckdb_close(void** database);
int duckdb_connect(void* database, void** connection);
void duckdb_disconnect(void** connection);

int duckdb_query(void* connection, const char* sql, DuckdbResult* result);
int duckdb_prepare(void* connection, const char* sql, void** statement);
const char* duckdb_prepare_error(void* statement);
void duckdb_destroy_prepare(void** statement);
int duckdb_execute_prepared_streaming(void* statement, DuckdbResult* result);
int duckdb_arrow_scan(void* connection, const char* name, void* stream);

const char* duckdb_result_error(DuckdbResult* result);
std::uint64_t duckdb_column_count(DuckdbResult* result);
int duckdb_column_type(DuckdbResult* result, std::uint64_t column);
const char* duckdb_column_name(DuckdbResult* result, std::uint64_t column);
void duckdb_destroy_result(DuckdbResult* result);

void* duckdb_fetch_chunk(DuckdbResult result);
std::uint64_t duckdb_data_chunk_get_size(void* chunk);
void* duckdb_data_chunk_get_vector(void* chunk, std::uint64_t column);
void* duckdb_vector_get_data(void* vector);
std::uint64_t* duckdb_vector_get_validity(void* vector);
void duckdb_destroy_data_chunk(void** chunk);
}

namespace conjugo {

inline constexpr int kDuckdbDouble = 11;
inline constexpr int kDuckdbVarchar = 17;

}  // namespace conjugo
