#include <stdexcept>

#include "conjugo/error.h"
#include "core/column.h"
#include "io/database.h"
#include "io/writers.h"

namespace conjugo {

void write_parquet(const Table& table, const Descriptor& file, int threads, const std::string& metadata) {
  constexpr std::size_t kRowGroup = 122'880;  // DuckDB's, so that each thread takes whole ones
  Owned stream(table.stream(kRowGroup));
  try {
    Database database(threads);
    database.view("estimates", stream);
    // Estimates are doubles that seldom repeat: trying a dictionary or a codec on them doubles the time and saves
    // little.
    database.execute(fmt::format(
        "COPY estimates TO '{}' (FORMAT parquet, USE_TMP_FILE false, DICTIONARY_SIZE_LIMIT 0, COMPRESSION "
        "uncompressed{})",
        file.path(), metadata.empty() ? "" : fmt::format(", KV_METADATA {{conjugo: {}}}", sql_text(metadata))));
  } catch (const InputError& error) {
    throw std::runtime_error(fmt::format("cannot write: {}", error.what()));  // no fault of the input
  }
}

}  // namespace conjugo
