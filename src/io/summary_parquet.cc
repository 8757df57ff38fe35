#include "io/summary_parquet.h"

#include <fmt/ranges.h>

#include "core/arrow_export.h"
#include "core/column.h"
#include "io/database.h"
#include "io/writers.h"

namespace conjugo {
namespace {

// A file's columns as text and doubles, with the database that reads them.
class Columns {
 public:
  Columns(std::string path, int threads) : path_(std::move(path)), database_(threads) {}

  ArrowSchema schema() {
    std::vector<std::string> selected;
    for (const auto& row :
         database_.rows(fmt::format("SELECT column_name, column_type FROM (DESCRIBE FROM read_parquet('{}'))", path_)))
      selected.push_back(fmt::format("CAST({} AS {})", sql_name(row[0]), row[1] == "VARCHAR" ? row[1] : "DOUBLE"));
    static_cast<ArrowArrayStream&>(rows_) =
        database_.stream(fmt::format("SELECT {} FROM read_parquet('{}')", fmt::join(selected, ", "), path_), 24);
    ArrowSchema schema{};
    check_stream(rows_.get_schema(&rows_, &schema), rows_, "");
    return schema;
  }

  ArrowArray next_batch() {
    ArrowArray batch{};
    check_stream(rows_.get_next(&rows_, &batch), rows_, "");
    return batch;
  }

 private:
  std::string path_;
  Database database_;
  Owned<ArrowArrayStream> rows_;
};

}  // namespace

Parquet duckdb_parquet(int threads) {
  threads = std::max(threads, 0);
  return {
      .metadata =
          [](const Descriptor& file) {
            const auto rows = Database(1).rows(fmt::format(
                "SELECT decode(value) FROM parquet_kv_metadata('{}') WHERE key = 'conjugo'::BLOB", file.path()));
            return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
          },
      .read =
          [threads](const Descriptor& file) {
            return ExportedStream<Columns>::of(std::make_unique<Columns>(file.path(), threads));
          },
      .write = [threads](const StoredSummary& summary,
                         const Descriptor& file) { write_parquet(summary.table, file, threads, summary.metadata); }};
}

}  // namespace conjugo
