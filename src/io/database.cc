// DuckDB's chunks are nearly Arrow arrays already, so they are passed on as they are. Its own conversion copies every
// cell.
#include "io/database.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <exception>

#include "conjugo/error.h"
#include "core/arrow_export.h"
#include "core/column.h"
#include "io/duckdb.h"

namespace conjugo {
namespace {

template <auto kDestroy>
std::unique_ptr<void, void (*)(void*)> owning(void* handle) {
  return {handle, [](void* held) { (duckdb().*kDestroy)(&held); }};
}

// DuckDB's text is Arrow's string view, except that a long one holds a pointer where Arrow has a buffer and an offset.
// Each gigabyte of the address space that is pointed into becomes a buffer.
void to_string_views(void* cells, const void* validity, std::size_t rows, Exported<ArrowArray>& data) {
  constexpr std::uintptr_t kWindow = std::uintptr_t{1} << 30;
  for (std::size_t row = 0; row < rows; ++row) {
    StringView& view = static_cast<StringView*>(cells)[row];
    if ((validity != nullptr && !bit_at(validity, row)) || view.is_inline()) continue;
    const char* text = nullptr;
    std::memcpy(static_cast<void*>(&text), &view.place, sizeof text);
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(text) % kWindow;
    auto buffer = std::find(data.buffers.begin() + 2, data.buffers.end(), text - offset);
    if (buffer == data.buffers.end()) buffer = data.buffers.insert(buffer, text - offset);
    view.place = {static_cast<std::int32_t>(buffer - data.buffers.begin() - 2), static_cast<std::int32_t>(offset)};
  }
  data.sizes.assign(data.buffers.size() - 2, 2 * kWindow - 1);
  data.buffers.push_back(data.sizes.data());
}

bool all_are_set(const std::uint64_t* bits, std::size_t count) {
  const std::size_t words = count / 64;
  return std::all_of(bits, bits + words, [](std::uint64_t word) { return ~word == 0; }) &&
         (count % 64 == 0 || ~bits[words] << (64 - count % 64) == 0);
}

const char* arrow_format(int type) {
  if (type == Duckdb::kDouble) return "g";
  if (type == Duckdb::kVarchar) return "vu";
  if (type == Duckdb::kBoolean) return "b";
  throw std::logic_error("a query gave a column of another type than was asked for");
}

// A lack of memory is no fault of the input.
[[noreturn]] void fail(std::string_view message) {
  if (message.starts_with("Out of Memory Error") || message.ends_with("std::bad_alloc") ||
      message.ends_with("Allocation failure"))
    throw std::bad_alloc();
  throw InputError(std::string(message));
}

struct Result {
  Duckdb::Result raw{};

  std::shared_ptr<std::atomic<bool>> failed;

  explicit Result(std::shared_ptr<std::atomic<bool>> flag) : failed(std::move(flag)) { *failed = false; }
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;
  ~Result() { duckdb().destroy_result(&raw); }  // NOLINT(bugprone-exception-escape): DuckDB is loaded by now

  void check() {
    const char* const error = duckdb().result_error(&raw);
    if (error == nullptr) return;
    *failed = true;
    fail(error);
  }

  ArrowSchema schema() {
    return export_schema(duckdb().column_count(&raw), [&](std::size_t j) {
      const int type = duckdb().column_type(&raw, j);
      return std::pair(duckdb().column_name(&raw, j), arrow_format(type));
    });
  }

