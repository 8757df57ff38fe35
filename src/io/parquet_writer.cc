#include <stdexcept>

#include "conjugo/error.h"
#include "io/writers.h"

namespace conjugo {

void write_parquet(Database& database, const Table& table, const Descriptor& file) {
  try {
    database.ingest("estimates", table.stream());
    // Estimates seldom repeat, and trying a dictionary on them takes half the time of the write.
    database.rows(fmt::format("COPY estimates TO '{}' (FORMAT parquet, USE_TMP_FILE false, DICTIONARY_SIZE_LIMIT 0)",
                              file.path()));
  } catch (const InputError& error) {
    throw std::runtime_error(error.what());  // no fault of the input
  }
}

}  // namespace conjugo
