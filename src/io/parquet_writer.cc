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
    // No fault of the input. DuckDB's message holds the system's, with a name of the file that the user never saw.
    for (const int code : {ENOSPC, EDQUOT, EFBIG, EIO, EPIPE}) {
      if (std::string_view(error.what()).contains(std::generic_category().message(code)))
        throw std::system_error(code, std::generic_category(), "cannot write");
    }
    throw std::runtime_error(fmt::format("cannot write: {}", error.what()));
  }
}

}  // namespace conjugo