  ArrowArray next_batch() {
    void* const fetched = duckdb().fetch_chunk(raw);
    if (fetched == nullptr) {
      check();
      return {};
    }
    const std::shared_ptr<void> chunk = owning<&Duckdb::destroy_data_chunk>(fetched);
    const std::size_t rows = duckdb().data_chunk_get_size(fetched);
    return export_batch(duckdb().column_count(&raw), rows, [&](std::size_t j, Exported<ArrowArray>& data) {
      void* const vector = duckdb().data_chunk_get_vector(fetched, j);
      void* const cells = duckdb().vector_get_data(vector);
      const std::uint64_t* validity = duckdb().vector_get_validity(vector);
      if (validity != nullptr && all_are_set(validity, rows)) validity = nullptr;
      data.owner = chunk;
      data.buffers = {validity, cells};
      const int type = duckdb().column_type(&raw, j);
      if (type == Duckdb::kVarchar) to_string_views(cells, validity, rows, data);
      if (type == Duckdb::kBoolean) {  // a byte each, where Arrow has a bit
        const auto is_true = [cells](std::size_t row) { return static_cast<const std::uint8_t*>(cells)[row] != 0; };
        const auto held = std::make_shared<std::pair<std::shared_ptr<void>, Bits>>(chunk, bits_of(rows, is_true));
        data.owner = held;
        data.buffers[1] = held->second.data();
      }
      return validity == nullptr ? 0 : -1;
    });
  }
};

void* open_database(int threads) {
  void* config = nullptr;
  duckdb().create_config(&config);
  const auto held = owning<&Duckdb::destroy_config>(config);
  for (const char* name : {"autoinstall_known_extensions", "autoload_known_extensions", "enable_external_file_cache"}) {
    duckdb().set_config(config, name, "false");
  }
  duckdb().set_config(config, "temp_directory", "");
  if (threads > 0) duckdb().set_config(config, "threads", std::to_string(threads).c_str());
  void* database = nullptr;
  if (duckdb().open_ext(nullptr, &database, config, nullptr) != 0) throw std::runtime_error("DuckDB could not start.");
  return database;
}

void* connect_to(void* database) {
  void* connection = nullptr;
  if (duckdb().connect(database, &connection) != 0) throw std::runtime_error("DuckDB could not start.");
  return connection;
}

std::string enclosed(std::string_view text, char mark) {
  std::string result(1, mark);
  for (const char letter : text) result.append(letter == mark ? 2 : 1, letter);
  return result + mark;
}

}  // namespace

Database::Database(int threads)
    : database_(owning<&Duckdb::close>(open_database(threads))),
      connection_(owning<&Duckdb::disconnect>(connect_to(database_.get()))) {}

// A statement first waits for the threads of any stream that was left unread. Disconnecting does so too, but not while
// an exception is in flight: then it frees what they still use.
Database::~Database() {  // NOLINT(bugprone-exception-escape): DuckDB is loaded by now
  if (std::uncaught_exceptions() > 0) duckdb().query(connection_.get(), "SELECT 1", nullptr);
}

void Database::execute(const std::string& sql) {
  Result result(failed_);
  duckdb().query(connection_.get(), sql.c_str(), &result.raw);
  result.check();
}

ArrowArrayStream Database::query(const std::string& sql) {
  void* statement = nullptr;
  const int state = duckdb().prepare(connection_.get(), sql.c_str(), &statement);
  const auto held = owning<&Duckdb::destroy_prepare>(statement);
  if (state != 0) fail(duckdb().prepare_error(statement));
  auto result = std::make_unique<Result>(failed_);
  duckdb().execute_prepared_streaming(statement, &result->raw);
  result->check();
  return ExportedStream<Result>::of(std::move(result));
}

ArrowArrayStream Database::stream(const std::string& sql, int megabytes_ahead) {
  execute(fmt::format("SET streaming_buffer_size = '{}MB'", megabytes_ahead));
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

void Database::view(const std::string& name, ArrowArrayStream& rows) {
  if (duckdb().arrow_scan(connection_.get(), name.c_str(), &rows) != 0)
    throw InputError("DuckDB could not read the table.");
}

std::string sql_text(std::string_view text) { return enclosed(text, '\''); }
std::string sql_name(std::string_view name) { return enclosed(name, '"'); }

}  // namespace conjugo
